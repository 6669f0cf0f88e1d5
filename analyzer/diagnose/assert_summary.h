// A failed assert in one sentence.
#pragma once

#include "diagnose/inquiry.h"

// Sets the summary and the bound of a finding that has its class, text and offenders.
void summarise_assert(const struct scene *scene, const struct inquiry *inquiry,
                      struct finding *finding);
