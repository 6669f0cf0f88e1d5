// Hints about what a dump lacks.
#pragma once

#include "diagnose/scene.h"

// `needed` has the skip flags that could hide a part of this finding.
void add_gap_hints(const struct scene *scene, unsigned needed, struct finding *finding);
