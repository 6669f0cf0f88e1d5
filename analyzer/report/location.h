// The line of source that a CI page should point at.
#pragma once

#include "finding/finding.h"

// The assert, or the innermost frame with a line; one inside the checkout comes first, and its path
// is relative to that. The checkout is $GITHUB_WORKSPACE, $CI_PROJECT_DIR or the current folder.
// `file` is NULL if there is none.
struct frame finding_location(const struct finding *finding);
