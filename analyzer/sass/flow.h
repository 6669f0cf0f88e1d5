// The control-flow graph of a code section, one node for each instruction. A call leads on to the
// instruction after it.
#pragma once

#include "sass/program.h"

struct neighbours {
    const uint32_t *indices;
    uint32_t count;
};

struct flow {
    uint32_t *successor_starts, *successors, *predecessor_starts, *predecessors;
    bool *starts_function;
    // Reverse postorder from 1: only the edges that close loops do not lead to a higher rank.
    // 0 for code that cannot be reached.
    uint32_t *ranks;
    uint32_t *loop_ends;   // for a loop's head, the highest rank that jumps back to it; otherwise 0
    uint32_t *inner_loops; // 1 + the head of the innermost loop around an instruction, or 0
};

const struct flow *code_flow(struct code *code);

static inline struct neighbours flow_successors(const struct flow *flow, uint32_t index) {
    return (struct neighbours){flow->successors + flow->successor_starts[index],
                               flow->successor_starts[index + 1] - flow->successor_starts[index]};
}

static inline struct neighbours flow_predecessors(const struct flow *flow, uint32_t index) {
    return (struct neighbours){flow->predecessors + flow->predecessor_starts[index],
                               flow->predecessor_starts[index + 1] -
                                   flow->predecessor_starts[index]};
}

// Whether a guard or a predicate operand can keep a control instruction from taking effect.
bool is_conditional(const struct instruction *instruction);
// Compilers use CALL.REL also as a plain jump, to what is no function.
bool is_function_call(struct position position);
// Where a branch or relative call goes; nowhere if it has no target in its section.
struct position branch_target(struct position position);

// Before sm_80, a compiler makes a warp converge by a loop of votes that does nothing else. Whether
// the branch at `position` leaves such a loop when it is taken.
bool ends_convergence_wait(struct position position);

// Marks the instructions from which every path comes to `goal`. The marks live in the program's
// arena.
const bool *flow_leading_to(struct position goal);
