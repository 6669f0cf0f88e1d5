// The finding for anything but an assert.
#pragma once

#include "diagnose/scene.h"

void explain_fault(struct scene *scene, const struct incident *incident, struct finding *finding);
