#pragma once

#include "base/bytes.h"

// Where in an ELF file mutations go.
enum aim {
    AIM_ANYWHERE,
    AIM_AT_SECTIONS,
    AIM_AT_CODE, // of a dump's cubin; also its registers and parameters
    AIM_AT_LINES
};

struct fuzz_target {
    const char *name;
    void (*run)(struct bytes input);
    enum aim aim;
};

const struct fuzz_target *chosen_target(void);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
