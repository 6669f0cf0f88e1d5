// A line of a source file, if that is on this machine.
#pragma once

#include "base/text.h"
#include "base/values.h"

// Printable and without its indentation; or NULL. `path` may be NULL.
const char *source_line(struct arena *arena, const char *path, struct maybe line);
