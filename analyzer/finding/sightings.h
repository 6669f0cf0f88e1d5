// A finding's occurrences and evidence, which are all that grows with the number of inputs.
#pragma once

#include "finding/finding.h"

// Copies the strings that outlive a merge into another finding.
void finding_move_sightings(struct finding *finding, struct arena *arena);
// Drops repeats. Those of a dump's finding get an order that does not depend on that of the inputs.
void finding_settle_sightings(struct finding *finding);
