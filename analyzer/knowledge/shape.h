// The sizes and strides of a known kernel's tensors, out of its parameters.
#pragma once

#include "base/bytes.h"
#include "knowledge/kernels.h"

enum {
    MOST_DIMENSIONS = 25
};

struct shape {
    size_t dimensions;
    uint64_t sizes[MOST_DIMENSIONS], strides[MOST_DIMENSIONS]; // in elements, outermost first
    bool is_users; // not merged or reordered by the framework
};

struct known_launch {
    const struct known_kernel *kernel;
    const struct argument *arguments;
    size_t argument_count;
    struct bytes parameters;
    struct dim3 blocks;
};

bool known_shape(const struct known_launch *launch, const struct known_tensor *tensor,
                 unsigned element_size, struct shape *shape);
// The number of elements, if they fill the memory from the tensor's pointer on without a gap.
struct maybe shape_dense_length(const struct shape *shape);
// "2,17,5" for an element of a dense shape.
const char *shape_subscript(struct arena *arena, const struct shape *shape, uint64_t index);
