// The exceptions of cudadebugger.h.
#pragma once

#include "finding/finding.h"

enum exception_code {
    EXCEPTION_NONE = 0,
    EXCEPTION_OUT_OF_RANGE_ADDRESS = 5,
    EXCEPTION_MISALIGNED_ADDRESS = 6,
    EXCEPTION_INVALID_ADDRESS_SPACE = 7,
    EXCEPTION_LANE_MISALIGNED_ADDRESS = 11,
    EXCEPTION_ASSERT = 12,
};

static inline bool exception_is_misalignment(uint32_t code) {
    return code == EXCEPTION_MISALIGNED_ADDRESS || code == EXCEPTION_LANE_MISALIGNED_ADDRESS;
}

// Whether an access to global memory, or else one to shared or local memory, can raise it.
static inline bool exception_fits_space(uint32_t code, bool is_global) {
    return code == EXCEPTION_OUT_OF_RANGE_ADDRESS ? !is_global
                                                  : is_global || exception_is_misalignment(code) ||
                                                        code == EXCEPTION_INVALID_ADDRESS_SPACE;
}

struct exception {
    const char *name; // as cuda-gdb prints it
    enum finding_class class;
    const char *what;   // follows "a thread"
    const char *advice; // or NULL
};

// The code of the exception whose name starts `text`, or 0.
uint32_t exception_named(const char *text);
// NULL for a code that no known driver reports.
const struct exception *exception_with_code(uint32_t code);
