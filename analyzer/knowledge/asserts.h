// The asserts that people meet most, by their text.
#pragma once

#include "knowledge/verdict.h"

struct known_assert {
    const char *condition; // a part of it
    const char *python;    // for a log, which names no kernel; or NULL
    struct verdict verdict;
    const char *file;    // where the condition alone could be anyone's; otherwise NULL
    bool is_about_whole; // it checks a total, so no one element is to blame
    // If that total is compared with an argument: the words before the one, and before the other.
    const char *before_total, *before_limit;
};

// NULL if it is not in the table. `file` may be NULL.
const struct known_assert *known_assert_for(const char *condition, const char *file);
// For an assert that is not in the table, going by its words.
const struct verdict *verdict_by_wording(const char *condition);
