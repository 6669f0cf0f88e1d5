// What stands in for the parts that `cuwhy shrink` drops, and what a diagnosis has needed.
#pragma once

#include "base/statistics.h"
#include "target/target.h"

struct tensor_digest {
    uint64_t address;
    struct statistics statistics;
};

// All zeros is empty.
struct digest {
    uint64_t original_size, lost_bytes;
    uint64_t dropped_warps, dropped_modules, dropped_memory; // the last in bytes
    uint32_t skipped;
    const char *host;
    struct maybe pid, rank;
    ARRAY_OF(struct region) regions;  // all that the original had
    ARRAY_OF(uint64_t) thread_counts; // in the order of the survey's incidents
    ARRAY_OF(struct tensor_digest) tensors;
};

// Filled in while it is a target's `footprint`.
struct footprint {
    struct digest digest;
    bool is_paused;
    ARRAY_OF(struct region) memory;
    ARRAY_OF(uint32_t) sections; // of shared and local memory
    ARRAY_OF(struct warp) warps;
    ARRAY_OF(uint64_t) code; // addresses
};

void digest_deinit(struct digest *digest);
void footprint_deinit(struct footprint *footprint);

// Adds `count` elements at `address` to fresh statistics. Those of a large tensor come from the
// target's digest if that has them, and go to its footprint in place of the elements.
enum read_status read_statistics(struct target *target, uint64_t address, uint64_t count,
                                 struct statistics *statistics);
