// What a command in the debugger is about: the dump that it has open, or its live process.
#pragma once

#include "cli/open_dump.h"
#include "debugger.h"

struct subject {
    const char *name;
    struct open_dump dump;
    bool has_focus;
    uint64_t focused_device;
};

// With `reads_through_debugger`, a dump is treated as a live process is. Needs subject_close() even
// after an error, which counts only if the debugger has no batch.
MUST_CHECK struct error *subject_open(struct debugger *debugger, bool reads_through_debugger,
                                      struct subject *subject);
void subject_close(struct subject *subject);
// Whether the debugger has a dump open, or has stopped on a GPU exception.
bool debugger_shows_failure(struct debugger *debugger);
