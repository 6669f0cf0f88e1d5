// The state of a thread on one path through the code.
#pragma once

#include "replay/stores.h"
#include "sass/program.h"

enum {
    DEEPEST_CALL = 24
};

struct machine {
    struct position
        frames[DEEPEST_CALL]; // the calls in progress, outermost first, then the next instruction
    unsigned depth;           // frames[depth] is the next instruction
    bool is_at_loop_end;      // has jumped back to a loop's head, and waits for other paths
    value_id decision;        // the condition of the last branch that could have avoided the goal
    bool is_steered;          // a branch has depended on a patch
    value_id guess;           // the last condition that was not known
    value_id slots[SLOT_COUNT];
    struct stores stores;
};

void machine_init(struct machine *machine, struct position entry);

static inline struct position machine_position(const struct machine *machine) {
    return machine->frames[machine->depth];
}

// Makes `into` stand for both paths; see trace_merge(). Returns whether it changed.
bool machine_merge(struct machine *into, const struct machine *other, struct trace *trace,
                   uint32_t merger);
// Negative if `a` has to run first for the paths to meet; 0 if they have met.
int machine_order(const struct machine *a, const struct machine *b);
