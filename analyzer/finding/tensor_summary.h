// What `cuwhy tensor` says about the data behind an argument.
#pragma once

#include "base/statistics.h"
#include "finding/finding.h"

enum {
    MOST_BINS = 16
};

// The values from the element `lowest` to the element `highest`.
struct bin {
    uint64_t lowest, highest, count;
};

struct tensor_summary {
    const char *label;
    struct tensor tensor; // its address, length and shape
    struct statistics statistics;
    uint64_t infinite_count;
    size_t bin_count;
    struct bin bins[MOST_BINS];
};
