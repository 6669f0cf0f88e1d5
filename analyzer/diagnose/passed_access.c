#include "diagnose/passed_access.h"

#include "diagnose/culprit.h"
#include "knowledge/exceptions.h"
#include "target/digest.h"

// With these, the search takes a few seconds at worst.
enum {
    MOST_WARPS = 256, // four full SMs
    MOST_CANDIDATES = 256,
    MOST_EXAMINED = 8,
    STEPS_FOR_A_LANE = MOST_REPLAY_STEPS / 4,
    STEPS_FOR_ALL = 8 * MOST_REPLAY_STEPS
};

// An instruction that some lane's replay passes.
struct candidate {
    struct access_site site;
    uint32_t first_bad_step; // 0 if no replayed address is bad
    bool has_unknown_address;
};

struct search {
    struct scene *scene;
    const struct incident *incident;
    ARRAY_OF(struct warp) warps;
    ARRAY_OF(struct candidate) candidates; // in the warp that is being searched
    uint64_t steps_left;
    size_t examined;
};

enum certainty {
    NOT_BAD,
    PERHAPS_BAD, // absent from the dump, as valid pinned or peer memory is too
    SURELY_BAD,
};

struct suspect_access {
    enum certainty certainty;
    struct position position;
    struct thread thread;
};

static void add_unmarked_warp(void *context, const struct warp *warp) {
    struct search *search = context;
    if (warp->grid == search->incident->grid && warp->sm.exception == search->incident->exception &&
        search->warps.count < MOST_WARPS)
        ARRAY_PUSH(search->warps, *warp);
}

static struct candidate *candidate_for(struct search *search, const struct access *access) {
    ARRAY_FOR_EACH(candidate, search->candidates)
        if (candidate->site.instruction == access->instruction)
            return candidate;
    struct candidate added = {0};
    struct stack stack = {1, {program_position_of(&search->scene->program, access->instruction)}};
    if (search->candidates.count == MOST_CANDIDATES ||
        !access_site_init(&added.site, search->scene, search->incident, &stack))
        return NULL;
    ARRAY_PUSH(search->candidates, added);
    return &search->candidates.items[search->candidates.count - 1];
}

static void note_accesses(struct search *search, const struct thread *thread) {
    struct launch launch = scene_launch(search->scene, thread);
    struct goal nowhere = {0};
    CLEANUP(replay_deinit) struct replay replay;
    replay_init(&replay, &launch, &nowhere);
    while (replay_run(&replay, MIN(search->steps_left, STEPS_FOR_A_LANE)) == EVENT_ASSERT)
        replay_end_path(&replay);
    search->steps_left -= MIN(search->steps_left, replay.world.steps);
    ARRAY_FOR_EACH(access, replay.world.trace.accesses) {
        bool fits =
            access->kind != ACCESS_RECEIVE &&
            exception_fits_space(search->incident->exception, access->space == SPACE_GLOBAL);
        struct candidate *candidate = fits ? candidate_for(search, access) : NULL;
        if (!candidate)
            continue;
        candidate->has_unknown_address |= !access->has_address;
        if (access->has_address &&
            (!candidate->first_bad_step || access->step < candidate->first_bad_step) &&
            suspicion_of(&candidate->site, thread, access->space, access->address,
                         (struct maybe){0}) > SUSPICION_UNTOLD)
            candidate->first_bad_step = access->step;
    }
}

static bool has_bad_address_in_registers(const struct access_site *site, const struct warp *warp) {
    AUTO_FREE struct remains *lanes = alloc_zeroed(WARP_SIZE, sizeof(*lanes));
    size_t count = read_remains(site, warp, lanes);
    for (size_t i = 0; i < count; i++)
        if (remains_look_guilty(site, &lanes[i]))
            return true;
    return false;
}

// The earliest first, and those that only registers can tell about last.
static int compare_candidates(const void *left, const void *right) {
    const struct candidate *a = left, *b = right;
    uint32_t first = a->first_bad_step - 1, second = b->first_bad_step - 1;
    return first != second ? (first > second) - (first < second)
                           : (int)(a->site.instruction->offset - b->site.instruction->offset);
}

static enum certainty certainty_of(const struct culprit *culprit) {
    const struct pass *pass = &culprit->pass;
    if (!culprit->is_found || pass->suspicion <= SUSPICION_UNTOLD ||
        !(pass->fits_run_on || pass->is_from_registers))
        return NOT_BAD;
    bool has_left_its_memory = pass->suspicion == SUSPICION_STRONG &&
                               (pass->pointer.value.known || pass->space != SPACE_GLOBAL);
    return pass->suspicion == SUSPICION_CERTAIN || has_left_its_memory || pass->is_stray
               ? SURELY_BAD
               : PERHAPS_BAD;
}

// An access that is only perhaps bad counts if nothing else can have faulted.
static struct suspect_access search_warp(struct search *search, const struct warp *warp) {
    struct target *target = search->scene->target;
    struct lane lanes[WARP_SIZE];
    search->candidates.count = 0;
    for (size_t i = 0, count = target->operations->lanes(target, warp, lanes); i < count; i++)
        note_accesses(search, &(struct thread){*warp, lanes[i]});
    if (search->candidates.items)
        qsort(search->candidates.items, search->candidates.count, sizeof(struct candidate),
              compare_candidates);
    AUTO_FREE struct culprit *culprit = alloc_zeroed(1, sizeof(*culprit));
    struct suspect_access first = {NOT_BAD};
    struct maybe first_pointer = {0};
    uint64_t first_reach = 0;
    bool has_rival = !search->steps_left;
    ARRAY_FOR_EACH(candidate, search->candidates) {
        has_rival |= candidate->has_unknown_address;
        if (!candidate->first_bad_step && !(candidate->has_unknown_address &&
                                            has_bad_address_in_registers(&candidate->site, warp)))
            continue;
        if (search->examined++ >= MOST_EXAMINED)
            return (struct suspect_access){NOT_BAD};
        find_culprit(&candidate->site, warp, culprit);
        enum certainty certainty = certainty_of(culprit);
        if (certainty == NOT_BAD)
            continue;
        struct suspect_access found = {certainty, candidate->site.stack.positions[0],
                                       culprit->pass.remains->thread};
        if (certainty == SURELY_BAD)
            return found;
        struct maybe pointer = culprit->pass.pointer.parameter_offset;
        has_rival |= first.certainty && !(pointer.known && maybe_equal(pointer, first_pointer));
        // An access that strays far is bad whether or not its pointer is.
        uint64_t reach =
            distance_between(culprit->pass.address.value, culprit->pass.pointer.value.value);
        if (!first.certainty || reach >= first_reach + FAR_APART) {
            first = found;
            first_pointer = pointer;
            first_reach = reach;
        }
    }
    return has_rival ? (struct suspect_access){NOT_BAD} : first;
}

bool find_passed_access(struct scene *scene, struct incident *incident) {
    if (!scene_can_replay(scene))
        return false;
    struct target *target = scene->target;
    struct search search = {scene, incident, .steps_left = STEPS_FOR_ALL};
    if (incident->is_unmarked)
        target->operations->visit(target, ignore_sm, add_unmarked_warp, &search);
    for (size_t i = 0; i < incident->witness_count && !incident->is_unmarked; i++)
        ARRAY_PUSH(search.warps, incident->witnesses[i].warp);
    struct suspect_access best = {NOT_BAD};
    ARRAY_FOR_EACH(warp, search.warps) {
        if (best.certainty == SURELY_BAD || !search.steps_left)
            break;
        struct suspect_access found = search_warp(&search, warp);
        if (found.certainty > best.certainty)
            best = found;
    }
    free(search.warps.items);
    free(search.candidates.items);
    if (best.certainty == NOT_BAD)
        return false;
    if (target->footprint)
        ARRAY_PUSH(target->footprint->warps, best.thread.warp);
    incident->pc = just(position_address(best.position));
    incident->witnesses[0] = best.thread;
    incident->witness_count = 1;
    return true;
}
