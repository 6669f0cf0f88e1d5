// A progress bar on standard error. It shows only on a terminal, and only once work has lasted.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct progress {
    size_t total;
    double due; // the next drawing
    bool is_drawn;
};

struct progress progress_start(size_t total);
void progress_show(struct progress *progress, size_t done);
// Call it before printing anything else.
void progress_clear(struct progress *progress);
