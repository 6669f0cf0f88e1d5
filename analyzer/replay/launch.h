// What a thread is given: its coordinates, the constant banks and memory.
#pragma once

#include "cubin/kernel.h"
#include "replay/trace.h"
#include "sass/program.h"

// A word of the parameters that the target lacks, but a register has kept.
struct recovered_word {
    uint32_t offset, bits;
};

struct launch {
    struct target *target;
    struct program *program;
    const struct kernel *kernel;
    struct thread thread; // its warp has a grid
    unsigned withheld;    // a bit for each space whose loads give unknown values
    const struct recovered_word *recovered;
    size_t recovered_count;
};

// "Suppose that memory had held this." It applies to every load of the address, or, where that is
// not known, at `offset` of what the load of step `step` reads.
struct patch {
    uint64_t address, value;
    uint64_t repeats; // further elements after the address that hold the same
    uint32_t step;
    uint8_t space, offset, size;
    bool has_address;
};

// The stand-in for the address of the parameters, which __grid_constant__ lets a kernel take.
#define PARAMETER_WINDOW UINT64_C(0xe000000300000000)

// A word that is not a parameter: a launch dimension, an address, or a constant of the module.
value_id launch_constant(const struct launch *launch, struct trace *trace, unsigned bank,
                         uint32_t offset);
value_id launch_special(const struct launch *launch, struct trace *trace, unsigned number);
// Turns a generic address into one in the space that it names.
enum space launch_resolve(const struct launch *launch, uint64_t *address);
