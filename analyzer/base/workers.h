// Runs tasks in child processes, several at a time, so that one that dies takes no other with it.
#pragma once

#include <stdio.h>

#include "base/bytes.h"
#include "base/error.h"

struct work {
    size_t count, jobs;
    void *context;
    // In the child.
    void (*perform)(void *context, size_t task, FILE *result);
    // In the parent, in the order of the tasks. It takes over `error`, which is NULL on success.
    void (*collect)(void *context, size_t task, struct bytes result, struct error *error);
};

void run_in_workers(const struct work *work);
// The processors that this process may use.
size_t processor_count(void);
