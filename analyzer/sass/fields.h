// Reads the fields of one instruction, and keeps track of which bits that has explained.
#pragma once

#include "sass/encodings.h"

typedef unsigned __int128 instruction_bits;

struct field_reader {
    instruction_bits bits, explained;
    struct instruction *instruction; // has its modifiers before any operand is read
    bool failed;
};

static inline uint64_t take_bits(struct field_reader *reader, unsigned bit, unsigned width) {
    reader->explained |= (instruction_bits)low_bits(width) << bit;
    return (uint64_t)(reader->bits >> bit) & low_bits(width);
}

struct operand read_operand_field(struct field_reader *reader, const struct operand_field *field);
