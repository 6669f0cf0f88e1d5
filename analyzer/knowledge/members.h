// The pointers in structs that PyTorch passes to its kernels. Its binaries have no debug
// information.
#pragma once

#include "base/dtype.h"
#include "finding/finding.h"

struct known_member {
    const char *name; // NULL if no pointer is known to lie there
    enum dtype pointee;
};

// A TensorInfo or a PackedTensorAccessor. It starts with its pointer, and its first plain template
// argument is the type of the elements. `type` may be NULL.
bool is_tensor_struct_type(const char *type);

// `kernel` is demangled, and `offset` counts from the argument's start.
struct known_member known_member_at(struct arena *arena, const char *kernel,
                                    const struct argument *argument, uint32_t offset);
