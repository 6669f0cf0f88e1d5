// Identifiers that stay the same from run to run.
#pragma once

#include "finding/finding.h"

// FNV-1a. Signatures are stored by users, so the function must not change.
#define HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);
// NULL counts as empty.
uint64_t hash_string(uint64_t hash, const char *string);

// Equal for the same bug across runs, ranks and rebuilds.
const char *finding_signature(struct arena *arena, const struct finding *finding);
