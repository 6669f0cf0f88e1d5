#include "journal/recall.h"

// The driver queues about 1,024 launches, so one that still runs is among the last of these.
enum {
    QUEUE_DEPTH = 2048
};

// A struct's padding is copied as it is, and only the gaps between parameters can differ.
static bool has_parameters(const struct journal_launch *launch, struct bytes parameters) {
    if (!(launch->flags & LAUNCH_HAS_PARAMETERS))
        return true;
    for (size_t i = 0; i < MIN(launch->parameter_size, parameters.size); i++)
        if (launch->parameters[i] != parameters.data[i] &&
            (launch->parameters[i] || (i / 8 < 64 && launch->whole_words >> i / 8 & 1)))
            return false;
    return true;
}

static bool may_be(const struct journal_launch *launch, const struct launch_facts *facts) {
    return strncmp(launch->name, facts->kernel, sizeof(launch->name) - 1) == 0 &&
           memcmp(launch->grid, &facts->grid, sizeof(launch->grid)) == 0 &&
           memcmp(launch->block, &facts->block, sizeof(launch->block)) == 0 &&
           has_parameters(launch, facts->parameters);
}

struct recall recall_launch(const struct journal *journal, const struct launch_facts *facts) {
    struct recall recall = {journal, .has_parameters = true};
    bool is_blocking = journal->header.flags & JOURNAL_LAUNCHES_BLOCK, is_sure = !journal->is_cut;
    size_t count = journal->launches.count;
    for (size_t back = 1; back <= MIN(count, QUEUE_DEPTH) && !(is_blocking && recall.last);
         back++) {
        const struct journal_launch *launch = &journal->launches.items[count - back];
        is_sure &= !(launch->flags & LAUNCH_IS_GRAPH); // a graph can hold any kernel
        if (!may_be(launch, facts))
            continue;
        recall.first = launch;
        recall.last = recall.last ?: launch;
        recall.has_parameters &=
            launch->flags & LAUNCH_HAS_PARAMETERS &&
            launch->parameter_size == recall.last->parameter_size &&
            memcmp(launch->parameters, recall.last->parameters, launch->parameter_size) == 0;
    }
    if (!is_sure || !recall.last || journal->header.flags & JOURNAL_LOST_CALLBACKS)
        return (struct recall){journal};
    if (journal->has_lost_launches && count < QUEUE_DEPTH && !is_blocking)
        recall.first = NULL;
    recall.has_parameters &= recall.first != NULL;
    ARRAY_FOR_EACH(block, journal->live)
        recall.has_other_gpus |= recall_is_elsewhere(&recall, block);
    return recall;
}

bool recall_is_foreign(const struct recall *recall) {
    const struct journal *journal = recall->journal;
    if (recall->last || !journal->launches.count || journal->is_cut ||
        journal->header.flags & JOURNAL_LOST_CALLBACKS ||
        (journal->has_lost_launches && journal->launches.count < QUEUE_DEPTH))
        return false;
    ARRAY_FOR_EACH(launch, journal->launches)
        if (launch->flags & LAUNCH_IS_GRAPH || !*launch->name)
            return false;
    return true;
}

// Freeing waits for running kernels or follows them in a stream, so without the launch the end of
// the journal will do.
struct tenancy recall_block(const struct recall *recall, uint64_t address) {
    if (!recall->journal)
        return (struct tenancy){0};
    struct tenancy tenancy = journal_tenancy(recall->journal, false, address,
                                             recall->last ? recall->last->commit : AT_THE_END);
    bool is_doubtful = journal_may_lack_blocks(recall->journal) ||
                       (tenancy.block && tenancy.block->is_freed_in_stream && !recall->last);
    return tenancy.was_freed && is_doubtful ? (struct tenancy){0} : tenancy;
}

static struct tenancy tensor_at(const struct recall *recall, const struct journal_launch *launch,
                                uint64_t address) {
    return journal_tenancy(recall->journal, true, address, launch ? launch->commit : AT_THE_END);
}

// The host runs ahead of the GPU, and PyTorch reuses a block at once, so only the time of the
// launch counts.
struct tenancy recall_allocation(const struct recall *recall, uint64_t address) {
    struct tenancy block = recall_block(recall, address);
    if (!recall->journal || block.was_freed || journal_may_lack_blocks(recall->journal) ||
        !(recall->first || recall->journal->header.flags & JOURNAL_LAUNCHES_BLOCK))
        return block;
    struct tenancy early = tensor_at(recall, recall->first, address),
                   late = tensor_at(recall, recall->last, address);
    bool is_steady = early.block && late.block && early.block->address == late.block->address &&
                     early.block->size == late.block->size && early.was_freed == late.was_freed;
    bool is_of_earlier_pool =
        is_steady && block.block && late.block->made_at < block.block->made_at;
    return is_steady && !is_of_earlier_pool ? late : block;
}

bool recall_is_elsewhere(const struct recall *recall, const struct journal_block *block) {
    return block && recall->first && recall->first->device == recall->last->device &&
           recall->last->device >= 0 && block->device >= 0 && block->device != recall->last->device;
}
