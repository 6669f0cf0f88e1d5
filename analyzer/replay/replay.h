// Runs one thread from its kernel's entry towards a goal. Where a branch depends on something
// unknown, both ways are followed, and merged again where they meet.
#pragma once

#include "replay/step.h"

// Where the thread was found: an instruction, then the calls that led to it, innermost first.
struct goal {
    const struct position *frames;
    size_t frame_count;
    uint64_t assert_routine;         // calls to it end a path; 0 if it is not known
    const bool *leads[DEEPEST_CALL]; // for each frame, from where every path comes to it; or NULL
    bool counts_skipped;             // a path is at the goal even if its guard is false
};

enum event {
    EVENT_GOAL,   // a path is about to execute the goal
    EVENT_ASSERT, // a path is about to fail an assert that is not the goal
    EVENT_PAUSED, // the step limit is reached
    EVENT_DONE,   // no path is left
};

struct loop {
    struct position head;
    uint32_t guessed_exits;
    struct machine *summary; // stands for every iteration so far; or NULL
};

struct replay {
    struct world world;
    const struct goal *goal;
    ARRAY_OF(struct machine) paths; // the last one runs
    ARRAY_OF(struct loop) loops;
    bool is_reported;  // the running path stands at an event that has been returned
    bool is_announced; // likewise, at a goal that counts if skipped and whose guard is not yet
                       // tested
    // Where a path could not be followed, so that there may be more ways to the goal; or NULL.
    const struct instruction *lost_at;
};

// `frames` must outlive the goal.
struct goal goal_at(const struct position *frames, size_t frame_count);

void replay_init(struct replay *replay, const struct launch *launch, const struct goal *goal);
void replay_deinit(struct replay *replay);

// Runs until an event, or until `world.steps` reaches `step_limit`. Running on after EVENT_GOAL or
// EVENT_ASSERT executes that instruction, unless replay_end_path() is called first.
enum event replay_run(struct replay *replay, uint32_t step_limit);
// Loops are summarised after half of these steps, so a replay nearly always ends within them.
enum {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    MOST_REPLAY_STEPS = 8 << 10
#else
    MOST_REPLAY_STEPS = 2 << 20
#endif
};

static inline struct machine *replay_path(const struct replay *replay) {
    return &replay->paths.items[replay->paths.count - 1];
}

void replay_end_path(struct replay *replay);

// A replay's state at one moment, to run from again and again.
struct checkpoint {
    struct replay saved;
    struct trace_mark mark;
};

void checkpoint_init(struct checkpoint *checkpoint, const struct replay *replay);
void checkpoint_deinit(struct checkpoint *checkpoint);
void replay_rewind(struct replay *replay, const struct checkpoint *checkpoint);
