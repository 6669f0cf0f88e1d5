// Cuts a log into lines of UTF-8, as it streams past.
#pragma once

#include "base/stream.h"

enum {
    LONGEST_PIECE = 16 << 10
};

// A line, or a piece of one: a carriage return and LONGEST_PIECE end pieces too.
struct piece {
    const char *text; // not terminated
    size_t length;
    uint64_t line;     // from 1
    bool is_continued; // the piece before it was cut for its length
};

typedef void piece_visitor(void *context, struct piece piece);
MUST_CHECK struct error *read_lines(struct stream *stream, piece_visitor *visit, void *context);
