// The result of one run: its inputs, and what was found in them.
#pragma once

#include "finding/finding.h"

enum {
    SCHEMA_VERSION = 1 // of its JSON
};

struct report_input {
    const char *path;
    const char *kind;  // NULL if it could not be told
    const char *error; // NULL if it was read
    bool is_truncated;
};

// All zeros is empty.
struct report {
    struct arena arena;
    ARRAY_OF(struct report_input) inputs;
    ARRAY_OF(struct finding) findings;
};

// NULL if there is none.
struct finding *report_find(const struct report *report, const char *signature);
// Takes the finding over. One with the same signature only gains its occurrences and evidence.
void report_add(struct report *report, struct finding *finding);
void report_deinit(struct report *report);
