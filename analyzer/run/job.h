// Running a job to its end: its output, its signals and its time limit.
#pragma once

#include <sys/types.h>

#include "run/attempt.h"
#include "run/relay.h"

// As a shell and timeout(1) give them.
enum {
    STATUS_TIMED_OUT = 124,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNALLED = 128
};

struct job {
    char **command;
    double timeout; // in seconds, or 0
    struct attempt *attempt;
    // Standard output and error. If they lead to the same place, the first carries both.
    struct relay relays[2];
    void (*announce)(const char *message);

    pid_t pid;
    int status;
};

// Sets `status` even if the command cannot be started.
MUST_CHECK struct error *job_run(struct job *job);
