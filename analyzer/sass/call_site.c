#include "sass/call_site.h"

#include "sass/flow.h"

enum {
    MOST_VISITS = 1 << 20,
    DEEPEST_COPY = 256,
    ADDRESS_BANK = 4
};

// A register just before an instruction, in the function of calls[frame].
struct query {
    struct position before;
    size_t frame;
    unsigned slot;
};

struct search {
    const struct position *calls;
    size_t call_count;
    unsigned visits, depth;
};

// The definitions that reach a query.
struct agreement {
    bool has_value, failed;
    uint32_t value;
};

static bool resolve(struct search *search, struct query query, uint32_t *value);

static bool resolve_operand(struct search *search, struct query at, const struct operand *operand,
                            unsigned word, uint32_t *value) {
    if (operand->kind == OPERAND_IMMEDIATE) {
        *value = (uint64_t)operand->value >> 32 * word;
        return true;
    }
    bool is_indexed = operand->kind == OPERAND_CONSTANT;
    at.slot = operand->slot + (is_indexed || slot_is_constant(operand->slot) ? 0 : word);
    if (!resolve(search, at, value))
        return false;
    return !is_indexed || program_constant(at.before.code->program, operand->bank,
                                           *value + operand->value + UINT64_C(4) * word, value);
}

static void agree(struct agreement *agreement, bool is_known, uint32_t value) {
    agreement->failed |= !is_known || (agreement->has_value && agreement->value != value);
    agreement->has_value = true;
    agreement->value = value;
}

// A function in the same section follows no ABI, so its code has to be read.
static bool call_may_write(struct search *search, struct position call, unsigned slot) {
    struct position callee = branch_target(call);
    if (!callee.code)
        return !call_preserves(call.code->program->cubin->arch, slot);
    const bool *starts_function = code_flow(call.code)->starts_function;
    do {
        if (++search->visits > MOST_VISITS || instruction_writes(instruction_at(callee), slot) ||
            is_function_call(callee))
            return true;
    } while (++callee.index < call.code->count && !starts_function[callee.index]);
    return false;
}

// Takes in what the instruction at `at` does to the register. True if older values can pass it.
static bool visit(struct search *search, struct query at, struct agreement *agreement) {
    const struct instruction *instruction = instruction_at(at.before);
    agreement->failed |=
        ++search->visits > MOST_VISITS ||
        (is_function_call(at.before) && call_may_write(search, at.before, at.slot));
    if (!instruction_writes(instruction, at.slot))
        return true;
    const struct operand *source = instruction_copied(instruction);
    uint32_t value = 0;
    bool is_known = source && resolve_operand(search, at, source,
                                              at.slot - instruction->operands[0].slot, &value);
    agree(agreement, is_known, value);
    return !predicate_is_true(&instruction->guard);
}

static void visit_caller(struct search *search, struct query query, struct agreement *agreement) {
    uint32_t value = 0;
    size_t frame = query.frame + 1;
    bool is_known =
        frame < search->call_count &&
        resolve(search, (struct query){search->calls[frame], frame, query.slot}, &value);
    agree(agreement, is_known, value);
}

static bool resolve(struct search *search, struct query query, uint32_t *value) {
    *value = 0;
    if (slot_is_constant(query.slot))
        return true;
    if (search->depth == DEEPEST_COPY)
        return false;
    search->depth++;
    struct code *code = query.before.code;
    const struct flow *flow = code_flow(code);
    AUTO_FREE uint8_t *seen = alloc_zeroed(code->count / 8 + 1, 1);
    ARRAY_OF(uint32_t) work = {0};
    struct agreement agreement = {0};
    ARRAY_PUSH(work, query.before.index);
    while (work.count && !agreement.failed) {
        uint32_t index = work.items[--work.count];
        if (flow->starts_function[index])
            visit_caller(search, query, &agreement);
        struct neighbours before = flow_predecessors(flow, index);
        for (uint32_t i = 0; i < before.count; i++) {
            query.before.index = index = before.indices[i];
            if (seen[index / 8] >> index % 8 & 1 || !flow->ranks[index])
                continue;
            seen[index / 8] |= 1 << index % 8;
            if (visit(search, query, &agreement))
                ARRAY_PUSH(work, index);
        }
    }
    free(work.items);
    search->depth--;
    *value = agreement.value;
    return agreement.has_value && !agreement.failed;
}

bool call_argument(const struct position *calls, size_t call_count, unsigned slot, unsigned words,
                   uint64_t *value) {
    struct search search = {calls, call_count};
    uint32_t low, high = 0;
    if (!resolve(&search, (struct query){calls[0], 0, slot}, &low))
        return false;
    if (words == 2 && !slot_is_constant(slot) &&
        !resolve(&search, (struct query){calls[0], 0, slot + 1}, &high))
        return false;
    *value = (uint64_t)high << 32 | low;
    return true;
}

bool call_target(struct position call, uint64_t *address) {
    const struct instruction *instruction = instruction_at(call);
    if (instruction->operation != OP_CALL || !instruction_has(instruction, MOD_ABS))
        return false;
    const struct operand *target = &instruction->operands[instruction->operand_count - 1];
    *address = target->value;
    return target->kind == OPERAND_IMMEDIATE || call_argument(&call, 1, target->slot, 2, address);
}

const char *external_function_at(struct program *program, uint64_t address) {
    struct cubin *cubin = program->cubin;
    for (const struct symbol *symbol = cubin->symbols;
         symbol < cubin->symbols + cubin->symbol_count; symbol++)
        if (!symbol->section && symbol->address == address)
            return symbol->name;
    // The driver has put the real address into the function's slot.
    struct cubin_section *slots = program_bank(program, ADDRESS_BANK);
    for (uint64_t offset = 0; slots && offset + 8 <= slots->bytes.size; offset += 8) {
        const struct relocation *relocation = bytes_number(slots->bytes, offset, 8) == address
                                                  ? cubin_relocation(cubin, slots, offset)
                                                  : NULL;
        if (relocation && !relocation->symbol->section)
            return relocation->symbol->name;
    }
    return NULL;
}
