// Where an address lies, in words.
#pragma once

#include "diagnose/scene.h"

// A phrase such as "512 bytes into a region of 4,096 bytes".
const char *describe_address(const struct scene *scene, uint64_t address);
