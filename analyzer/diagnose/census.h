// The whole tensor that an offender belongs to.
#pragma once

#include "diagnose/inquiry.h"
#include "knowledge/assert_hints.h"

// Sets the finding's tensor and count, adds further offenders, and completes the evidence. The
// finding already has the first suspect as its first offender.
void take_census(struct scene *scene, const struct thread *thread, const struct inquiry *inquiry,
                 struct finding *finding, struct assert_evidence *evidence);
