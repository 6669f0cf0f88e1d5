#include "replay/paths.h"

#include "sass/flow.h"

// A loop with a known bound and an unknown `break` keeps its counter for this many iterations.
enum {
    MOST_GUESSED_EXITS = 32,
    MOST_GUESSED_EXITS_BLIND = 1,
    MOST_LOOPS = 1024
};

bool leads_to_goal(const struct replay *replay, struct position position) {
    const struct goal *goal = replay->goal;
    for (size_t i = 0; i < MIN(goal->frame_count, DEEPEST_CALL) && goal->leads[i]; i++)
        if (goal->frames[i].code == position.code && goal->leads[i][position.index])
            return true;
    return false;
}

static void swap(struct machine *a, struct machine *b) {
    if (a == b)
        return;
    struct machine kept = *a;
    *a = *b;
    *b = kept;
}

void paths_schedule(struct replay *replay) {
    struct machine *paths = replay->paths.items, *first = replay_path(replay);
    // Paths that are bound for the goal stay apart: each is a different explanation.
    ARRAY_FOR_EACH(path, replay->paths) {
        if (leads_to_goal(replay, machine_position(path))) {
            swap(path, replay_path(replay));
            return;
        }
        if (machine_order(path, first) < 0)
            first = path;
    }
    swap(first, replay_path(replay));
    for (size_t i = replay->paths.count - 1; i-- > 0;) {
        if (machine_order(&paths[i], replay_path(replay)) != 0)
            continue;
        machine_merge(&paths[i], replay_path(replay), &replay->world.trace, 0);
        replay->paths.count--;
        swap(&paths[i], replay_path(replay));
    }
}

static struct loop *find_loop(struct replay *replay, struct position head, bool adds) {
    ARRAY_FOR_EACH(loop, replay->loops)
        if (position_equal(loop->head, head))
            return loop;
    if (!adds || replay->loops.count == MOST_LOOPS)
        return NULL;
    ARRAY_PUSH(replay->loops, (struct loop){.head = head});
    return &replay->loops.items[replay->loops.count - 1];
}

static bool loop_holds(struct position head, struct position position) {
    const struct flow *flow = code_flow(head.code);
    return position.code == head.code && flow->ranks[position.index] >= flow->ranks[head.index] &&
           flow->ranks[position.index] <= flow->loop_ends[head.index];
}

void paths_note_guess(struct replay *replay, struct position position, struct position target) {
    uint32_t inner = code_flow(position.code)->inner_loops[position.index];
    struct position head = {position.code, inner - 1};
    if (!inner || loop_holds(head, target) || leads_to_goal(replay, target))
        return;
    struct loop *loop = find_loop(replay, head, true);
    if (loop)
        loop->guessed_exits++;
}

// Each time round, the loops inside start afresh. So do those of callees.
static void forget_inner_loops(struct replay *replay, const struct machine *path) {
    struct position head = machine_position(path);
    ARRAY_FOR_EACH(loop, replay->loops) {
        if (!loop->summary || position_equal(loop->head, head))
            continue;
        if (loop->summary->depth > path->depth || loop_holds(head, loop->head)) {
            free(loop->summary);
            loop->summary = NULL;
        }
    }
}

bool paths_repeat_loop(struct replay *replay) {
    struct machine *path = replay_path(replay);
    bool is_long = replay->world.steps > MOST_REPLAY_STEPS / 2;
    bool has_parameters = replay->world.launch.thread.warp.grid->parameter_status == READ_OK;
    forget_inner_loops(replay, path);
    struct loop *loop = find_loop(replay, machine_position(path), is_long);
    if (!loop || (!is_long && loop->guessed_exits <
                                  (has_parameters ? MOST_GUESSED_EXITS : MOST_GUESSED_EXITS_BLIND)))
        return true;

    if (!loop->summary) {
        loop->summary = alloc_resized(NULL, 1, sizeof(*loop->summary));
    } else if (machine_order(loop->summary, path) == 0) {
        bool changed = machine_merge(loop->summary, path, &replay->world.trace,
                                     1 + (loop - replay->loops.items));
        *path = *loop->summary;
        return changed;
    }
    *loop->summary = *path;
    return true;
}
