// A fault is reported late, so a lane runs on. Which registers still hold what they held at its
// last pass over the faulting instruction?
#pragma once

#include "sass/program.h"

struct intact {
    bool has_passed;        // the lane cannot be where it is without having come by the instruction
    bool slots[SLOT_COUNT]; // nothing since can have written them
    bool awaited[SLOT_COUNT]; // only the instruction itself can have, and nothing has read the
                              // result
};

// `stop` is the instruction that the lane would run next.
struct intact intact_since(struct position fault, struct position stop);
