// What to change after a failed assert. A wrong hint does harm, so each needs its evidence.
#pragma once

#include "base/statistics.h"
#include "finding/finding.h"

// The first offender and what is known around it.
struct assert_evidence {
    enum dtype dtype;
    struct maybe value;                             // its bits
    struct maybe size;                              // of what it indexes
    const struct statistics *statistics;            // of its whole tensor, or NULL
    bool counts_up;                                 // it ends a run such as torch.arange() makes
    bool is_binary_cross_entropy, may_be_embedding; // going by the kernel
};

void add_assert_hints(struct finding *finding, struct arena *arena,
                      const struct assert_evidence *evidence);
