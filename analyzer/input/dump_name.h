// A dump does not say which process wrote it, but the driver's names for dumps do.
#pragma once

#include "finding/finding.h"

// The host and the pid, if the file has one of those names.
struct occurrence occurrence_from_name(struct arena *arena, const char *path);
