// The ring of launches, and the layouts of their parameters.
#pragma once

#include <cuda.h>

#include "recorder.h"

struct launch_event {
    CUfunction function; // NULL for a graph
    const char *name;    // or NULL
    uint32_t grid[3], block[3];
    uint64_t stream;
    int device;
    void **parameters, **extra; // as for cuLaunchKernel
};

// Finds the driver's functions that tell a kernel's parameters. Drivers before 12.4 have none.
// Returns whether the process has a driver.
bool find_driver(void);
void record_launch(const struct launch_event *event);
// After code is unloaded, its handles can come to mean other kernels.
void forget_layouts(void);
