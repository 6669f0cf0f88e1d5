#include "log/lines.h"

#include "base/text.h"

struct splitter {
    piece_visitor *visit;
    void *context;
    uint64_t line;
    bool is_continued;
    size_t held; // the start of a piece that the last block left unfinished
    char buffer[LONGEST_PIECE];
};

static void emit(struct splitter *splitter, const char *text, size_t length, bool is_cut) {
    for (const char *end = text + length, *stop; text < end; text = stop + 1) {
        stop = memchr(text, '\r', end - text) ?: end;
        if (stop > text)
            splitter->visit(splitter->context, (struct piece){text, stop - text, splitter->line,
                                                              splitter->is_continued});
        splitter->is_continued = false;
    }
    splitter->is_continued = is_cut;
}

// A long line is cut at a space near the limit, so that no word or escape is torn.
static void emit_full_buffer(struct splitter *splitter) {
    const char *half = splitter->buffer + LONGEST_PIECE / 2,
               *space = memrchr(half, ' ', LONGEST_PIECE / 2);
    size_t length = space ? (size_t)(space - splitter->buffer) : LONGEST_PIECE;
    emit(splitter, splitter->buffer, length, true);
    splitter->held = LONGEST_PIECE - length;
    memmove(splitter->buffer, splitter->buffer + length, splitter->held);
}

static void split(struct splitter *splitter, const char *text, size_t size) {
    while (size) {
        size_t room = MIN(size, LONGEST_PIECE - splitter->held);
        const char *newline = memchr(text, '\n', room);
        size_t length = newline ? (size_t)(newline - text) : room;
        if (newline && !splitter->held) {
            emit(splitter, text, length, false);
        } else {
            memcpy(splitter->buffer + splitter->held, text, length);
            splitter->held += length;
            if (newline) {
                emit(splitter, splitter->buffer, splitter->held, false);
                splitter->held = 0;
            } else if (splitter->held == LONGEST_PIECE) {
                emit_full_buffer(splitter);
            }
        }
        splitter->line += !!newline;
        text += length + !!newline;
        size -= length + !!newline;
    }
}

static void split_utf16(struct splitter *splitter, struct bytes block, bool is_big_endian) {
    AUTO_TEXT text = {0};
    for (size_t i = 0; i + 1 < block.size; i += 2)
        text_add_code_point(&text,
                            block.data[i + is_big_endian] | block.data[i + !is_big_endian] << 8);
    split(splitter, text.data, text.length);
}

// UTF-16 without its mark needs no decoding, because zero bytes are dropped later.
struct error *read_lines(struct stream *stream, piece_visitor *visit, void *context) {
    AUTO_FREE struct splitter *splitter = alloc_zeroed(1, sizeof(*splitter));
    splitter->visit = visit;
    splitter->context = context;
    splitter->line = 1;
    struct bytes block = {0};
    struct error *error = stream_peek(stream, &block);
    uint64_t mark = bytes_number(block, 0, 2);
    while (!error && block.size) {
        if (mark == 0xfeff || mark == 0xfffe)
            split_utf16(splitter, block, mark == 0xfffe);
        else
            split(splitter, (const char *)block.data, block.size);
        stream_advance(stream);
        error = stream_peek(stream, &block);
    }
    emit(splitter, splitter->buffer, splitter->held, false);
    return error;
}
