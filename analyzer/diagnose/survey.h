// Which threads have failed, grouped by how and where.
#pragma once

#include "target/target.h"

enum {
    MOST_WITNESSES = 4,
    // Each costs replays. A GPU that fails in more ways than this has one cause behind them.
    MOST_FINDINGS = 16
};

enum incident_kind {
    INCIDENT_EXCEPTION,
    INCIDENT_TRAP,
    INCIDENT_STANDING, // nothing has failed; the threads are merely there
};

struct incident {
    enum incident_kind kind;
    const struct device *device;
    const struct grid *grid; // or NULL
    uint32_t exception;
    struct maybe pc; // the error PC if there is one, or else the lanes'
    bool is_error_pc;
    // Only the SM has the exception, with no error PC. The witnesses are just warps that run there.
    bool is_unmarked;
    struct sm sm;    // the first on which it happened
    uint64_t caller; // tells apart those who stand in the same function
    uint64_t thread_count;
    size_t witness_count;                    // 0 if only the SM remembers
    struct thread witnesses[MOST_WITNESSES]; // from different warps
};

struct survey {
    struct target *target;
    const struct device *first_device;
    const struct grid *quiet_grid;       // has a warp with an error PC, and no assert in its code
    ARRAY_OF(struct incident) incidents; // failures; if there is none, where the threads stand
};

void survey_init(struct survey *survey, struct target *target);
void survey_deinit(struct survey *survey);
