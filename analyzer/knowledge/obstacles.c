#include "knowledge/obstacles.h"

// clang-format off
static const struct {
    const char *name, *text;
} obstacles[] = {
    [OBSTACLE_NO_ERROR_PC] = {"no-error-pc", "no access that the threads have just passed can be shown to be the bad one"},
    [OBSTACLE_NOT_REACHED] = {"not-reached", "on the memory in the dump the thread does not fail, so that memory has changed since"},
    [OBSTACLE_LOST_JUMP] = {"lost-jump", "the thread made a jump or call that cuwhy cannot follow"},
    [OBSTACLE_MANY_PATHS] = {"many-paths", "too many branches depend on values that are not known"},
    [OBSTACLE_NO_SINGLE_ELEMENT] = {"no-single-element", "no one element of a tensor can be shown to have failed the check"},
    [OBSTACLE_NO_BAD_ADDRESS] = {"no-bad-address", "no address that the warp's threads compute from the dump is both bad and borne out by their registers; memory may have changed since"},
    [OBSTACLE_NOTHING_TO_CHECK] = {"nothing-to-check", "the dump has no memory to tell good addresses from bad ones"},
    [OBSTACLE_UNMODELLED] = {"unmodelled-instruction", "the value comes from an instruction whose result cuwhy does not compute"},
    [OBSTACLE_LONG_LOOP] = {"long-loop", "the value comes from a loop that is too long to replay, or whose end is not known"},
    [OBSTACLE_MEMORY_MISSING] = {"memory-missing", "the value was read from memory that is not in the dump"},
    [OBSTACLE_ARGUMENTS_MISSING] = {"arguments-missing", "the value depends on kernel arguments that are not in the dump"},
    [OBSTACLE_SHARED_MEMORY] = {"shared-memory", "the value came through shared memory, and cuwhy does not follow it back to a tensor"},
    [OBSTACLE_OTHER_THREADS] = {"other-threads", "the value came from other threads, and cuwhy replays only one"},
};
// clang-format on

const char *obstacle_name(enum obstacle obstacle) {
    return obstacles[obstacle].name;
}

const char *obstacle_text(enum obstacle obstacle) {
    return obstacles[obstacle].text;
}
