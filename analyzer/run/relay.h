// Passes one of a job's output streams on, unchanged and at once.
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct relay {
    int destination;
    int source, job_end; // -1 once closed
    bool is_mid_line;
    void (*listen)(void *context, struct bytes bytes);
    void *context;
};

// The job gets a terminal if `destination` is one, and otherwise a pipe.
MUST_CHECK struct error *relay_open(struct relay *relay, int destination);
// Passes on what is there. Closes the relay at the end, or if the destination is gone.
void relay_pump(struct relay *relay);
// Safe in a signal handler.
void relay_copy_window_size(const struct relay *relay);
void relay_close(struct relay *relay);
