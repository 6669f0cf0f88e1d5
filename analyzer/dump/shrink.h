// Writing a dump that holds only what a diagnosis has needed.
#pragma once

#include <stdio.h>

#include "target/digest.h"

typedef bool image_test(struct bytes image, uint64_t address);

// `target` is a dump. Completes the footprint's digest. `has_code_at` tells which modules to keep.
void write_shrunk_dump(struct target *target, struct footprint *footprint, image_test *has_code_at,
                       FILE *file);
