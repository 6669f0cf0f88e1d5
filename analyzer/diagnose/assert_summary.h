// A failed assert in one sentence.
#pragma once

#include "diagnose/inquiry.h"
#include "knowledge/asserts.h"

// Sets the summary and the bound of a finding that has its class, text and offenders.
void summarise_assert(const struct scene *scene, const struct inquiry *inquiry,
                      struct finding *finding);
// For an assert that is about a whole tensor. Also sets the finding's method.
void summarise_total(const struct scene *scene, const struct known_assert *known,
                     const struct inquiry *inquiry, struct finding *finding);
