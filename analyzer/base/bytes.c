#include "base/bytes.h"

struct bytes cursor_take(struct cursor *cursor, uint64_t size) {
    if (size > cursor->rest.size) {
        *cursor = (struct cursor){.failed = true};
        return (struct bytes){0};
    }
    struct bytes taken = bytes_slice(cursor->rest, 0, size);
    cursor->rest = bytes_slice(cursor->rest, size, SIZE_MAX);
    return taken;
}

uint64_t cursor_number(struct cursor *cursor, size_t size) {
    return bytes_number(cursor_take(cursor, size), 0, size);
}

static uint64_t read_leb(struct cursor *cursor, unsigned *bits) {
    uint64_t number = 0, byte;
    *bits = 0;
    do {
        byte = cursor_number(cursor, 1);
        if (*bits < 64) {
            number |= (byte & 0x7f) << *bits;
            *bits += 7;
        }
    } while (byte & 0x80);
    return number;
}

uint64_t cursor_uleb(struct cursor *cursor) {
    unsigned bits;
    return read_leb(cursor, &bits);
}

int64_t cursor_sleb(struct cursor *cursor) {
    unsigned bits;
    uint64_t number = read_leb(cursor, &bits);
    return sign_extended(number, bits);
}

const char *cursor_string(struct cursor *cursor) {
    const char *string = bytes_string(cursor->rest, 0);
    cursor_take(cursor, string ? strlen(string) + 1 : UINT64_MAX);
    return string ? string : "";
}
