// Machine code of sm_70 to sm_120 to instructions.
#pragma once

#include "sass/instruction.h"

enum {
    FIRST_DECODED_ARCH = 70,
    LAST_DECODED_ARCH = 129,
    OPCODE_COUNT = 1 << 12,
    ROWS_PER_OPCODE = 3
};

struct decoder {
    unsigned arch;
    const struct encoding *rows[OPCODE_COUNT][ROWS_PER_OPCODE];
};

static inline bool decoder_supports(unsigned arch) {
    return arch >= FIRST_DECODED_ARCH && arch <= LAST_DECODED_ARCH;
}

struct decoder *decoder_create(unsigned arch);
void decoder_destroy(struct decoder *decoder);

// Decodes the instruction at `offset` of a section, which must hold all of it. An instruction with
// any bit that the tables do not account for is not exact: it gets every result that it could have.
void decode(const struct decoder *decoder, struct bytes code, uint32_t offset,
            struct instruction *instruction);

// Whether the instruction at `offset` needs decoding to know where control goes next.
bool may_transfer_control(struct bytes code, uint32_t offset);
