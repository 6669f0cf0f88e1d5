// Log text to findings. docs/logs.md has the method and the limits.
#pragma once

#include "base/stream.h"
#include "finding/report.h"

// Adds what it found even if the stream then fails. `path` is printable, and outlives the report.
MUST_CHECK struct error *diagnose_log(struct stream *stream, const char *path,
                                      struct report *report);
// The same for a text.
void diagnose_text(const char *text, const char *path, struct report *report);

// The same for a log that arrives piece by piece. The last of these frees the scanner.
struct log_scanner *log_scanner_create(struct report *report);
void log_scanner_feed(struct log_scanner *scanner, struct bytes bytes);
void log_scanner_finish(struct log_scanner *scanner, const char *path);
