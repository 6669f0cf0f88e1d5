// Making one finding of two.
#pragma once

#include "finding/finding.h"

// False only if a rank, process, host or GPU that both name differs.
bool occurrences_may_be_one(const struct occurrence *a, const struct occurrence *b);
// Adds the occurrence unless it can be one that the finding has, and returns whether it did.
bool finding_note_process(struct finding *finding, struct arena *arena,
                          const struct occurrence *occurrence);

// Which of two findings of one bug speaks for both. Among dumps, the order of inputs has no say.
bool finding_tells_more(const struct finding *a, const struct finding *b);
// Earlier dumps first.
int compare_dump_findings(const struct finding *a, const struct finding *b);

// Both take `other` over, and leave repeats to finding_settle_sightings().
// It is the same bug, seen again. The one that tells more speaks for both.
void finding_merge(struct finding *kept, struct arena *arena, struct finding *other);
// It is another account of the same failure.
void finding_absorb(struct finding *kept, struct arena *arena, struct finding *other);
