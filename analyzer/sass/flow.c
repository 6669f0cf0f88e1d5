#include "sass/flow.h"

#include "cubin/kernel.h"

enum {
    MOST_BRANCH_TARGETS = 1 << 20
};

typedef ARRAY_OF(uint32_t) index_list;

static uint32_t *new_indices(struct code *code, size_t count) {
    return arena_alloc(&code->program->arena, count, sizeof(uint32_t));
}

bool is_conditional(const struct instruction *instruction) {
    bool conditional = !predicate_is_true(&instruction->guard) ||
                       instruction_has(instruction, MOD_DIV) ||
                       instruction_has(instruction, MOD_CONV);
    for (unsigned i = 0; i < instruction->operand_count; i++)
        conditional |= instruction->operands[i].kind == OPERAND_PREDICATE &&
                       !predicate_is_true(&instruction->operands[i]);
    return conditional;
}

struct position branch_target(struct position position) {
    const struct operand *target = instruction_find(instruction_at(position), OPERAND_TARGET);
    if (!target || target->value % INSTRUCTION_SIZE ||
        (uint64_t)target->value / INSTRUCTION_SIZE >= position.code->count)
        return (struct position){0};
    return (struct position){position.code, target->value / INSTRUCTION_SIZE};
}

bool is_function_call(struct position position) {
    const struct instruction *instruction = instruction_at(position);
    if (instruction->operation != OP_CALL)
        return false;
    if (instruction_has(instruction, MOD_ABS) || instruction_find(instruction, OPERAND_REGISTER))
        return true;
    struct position target = branch_target(position);
    return !target.code || code_flow(position.code)->starts_function[target.index];
}

// Adds the targets of a control instruction, and returns whether it can also fall through.
static bool add_targets(struct position position, index_list *edges) {
    const struct instruction *instruction = instruction_at(position);
    struct code *code = position.code;
    if (instruction->operation == OP_BRA ||
        (instruction->operation == OP_CALL && !is_function_call(position))) {
        struct position target = branch_target(position);
        if (target.code)
            ARRAY_PUSH(*edges, target.index);
    } else if (instruction->operation == OP_BRX) {
        struct cursor targets = {
            .rest = cubin_branch_targets(code->program->cubin, code->section, instruction->offset)};
        while (targets.rest.size && edges->count < code->count + MOST_BRANCH_TARGETS) {
            uint32_t target = cursor_number(&targets, 4) / INSTRUCTION_SIZE;
            if (target < code->count)
                ARRAY_PUSH(*edges, target);
        }
    } else if (instruction->operation != OP_EXIT && instruction->operation != OP_RET) {
        return true;
    }
    return is_conditional(instruction);
}

static void find_edges(struct code *code, struct flow *flow) {
    index_list edges = {0};
    flow->successor_starts = new_indices(code, code->count + 1);
    for (uint32_t index = 0; index < code->count; index++) {
        bool falls_through =
            !may_transfer_control(code->section->bytes, index * INSTRUCTION_SIZE) ||
            add_targets((struct position){code, index}, &edges);
        if (falls_through && index + 1 < code->count && !flow->starts_function[index + 1])
            ARRAY_PUSH(edges, index + 1);
        flow->successor_starts[index + 1] = edges.count;
    }
    flow->successors = new_indices(code, edges.count);
    flow->predecessors = new_indices(code, edges.count);
    // Counted two places ahead, each start is moved into its place by the filling.
    flow->predecessor_starts = new_indices(code, code->count + 2);
    for (size_t i = 0; i < edges.count; i++) {
        flow->successors[i] = edges.items[i];
        flow->predecessor_starts[edges.items[i] + 2]++;
    }
    for (uint32_t index = 2; index < code->count + 2; index++)
        flow->predecessor_starts[index] += flow->predecessor_starts[index - 1];
    for (uint32_t index = 0; index < code->count; index++) {
        struct neighbours next = flow_successors(flow, index);
        for (uint32_t i = 0; i < next.count; i++)
            flow->predecessors[flow->predecessor_starts[next.indices[i] + 1]++] = index;
    }
    free(edges.items);
}

// Targets are searched before the fall-through, so that ranks mostly follow addresses.
static void rank_instructions(struct code *code, struct flow *flow) {
    AUTO_FREE uint32_t *visits = alloc_zeroed(code->count, sizeof(uint32_t)); // 1 + edges followed
    index_list stack = {0};
    uint32_t next_rank = code->count;
    flow->ranks = new_indices(code, code->count);
    for (uint32_t entry = code->count; entry-- > 0;) {
        if (!flow->starts_function[entry] || visits[entry])
            continue;
        visits[entry] = 1;
        ARRAY_PUSH(stack, entry);
        while (stack.count) {
            uint32_t index = stack.items[stack.count - 1];
            struct neighbours next = flow_successors(flow, index);
            if (visits[index] > next.count) {
                flow->ranks[index] = next_rank--;
                stack.count--;
                continue;
            }
            uint32_t successor = next.indices[visits[index]++ - 1];
            if (visits[successor])
                continue;
            visits[successor] = 1;
            ARRAY_PUSH(stack, successor);
        }
    }
    free(stack.items);
}

static void find_loops(struct code *code, struct flow *flow) {
    AUTO_FREE uint32_t *by_rank = alloc_zeroed(code->count + 1, sizeof(uint32_t)); // 1 + index
    flow->loop_ends = new_indices(code, code->count);
    flow->inner_loops = new_indices(code, code->count);
    for (uint32_t index = 0; index < code->count; index++) {
        struct neighbours next = flow_successors(flow, index);
        by_rank[flow->ranks[index]] = index + 1;
        for (uint32_t i = 0; i < next.count; i++)
            if (flow->ranks[next.indices[i]] <= flow->ranks[index])
                flow->loop_ends[next.indices[i]] =
                    MAX(flow->loop_ends[next.indices[i]], flow->ranks[index]);
    }
    index_list open = {0};
    for (uint32_t rank = 1; rank <= code->count; rank++) {
        if (!by_rank[rank])
            continue;
        uint32_t index = by_rank[rank] - 1;
        while (open.count && flow->loop_ends[open.items[open.count - 1]] < rank)
            open.count--;
        if (flow->loop_ends[index])
            ARRAY_PUSH(open, index);
        flow->inner_loops[index] = open.count ? open.items[open.count - 1] + 1 : 0;
    }
    free(open.items);
}

const struct flow *code_flow(struct code *code) {
    if (code->flow)
        return code->flow;
    const struct cubin *cubin = code->program->cubin;
    struct flow *flow = code->flow = arena_alloc(&code->program->arena, 1, sizeof(*flow));
    flow->starts_function = arena_alloc(&code->program->arena, code->count, sizeof(bool));
    flow->starts_function[0] = true;
    for (const struct symbol *symbol = cubin->symbols;
         symbol < cubin->symbols + cubin->symbol_count; symbol++)
        if (symbol->is_function && symbol->section == code->section &&
            symbol->offset / INSTRUCTION_SIZE < code->count)
            flow->starts_function[symbol->offset / INSTRUCTION_SIZE] = true;
    find_edges(code, flow);
    rank_instructions(code, flow);
    find_loops(code, flow);
    return flow;
}

static bool reads_active_lanes(const struct instruction *instruction) {
    return instruction->operation == OP_VOTE &&
           predicate_is_true(instruction_source(instruction, 0));
}

// The loop is: the mask of active lanes, the same again, a comparison of the two, and the branch.
bool ends_convergence_wait(struct position position) {
    enum {
        LONGEST_WAIT = 8
    };
    const struct flow *flow = code_flow(position.code);
    uint32_t index = position.index + 1, votes = 0;
    for (unsigned length = 0; index != position.index; length++) {
        if (index >= position.code->count || length == LONGEST_WAIT)
            return false;
        const struct instruction *instruction =
            instruction_at((struct position){position.code, index});
        bool only_compares = instruction->operation == OP_LOP3 && instruction->result_count == 2 &&
                             slot_is_constant(instruction->operands[1].slot);
        struct neighbours next = flow_successors(flow, index);
        votes += reads_active_lanes(instruction);
        if (next.count != 1 ||
            !(reads_active_lanes(instruction) || only_compares ||
              instruction->operation == OP_NOTHING || instruction->operation == OP_BRA))
            return false;
        index = next.indices[0];
    }
    return votes;
}

const bool *flow_leading_to(struct position goal) {
    struct code *code = goal.code;
    const struct flow *flow = code_flow(code);
    bool *leads = arena_alloc(&code->program->arena, code->count, sizeof(bool));
    if (is_conditional(instruction_at(goal)))
        return leads;
    AUTO_FREE uint32_t *settled =
        alloc_zeroed(code->count, sizeof(uint32_t)); // successors that lead there
    index_list work = {0};
    leads[goal.index] = true;
    ARRAY_PUSH(work, goal.index);
    while (work.count) {
        struct neighbours before = flow_predecessors(flow, work.items[--work.count]);
        for (uint32_t i = 0; i < before.count; i++) {
            uint32_t index = before.indices[i];
            enum operation operation = instruction_at((struct position){code, index})->operation;
            if (leads[index] || ++settled[index] < flow_successors(flow, index).count ||
                operation == OP_EXIT || operation == OP_RET)
                continue;
            leads[index] = true;
            ARRAY_PUSH(work, index);
        }
    }
    free(work.items);
    return leads;
}
