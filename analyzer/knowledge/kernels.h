// What is known about the kernels of frameworks. It only adds names and sizes to what a replay
// finds.
#pragma once

#include "base/dtype.h"
#include "finding/finding.h"

// Where a tensor's extent is kept. `first` and `second` name arguments.
enum extent {
    EXTENT_UNKNOWN,
    EXTENT_ONE,
    EXTENT_COUNT,       // `first` elements
    EXTENT_MATRIX,      // `first` rows of `second`
    EXTENT_STRIDED,     // the same, with strides in the last two arguments
    EXTENT_PER_SAMPLE,  // `first` elements for every `second` blocks
    EXTENT_ACCESSOR,    // its own argument is a PackedTensorAccessor64
    EXTENT_TENSOR_INFO, // its own argument is a TensorInfo
    EXTENT_ITERATOR,    // operand `operand` of the OffsetCalculator<`operands`> that its argument
                        // starts with
};

// A tensor that the kernel checks.
struct known_tensor {
    const char *argument;
    enum extent extent;
    const char *first, *second;
    // For a pointer inside a struct:
    const char *name;
    uint16_t offset;
    uint8_t count; // of an array of pointers
    enum dtype dtype;
    uint8_t operand, operands;
};

struct known_kernel {
    const char *stem;
    const char *marker; // a part of the demangled name, or NULL
    enum finding_class class;
    const char *condition; // a part of the assert that the class is about; NULL if it checks a flag
    const char *bound;     // what users call the limit
    // "*name" is a pointer, "name" a number, "name:40" a struct of 40 bytes (or "name:216|416"),
    // and "name:" any struct. The name "_" is none.
    const char *arguments;
    struct known_tensor tensors[2];
};

// What a kernel is matched by.
struct kernel_layout {
    const char *stem, *demangled;
    size_t count;
    const struct argument *arguments; // with offsets, sizes and types
};

// NULL unless both the name and the layout match.
const struct known_kernel *known_kernel_for(const struct kernel_layout *layout);
const char *known_argument_name(struct arena *arena, const struct known_kernel *kernel,
                                size_t index);
// -1 if there is none.
int known_argument_index(const struct known_kernel *kernel, const char *name);
// The tensor whose pointer lies at `offset` of an argument, or NULL.
const struct known_tensor *known_tensor_at(const struct known_kernel *kernel, int argument,
                                           uint32_t offset);

// Ends with an entry that has no stem.
extern const struct known_kernel pytorch_kernels[];
