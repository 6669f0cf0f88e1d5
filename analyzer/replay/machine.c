#include "replay/machine.h"

#include "sass/flow.h"

void machine_init(struct machine *machine, struct position entry) {
    *machine = (struct machine){.frames = {entry}};
    machine->slots[SLOT_RZ] = machine->slots[SLOT_URZ] = VALUE_ZERO;
    machine->slots[SLOT_PT] = machine->slots[SLOT_UPT] = VALUE_TRUE;
}

bool machine_merge(struct machine *into, const struct machine *other, struct trace *trace,
                   uint32_t merger) {
    // Whether a loop goes on says nothing about what it computes.
    value_id condition = merger ? VALUE_UNDEFINED : MAX(into->guess, other->guess);
    bool changed = stores_merge(&into->stores, &other->stores, trace, condition, merger);
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
        if (into->slots[slot] == other->slots[slot])
            continue;
        value_id merged =
            trace_merge(trace, into->slots[slot], other->slots[slot], condition, merger);
        changed |= merged != into->slots[slot];
        into->slots[slot] = merged;
    }
    into->decision = MAX(into->decision, other->decision);
    into->guess = MAX(into->guess, other->guess);
    into->is_steered |= other->is_steered;
    return changed;
}

static uint64_t progress(const struct machine *machine, unsigned depth) {
    struct position position = machine->frames[depth];
    const struct flow *flow = code_flow(position.code);
    bool waits = machine->is_at_loop_end && depth == machine->depth;
    uint64_t rank =
        waits ? 2 * flow->loop_ends[position.index] + 1 : 2 * flow->ranks[position.index];
    return rank << 32 | position.index;
}

static int compare(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

int machine_order(const struct machine *a, const struct machine *b) {
    for (unsigned depth = 0; depth <= MIN(a->depth, b->depth); depth++) {
        int order = compare(a->frames[depth].code->section->address,
                            b->frames[depth].code->section->address);
        if (!order)
            order = compare(progress(a, depth), progress(b, depth));
        if (order)
            return order;
    }
    return compare(a->depth, b->depth);
}
