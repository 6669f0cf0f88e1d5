// Bounds-checked access to untrusted little-endian bytes.
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "every CUDA host is little-endian");

struct bytes {
    const uint8_t *data;
    size_t size;
};

static inline bool bytes_hold(struct bytes bytes, uint64_t offset, uint64_t size) {
    return offset <= bytes.size && size <= bytes.size - offset;
}

// As much of the range as there is.
static inline struct bytes bytes_slice(struct bytes bytes, uint64_t offset, uint64_t size) {
    if (offset >= bytes.size)
        return (struct bytes){0};
    size_t left = bytes.size - offset;
    return (struct bytes){bytes.data + offset, size < left ? size : left};
}

// False, with `out` untouched, unless the whole range is there.
static inline bool bytes_copy(struct bytes bytes, uint64_t offset, size_t size, void *out) {
    if (!bytes.data || !bytes_hold(bytes, offset, size))
        return false;
    memcpy(out, bytes.data + offset, size);
    return true;
}

// The unsigned number of up to 8 bytes at `offset`, or 0 if it is not there.
static inline uint64_t bytes_number(struct bytes bytes, uint64_t offset, size_t size) {
    uint64_t number = 0;
    bytes_copy(bytes, offset, size, &number);
    return number;
}

// NULL unless a terminated string starts at `offset`.
static inline const char *bytes_string(struct bytes bytes, uint64_t offset) {
    struct bytes rest = bytes_slice(bytes, offset, SIZE_MAX);
    return rest.data && memchr(rest.data, 0, rest.size) ? (const char *)rest.data : NULL;
}

static inline bool has_prefix(struct bytes bytes, const char *prefix) {
    return bytes.data && bytes.size >= strlen(prefix) &&
           memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

static inline bool contains(struct bytes bytes, const char *text) {
    return bytes.data && memmem(bytes.data, bytes.size, text, strlen(text));
}

static inline struct bytes skip_spaces(struct bytes text) {
    while (text.size && isspace(*text.data))
        text = bytes_slice(text, 1, SIZE_MAX);
    return text;
}

static inline uint64_t low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline int64_t sign_extended(uint64_t value, unsigned bits) {
    uint64_t sign = (low_bits(bits) >> 1) + 1;
    return (int64_t)(((value & low_bits(bits)) ^ sign) - sign);
}

// Reads in sequence. After a read past the end, `failed` stays set and reads give 0 or "".
struct cursor {
    struct bytes rest;
    bool failed;
};

struct bytes cursor_take(struct cursor *cursor, uint64_t size);
uint64_t cursor_number(struct cursor *cursor, size_t size);
uint64_t cursor_uleb(struct cursor *cursor);
int64_t cursor_sleb(struct cursor *cursor);
const char *cursor_string(struct cursor *cursor);
