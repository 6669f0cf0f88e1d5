#include "diagnose/culprit.h"

enum {
    STEPS_FOR_A_WARP = 4 * MOST_REPLAY_STEPS,
    FEWEST_PEERS = 8,
    MOST_OUTLIERS = 2,
    OUTLIER_FACTOR = 1024
};

#define LARGER_THAN_ANY_ALLOCATION (UINT64_C(1) << 42)

struct lineup {
    size_t count;
    struct pass passes[WARP_SIZE];
};

// Lanes that their registers give away come first, so that a long replay is spent on them.
static void examine_lanes(const struct access_site *site, const struct remains *remains,
                          struct lineup *lineup) {
    uint64_t steps_left = STEPS_FOR_A_WARP;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < lineup->count; i++) {
            if (remains_look_guilty(site, &remains[i]) == (round == 0))
                lineup->passes[i] = find_pass(site, &remains[i], &steps_left);
        }
    }
}

static bool is_active(const struct pass *pass) {
    const struct thread *thread = &pass->remains->thread;
    return thread->warp.active_lanes >> thread->lane.number & 1;
}

static uint64_t reach_of(const struct pass *pass) {
    return distance_between(pass->address.value, pass->pointer.value.value);
}

// Where memory ends is not known exactly, but the highest address is past the end if any is.
static bool is_more_suspect(const struct pass *a, const struct pass *b) {
    // A lane's replay can show a bad pass that the lane itself has yet to make.
    if (MIN(a->suspicion, b->suspicion) >= SUSPICION_STRONG && a->fits_run_on != b->fits_run_on)
        return a->fits_run_on;
    if (a->suspicion != b->suspicion)
        return a->suspicion > b->suspicion;
    if (a->address.known != b->address.known)
        return a->address.known;
    if (is_active(a) != is_active(b))
        return is_active(a);
    if (a->suspicion == SUSPICION_WEAK)
        return reach_of(a) > reach_of(b);
    bool prefers_highest = a->suspicion < SUSPICION_WEAK ||
                           (a->space == SPACE_SHARED && a->suspicion < SUSPICION_CERTAIN);
    return prefers_highest ? a->address.value > b->address.value : a->step && a->step < b->step;
}

static int compare_addresses(const void *left, const void *right) {
    uint64_t a = ((const struct pass *)left)->address.value,
             b = ((const struct pass *)right)->address.value;
    return (a > b) - (a < b);
}

static const struct pass *find_outlier(const struct lineup *sorted) {
    if (sorted->count < FEWEST_PEERS + MOST_OUTLIERS)
        return NULL;
    const struct pass *first = &sorted->passes[0], *last = &sorted->passes[sorted->count - 1];
    uint64_t low = first[MOST_OUTLIERS].address.value, high = last[-MOST_OUTLIERS].address.value;
    uint64_t below = low - first->address.value, above = last->address.value - high;
    bool stands_out =
        MAX(below, above) >= FAR_APART && MAX(below, above) / OUTLIER_FACTOR >= high - low;
    return !stands_out ? NULL : below > above ? first : last;
}

// The passes that are this suspect, by address. False if the address of one is not known.
static bool sort_passes(const struct lineup *lineup, enum suspicion suspicion,
                        struct lineup *sorted) {
    for (const struct pass *pass = lineup->passes; pass < lineup->passes + lineup->count; pass++) {
        if (pass->suspicion != suspicion)
            continue;
        if (!pass->address.known)
            return false;
        sorted->passes[sorted->count++] = *pass;
    }
    qsort(sorted->passes, sorted->count, sizeof(struct pass), compare_addresses);
    return true;
}

// The pointer is not in the dump, and may be valid. A lane that strays has faulted in any case.
static void prefer_stray(const struct lineup *lineup, struct culprit *culprit) {
    struct lineup weak = {0};
    const struct pass *stray =
        sort_passes(lineup, SUSPICION_WEAK, &weak) ? find_outlier(&weak) : NULL;
    if (reach_of(&culprit->pass) >= LARGER_THAN_ANY_ALLOCATION)
        stray = &culprit->pass;
    if (!stray) {
        // The lane whose index has changed since is likelier to be the guilty one.
        for (size_t i = 0; i < lineup->count; i++)
            culprit->is_found &= !lineup->passes[i].is_stale || lineup->passes[i].address.known;
        return;
    }
    culprit->pass = *stray;
    culprit->pass.is_stray = true;
    culprit->assumption =
        "The memory behind the pointer is not in the dump; this address is blamed "
        "because it lies so far from that pointer.";
}

// The dump has no memory to compare with, but some lane has faulted. If the lanes can have passed
// the instruction again, their last addresses may all be good.
static void choose_by_elimination(const struct access_site *site, const struct lineup *lineup,
                                  struct culprit *culprit) {
    struct lineup untold = {0};
    if (!sort_passes(lineup, SUSPICION_UNTOLD, &untold))
        return;
    const struct pass *highest = &untold.passes[untold.count - 1], *chosen = highest;
    if (!site->may_repeat && untold.passes[0].address.value == highest->address.value) {
        culprit->assumption =
            "The dump has no memory to check against, but all lanes used this address.";
    } else if (!site->may_repeat && highest->space == SPACE_SHARED) {
        culprit->assumption = "The dump has no shared memory; this is the warp's highest address "
                              "at this instruction.";
    } else {
        chosen = find_outlier(&untold);
        culprit->assumption = "The dump has no memory to check against; this address is blamed "
                              "because it lies far from those of the warp's other lanes.";
    }
    culprit->is_found = chosen;
    culprit->lane_count = 0;
    if (chosen)
        culprit->pass = *chosen;
}

static const char *doubt_about(const struct lineup *lineup, const struct pass *chosen) {
    if (chosen->suspicion == SUSPICION_LIKELY)
        return "The dump has no memory to check against; this address is blamed for the way it was "
               "made.";
    if (chosen->suspicion == SUSPICION_WEAK)
        return "The memory behind the pointer is not in the dump; this is the warp's farthest "
               "address from it.";
    for (const struct pass *other = lineup->passes;
         other < lineup->passes + lineup->count && chosen->suspicion == SUSPICION_STRONG; other++)
        if (other->suspicion >= SUSPICION_WEAK &&
            !maybe_equal(other->pointer.parameter_offset, chosen->pointer.parameter_offset))
            return "Other lanes reach addresses that are not in the dump through another pointer. "
                   "Pinned or peer memory would look like that, and so would a second bug.";
    return NULL;
}

void find_culprit(const struct access_site *site, const struct warp *warp,
                  struct culprit *culprit) {
    AUTO_FREE struct lineup *lineup = alloc_zeroed(1, sizeof(*lineup));
    memset(culprit, 0, sizeof(*culprit));
    lineup->count = read_remains(site, warp, culprit->remains);
    if (!lineup->count)
        return;
    examine_lanes(site, culprit->remains, lineup);
    const struct pass *best = &lineup->passes[0];
    for (size_t i = 0; i < lineup->count; i++)
        if (is_more_suspect(&lineup->passes[i], best))
            best = &lineup->passes[i];
    culprit->pass = *best;
    culprit->is_found = best->suspicion > SUSPICION_UNTOLD;
    culprit->assumption = doubt_about(lineup, best);
    for (size_t i = 0; i < lineup->count; i++)
        culprit->lane_count += lineup->passes[i].suspicion == best->suspicion &&
                               lineup->passes[i].fits_run_on == best->fits_run_on &&
                               best->suspicion > SUSPICION_WEAK;
    if (best->suspicion == SUSPICION_UNTOLD)
        choose_by_elimination(site, lineup, culprit);
    if (best->suspicion == SUSPICION_WEAK)
        prefer_stray(lineup, culprit);
    for (size_t i = 0; i < lineup->count && !culprit->is_found; i++)
        if (lineup->passes[i].step && !maybe_equal(lineup->passes[i].pointer.parameter_offset,
                                                   best->pointer.parameter_offset))
            culprit->pass.pointer = (struct pointer){0};
}
