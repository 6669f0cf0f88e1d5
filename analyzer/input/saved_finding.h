// The inverse of report/json.c, for one finding.
#pragma once

#include <jansson.h>

#include "finding/finding.h"

// Returns the name of a field that is missing or invalid, or NULL. The finding needs
// finding_deinit() either way. Its link to a cause is not read, because that depends on the others.
const char *read_saved_finding(json_t *saved, struct arena *arena, struct finding *finding);
