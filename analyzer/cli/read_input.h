// Diagnosing one input, of whatever kind.
#pragma once

#include "finding/report.h"

// Adds the input and its findings to the report. Complains and returns false if it cannot be read.
// A teed input is standard input, and a log.
bool read_input(const char *path, bool is_teed, struct report *report);
