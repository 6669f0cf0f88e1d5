#include "diagnose/access_site.h"

#include "knowledge/addresses.h"
#include "knowledge/exceptions.h"
#include "sass/flow.h"

// Beyond the shared memory of any GPU, and beyond the largest stack.
enum {
    SHARED_LIMIT = 256 << 10,
    LOWEST_LOCAL_ADDRESS = (16 << 20) - (1 << 20),
    MATRIX_ROW_SIZE = 16,
    GPU_PAGE_SIZE = 2 << 20
};

static bool may_repeat(const struct scene *scene, struct position position) {
    return code_flow(position.code)->inner_loops[position.index] ||
           position_function(position) != scene->kernel.symbol;
}

bool access_site_init(struct access_site *site, struct scene *scene,
                      const struct incident *incident, const struct stack *stack) {
    const struct instruction *instruction = instruction_at(stack->positions[0]);
    *site = (struct access_site){scene,
                                 *stack,
                                 instruction,
                                 instruction_find(instruction, OPERAND_ADDRESS),
                                 instruction->space,
                                 ACCESS_READ,
                                 instruction->size,
                                 incident->exception,
                                 may_repeat(scene, stack->positions[0]),
                                 !incident->is_error_pc};
    if (instruction->operation == OP_STORE || instruction->operation == OP_BULK_STORE)
        site->kind = ACCESS_WRITE;
    if (instruction->operation == OP_ATOMIC || instruction->operation == OP_BULK_REDUCE)
        site->kind = ACCESS_ATOMIC;
    if (instruction_has(instruction, MOD_M88) || instruction_has(instruction, MOD_MT88))
        site->size = MATRIX_ROW_SIZE;
    if (instruction->operation == OP_ASYNC_COPY &&
        incident->exception == EXCEPTION_OUT_OF_RANGE_ADDRESS)
        access_site_take_target(site);
    return site->operand && instruction->operation != OP_QSPC;
}

void access_site_take_target(struct access_site *site) {
    site->operand = instruction_source(site->instruction, 0);
    site->space = IN_SHARED;
    site->kind = ACCESS_WRITE;
}

static enum read_status presence(const struct access_site *site, const struct thread *thread,
                                 enum space space, uint64_t address) {
    struct target *target = site->scene->target;
    struct bytes view;
    if (space == SPACE_GLOBAL && target_holds(target, address))
        return READ_OK;
    return target->operations->view(target, thread, space, address, 1, &view);
}

// A journal knows freed, pinned and peer memory, which a dump does not.
static enum suspicion recorded_suspicion(struct recall *recall, enum read_status status,
                                         uint64_t address, struct maybe pointer) {
    if (status == READ_OK && !recall->has_other_gpus)
        return SUSPICION_UNTOLD;
    bool is_recent = recall->recent && address - recall->recent->address < recall->recent->size;
    struct tenancy tenancy =
        is_recent ? (struct tenancy){recall->recent} : recall_block(recall, address);
    if (tenancy.block && !tenancy.was_freed)
        recall->recent = tenancy.block;
    if (tenancy.was_freed && status != READ_OK)
        return SUSPICION_STRONG;
    if (tenancy.block)
        return recall_is_elsewhere(recall, tenancy.block) ? SUSPICION_ELSEWHERE : SUSPICION_NONE;
    const struct journal_block *block =
        status != READ_OK && pointer.known ? recall_block(recall, pointer.value).block : NULL;
    if (!block || journal_may_lack_blocks(recall->journal))
        return SUSPICION_UNTOLD;
    // The driver maps whole pages, so the bytes just after a block may be valid.
    bool is_in_its_pages = address / GPU_PAGE_SIZE - block->address / GPU_PAGE_SIZE <=
                           (block->address % GPU_PAGE_SIZE + block->size - 1) / GPU_PAGE_SIZE;
    return is_in_its_pages ? SUSPICION_UNTOLD : SUSPICION_STRONG;
}

static enum suspicion suspicion_of_global(const struct access_site *site, uint64_t address,
                                          struct maybe pointer) {
    if (cubin_has_stand_in(site->scene->cubin, address))
        return SUSPICION_NONE;
    enum read_status status = presence(site, NULL, SPACE_GLOBAL, address);
    if (status == READ_OK)
        status = presence(site, NULL, SPACE_GLOBAL, address + site->size - 1);
    enum suspicion recorded = recorded_suspicion(&site->scene->recall, status, address, pointer);
    if (recorded != SUSPICION_UNTOLD)
        return recorded;
    if (status == READ_OK)
        return SUSPICION_NONE;
    if (address_is_near_null(address) || address_is_impossible(address) ||
        (pointer.known && address_is_near_null(pointer.value)))
        return SUSPICION_CERTAIN;
    if (status != READ_ABSENT)
        return SUSPICION_UNTOLD;
    return !pointer.known || target_holds(site->scene->target, pointer.value) ? SUSPICION_STRONG
                                                                              : SUSPICION_WEAK;
}

enum suspicion suspicion_of(const struct access_site *site, const struct thread *thread,
                            enum space space, uint64_t address, struct maybe pointer) {
    if (exception_is_misalignment(site->exception) || (!site->exception && address % site->size))
        return address % site->size ? SUSPICION_CERTAIN : SUSPICION_NONE;
    // A wild global address gets this exception too, if it hits the shared or the local window.
    if (site->exception == EXCEPTION_INVALID_ADDRESS_SPACE && site->space != IN_GLOBAL)
        return space == SPACE_LOCAL ? SUSPICION_CERTAIN : SUSPICION_UNTOLD;
    if (space == SPACE_GLOBAL)
        return suspicion_of_global(site, address, pointer);
    if (space == SPACE_SHARED ? address >= SHARED_LIMIT : address < LOWEST_LOCAL_ADDRESS)
        return SUSPICION_CERTAIN;
    enum read_status status = presence(site, thread, space, address + site->size - 1);
    return status == READ_OK       ? SUSPICION_NONE
           : status == READ_ABSENT ? SUSPICION_STRONG
                                   : SUSPICION_UNTOLD;
}
