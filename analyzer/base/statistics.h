// Summaries of an array of elements, taken piece by piece.
#pragma once

#include "base/bytes.h"
#include "base/dtype.h"

enum {
    MOST_EXCEPTIONS = 4,
    MOST_LISTED_OUTLIERS = 8
};

// The elements that a check lets pass, as ranks (see dtype_rank()).
struct rule {
    uint64_t lowest, highest;
    size_t exception_count;
    uint64_t exceptions[MOST_EXCEPTIONS]; // pass although outside, such as an ignored label
};

struct statistics {
    enum dtype dtype;
    struct rule rule;
    uint64_t count, nan_count, exception_count, zero_count;
    uint64_t lowest,
        highest; // ranks, without NaNs and exceptions; lowest > highest if there are none
    uint64_t outlier_count, outliers[MOST_LISTED_OUTLIERS]; // the first indices that break the rule
    uint64_t lowest_outlier, highest_outlier;               // ranks
};

// The rule that only NaN breaks.
struct rule rule_for_any(enum dtype dtype);
bool rule_allows(const struct rule *rule, uint64_t rank);

void statistics_init(struct statistics *statistics, enum dtype dtype, struct rule rule);
// Takes in the next elements.
void statistics_add(struct statistics *statistics, struct bytes elements);
void statistics_add_in_parallel(struct statistics *statistics, struct bytes elements);
