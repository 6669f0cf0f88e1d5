// Small value types that every layer shares.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A number that may not be known. All zeros is unknown.
struct maybe {
    bool known;
    uint64_t value;
};

static inline struct maybe just(uint64_t value) {
    return (struct maybe){true, value};
}

static inline bool maybe_equal(struct maybe a, struct maybe b) {
    return a.known == b.known && (!a.known || a.value == b.value);
}

// Unknown comes last.
static inline int compare_maybes(struct maybe a, struct maybe b) {
    return a.known != b.known ? b.known - a.known : (a.value > b.value) - (a.value < b.value);
}

struct dim3 {
    uint32_t x, y, z;
};

static inline uint64_t dim3_volume(struct dim3 size) {
    return (uint64_t)size.x * size.y * size.z;
}
