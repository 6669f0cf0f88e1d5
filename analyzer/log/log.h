// Log text to findings. docs/logs.md has the method and the limits.
#pragma once

#include "base/stream.h"
#include "finding/report.h"

// Adds what it found even if the stream then fails. `path` is printable, and outlives the report.
MUST_CHECK struct error *diagnose_log(struct stream *stream, const char *path,
                                      struct report *report);
// The same for a text.
void diagnose_text(const char *text, const char *path, struct report *report);
