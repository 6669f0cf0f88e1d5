// Why a replay can fall short of an answer.
#pragma once

// Of those that can lie behind one value, from OBSTACLE_UNMODELLED on, the last is reported: a
// fuller dump would not remove it.
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_NO_ERROR_PC,
    OBSTACLE_NOT_REACHED,
    OBSTACLE_LOST_JUMP,
    OBSTACLE_MANY_PATHS,
    OBSTACLE_NO_SINGLE_ELEMENT,
    OBSTACLE_NO_BAD_ADDRESS,
    OBSTACLE_NOTHING_TO_CHECK,
    OBSTACLE_UNMODELLED,
    OBSTACLE_LONG_LOOP,
    OBSTACLE_MEMORY_MISSING,
    OBSTACLE_ARGUMENTS_MISSING,
    OBSTACLE_SHARED_MEMORY,
    OBSTACLE_OTHER_THREADS,
};

// As in the JSON report.
const char *obstacle_name(enum obstacle obstacle);
const char *obstacle_text(enum obstacle obstacle);
