// All the processes that descend from this one.
#pragma once

#include <stddef.h>

// Makes orphans stay among them.
void adopt_orphans(void);
// Returns how many are alive. Signal 0 only counts them.
size_t signal_descendants(int signal);
