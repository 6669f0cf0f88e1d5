// What an error means, apart from any job.
#pragma once

#include "finding/finding.h"

struct explanation {
    const char *title; // "CUDA error 710"
    const char *name, *driver_name, *message, *meaning;
    const char *history; // its other number, in words
    struct maybe number, old_number;
    bool is_failure, is_sticky;
    enum finding_class class;
    ARRAY_OF(struct hint) hints;
};

// All zeros is empty.
struct explanations {
    struct arena arena;
    ARRAY_OF(struct explanation) list;
};

static inline void explanations_deinit(struct explanations *explanations) {
    ARRAY_FOR_EACH(explanation, explanations->list)
        free(explanation->hints.items);
    free(explanations->list.items);
    arena_deinit(&explanations->arena);
}
