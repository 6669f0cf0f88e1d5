// Why an access went wrong, and what to change.
#pragma once

#include "finding/finding.h"

enum cause {
    CAUSE_UNKNOWN,
    CAUSE_MISALIGNED,
    CAUSE_NULL_POINTER,
    CAUSE_HOST_POINTER,
    CAUSE_ABSENT_POINTER,
    CAUSE_FREED,        // a journal shows it
    CAUSE_OTHER_GPU,    // likewise
    CAUSE_WILD_POINTER, // the first offender is the pointer
    CAUSE_BAD_INDEX,    // the first offender
    CAUSE_OVERFLOW,
    CAUSE_PAST_END,     // by thread coordinates and arguments alone
    CAUSE_BEFORE_START, // likewise
    CAUSE_WRONG_SPACE,
};

extern const char KEEP_IT_ALIVE[], GUARD_THE_DEVICE[];

struct access_evidence {
    enum cause cause;
    struct maybe pointer;  // from an argument, or loaded
    const char *host_area; // that it points into, for CAUSE_HOST_POINTER
    bool is_pointer_loaded;
    bool is_shared, is_local;
};

// For a finding that has its access, thread and offenders.
void summarise_access(struct finding *finding, struct arena *arena,
                      const struct access_evidence *evidence);
void add_access_hints(struct finding *finding, struct arena *arena,
                      const struct access_evidence *evidence);
