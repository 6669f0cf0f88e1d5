// The target interface over a debugger: the warp in focus, and only the memory that is asked for.
#pragma once

#include "base/error.h"
#include "debugger.h"
#include "listings.h"

// `is_dump` says that the debugger itself reads a dump, which may lack kinds of memory. While the
// debugger has a batch, the result is incomplete.
MUST_CHECK struct error *live_target_open(struct debugger *debugger, const struct focus *focus,
                                          bool is_dump, struct target **target);
