// Asking the debugger. With Python it answers at once. Without, its script runs a batch of commands
// between two runs of the analysis, which goes on with what it has until nothing is left to ask.
#pragma once

#include "base/bytes.h"
#include "base/text.h"

// Returns a command's output, valid until the next call, or NULL if it failed.
typedef const char *executor(const char *command);

struct debugger {
    int pid;
    const char *folder; // private; holds the answers
    executor *execute;  // NULL without Python
    struct arena arena;
    ARRAY_OF(struct answer) answers;
    struct text batch; // the commands that are still to be run
    bool must_wait;    // the last question had no answer yet
};

void debugger_init(struct debugger *debugger, int pid, const char *folder, executor *execute);
void debugger_deinit(struct debugger *debugger);

// A command's output; "" if it failed or is still to be run. For one that cannot fail:
const char *debugger_ask_plainly(struct debugger *debugger, const char *command);
// For any other. It needs a stack, and afterwards the focus and the frame are as before.
const char *debugger_ask(struct debugger *debugger, const char *format, ...) PRINTF_LIKE(2);
// Empty likewise. `segment` is one of cuda-gdb's, such as "global".
struct bytes debugger_read(struct debugger *debugger, const char *segment, uint64_t address,
                           uint64_t size);

static inline bool debugger_has_batch(const struct debugger *debugger) {
    return debugger->batch.length;
}
