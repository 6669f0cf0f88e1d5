// What an address's value alone says about it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool address_is_near_null(uint64_t address);
// Wider than any GPU's addresses.
bool address_is_impossible(uint64_t address);
// "heap" or "stack", if Linux puts a process's own there and the driver puts nothing; or NULL.
const char *host_area_of(uint64_t address);
