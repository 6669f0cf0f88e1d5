// What to do about a failure that is known only by its message.
#pragma once

#include "finding/finding.h"

// The text of the hint with this id, or NULL.
const char *remedy_text(const char *id);
// `ids` are separated by spaces, and may be NULL.
void add_remedies(struct finding *finding, const char *ids);
