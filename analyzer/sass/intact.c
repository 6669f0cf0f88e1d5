#include "sass/intact.h"

#include "sass/flow.h"

enum {
    AFTER_FAULT = 1,
    BEFORE_STOP = 2
};

// Marks what can be reached from `start`, or leads to it, without passing `barrier`.
static void spread(const struct flow *flow, uint32_t start, uint32_t barrier, uint8_t mark,
                   uint8_t *marks) {
    ARRAY_OF(uint32_t) work = {0};
    ARRAY_PUSH(work, start);
    while (work.count) {
        uint32_t index = work.items[--work.count];
        struct neighbours next =
            mark == AFTER_FAULT ? flow_successors(flow, index) : flow_predecessors(flow, index);
        for (uint32_t i = 0; i < next.count; i++) {
            if (next.indices[i] == barrier || marks[next.indices[i]] & mark)
                continue;
            marks[next.indices[i]] |= mark;
            ARRAY_PUSH(work, next.indices[i]);
        }
    }
    free(work.items);
}

static void pass_over(struct position position, const struct instruction *fault,
                      struct intact *intact) {
    const struct instruction *instruction = instruction_at(position);
    if (is_function_call(position) || instruction->operation == OP_LOST) {
        *intact = (struct intact){intact->has_passed};
        return;
    }
    for (const struct operand *result = instruction->operands;
         result < instruction->operands + instruction->result_count; result++)
        for (unsigned word = 0; word < result->words && !slot_is_constant(result->slot); word++)
            intact->slots[result->slot + word] = intact->awaited[result->slot + word] = false;
    for (unsigned word = 0; fault->result_count && word < fault->operands[0].words; word++)
        if (instruction_reads(instruction, fault->operands[0].slot + word))
            memset(intact->awaited, 0, sizeof(intact->awaited));
}

struct intact intact_since(struct position fault, struct position stop) {
    struct intact intact = {0};
    if (stop.code != fault.code)
        return intact;
    const struct flow *flow = code_flow(fault.code);
    AUTO_FREE uint8_t *marks = alloc_zeroed(fault.code->count, 1);
    if (stop.index != fault.index) {
        spread(flow, fault.index, fault.index, AFTER_FAULT, marks);
        spread(flow, stop.index, fault.index, BEFORE_STOP, marks);
        if (!(marks[stop.index] & AFTER_FAULT))
            return intact;
    }
    const struct instruction *instruction = instruction_at(fault);
    intact.has_passed = true;
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
        intact.awaited[slot] = stop.index != fault.index && instruction_writes(instruction, slot) &&
                               !slot_is_constant(slot);
        intact.slots[slot] = !intact.awaited[slot];
    }
    for (uint32_t index = 0; index < fault.code->count; index++) {
        intact.has_passed &= !(marks[index] & BEFORE_STOP && flow->starts_function[index]);
        if (marks[index] == (AFTER_FAULT | BEFORE_STOP))
            pass_over((struct position){fault.code, index}, instruction, &intact);
    }
    return intact;
}
