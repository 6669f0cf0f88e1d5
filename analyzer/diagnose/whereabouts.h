// Where an address lies.
#pragma once

#include "diagnose/scene.h"
#include "finding/address_facts.h"

// A phrase such as "512 bytes into a region of 4,096 bytes".
const char *describe_address(const struct scene *scene, uint64_t address);
struct address_facts locate_address(struct scene *scene, uint64_t address);
