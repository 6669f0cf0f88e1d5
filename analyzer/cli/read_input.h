// Diagnosing one input, of whatever kind.
#pragma once

#include "cli/journals.h"

// Both add the input, with its error if it has one, and its findings.
void read_input(const struct listed_input *listed, const journal_index *journals,
                struct report *report);
// Standard input as a log, which is also copied to standard output.
void read_teed_input(struct report *report);
