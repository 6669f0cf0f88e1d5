// From a stopped GPU to findings.
#pragma once

#include "base/error.h"
#include "finding/report.h"
#include "target/target.h"

// Where a target came from.
struct provenance {
    const char *path;
    struct occurrence occurrence; // its host, rank and pid, as far as they are known
};

MUST_CHECK struct error *diagnose(struct target *target, const struct provenance *provenance,
                                  struct report *report);
