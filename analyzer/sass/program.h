// A module's machine code, decoded on demand and with its relocations applied.
#pragma once

#include "cubin/cubin.h"
#include "sass/decoder.h"

enum {
    CONSTANT_BANK_COUNT = 32
};

// One code section: a function, and perhaps private copies of those that it calls.
struct code {
    struct program *program;
    struct cubin_section *section;
    uint32_t count;
    const struct instruction **decoded;
    struct flow *flow; // see code_flow()
};

struct position {
    struct code *code; // NULL for nowhere
    uint32_t index;
};

struct program {
    struct cubin *cubin;
    struct decoder *decoder;
    struct arena arena;
    struct code **codes; // by section
    const char *kernel;
    uint32_t found_banks;
    struct cubin_section *banks[CONSTANT_BANK_COUNT];
};

// The cubin must outlive the program. `kernel` names the owner of private constant banks.
void program_init(struct program *program, struct cubin *cubin, const char *kernel);
void program_deinit(struct program *program);

struct position program_position(struct program *program, uint64_t address);
// Of an instruction that instruction_at() has returned.
struct position program_position_of(struct program *program, const struct instruction *instruction);
const struct instruction *instruction_at(struct position position);
uint64_t position_address(struct position position);
const struct symbol *position_function(struct position position);

static inline bool position_equal(struct position a, struct position b) {
    return a.code == b.code && a.index == b.index;
}

// The section behind a constant bank, or NULL.
struct cubin_section *program_bank(struct program *program, unsigned bank);
// A word of a constant bank that only the compiler and the loader write.
bool program_constant(struct program *program, unsigned bank, uint64_t offset, uint32_t *word);

// Whether a call to a function that follows the ABI leaves this register as it was.
bool call_preserves(unsigned arch, unsigned slot);
