// A dump does not say which process wrote it, but the usual names for dumps do.
#pragma once

#include "finding/finding.h"

// The host, the pid and the rank, as far as the file's name has them.
struct occurrence occurrence_from_name(struct arena *arena, const char *path);
// Only to tell a ruined dump from a file that never was one.
bool is_named_as_dump(const char *path);
