// A thread's calls in the kernel's own module, and their source lines.
#pragma once

#include "diagnose/scene.h"
#include "replay/machine.h"

struct stack {
    size_t count;
    struct position positions[DEEPEST_CALL]; // innermost first
    bool is_in_driver; // the thread stands in other code, which positions[0] has called
};

// `pc` stands in for the lane's own, and `lane` may be NULL.
struct stack read_stack(struct scene *scene, const struct lane *lane, uint64_t pc);
// The call that returns to `position`, or that is there; otherwise nowhere.
struct position call_before(struct position position);
// Sets the finding's frames.
void describe_stack(struct scene *scene, const struct stack *stack, struct finding *finding);
