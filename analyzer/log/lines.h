// Cuts a log into lines of UTF-8, as it streams past.
#pragma once

#include "base/bytes.h"

enum {
    LONGEST_PIECE = 16 << 10,
    CONTEXT_LINES = 20
};

// A line, or a piece of one: a carriage return and LONGEST_PIECE end pieces too.
struct piece {
    const char *text; // not terminated
    size_t length;
    uint64_t line;     // from 1
    bool is_continued; // the piece before it was cut for its length
};

typedef void piece_visitor(void *context, struct piece piece);

// Set the first three, and leave the rest zero.
struct splitter {
    piece_visitor *visit;
    // Of a block that this finds dull, only the first and last CONTEXT_LINES are visited.
    bool (*is_dull)(struct bytes block);
    void *context;
    uint64_t line; // the ones that have ended
    uint64_t mark; // the log's first two bytes
    bool is_continued;
    size_t held; // the start of a piece that the last block left unfinished
    char buffer[LONGEST_PIECE];
};

// Blocks of UTF-16 have to be of even size.
void splitter_feed(struct splitter *splitter, struct bytes block);
void splitter_finish(struct splitter *splitter);
