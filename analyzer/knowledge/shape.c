#include "knowledge/shape.h"

#include <inttypes.h>

// An OffsetCalculator is a count, a divider for each dimension, and then rows of byte strides.
enum {
    DIVIDER_SIZE = 12,
    NARROW_TENSOR_INFO_SIZE = 216
};

static struct bytes bytes_of(const struct known_launch *launch, size_t index) {
    return bytes_slice(launch->parameters, launch->arguments[index].offset,
                       launch->arguments[index].size);
}

static struct bytes bytes_named(const struct known_launch *launch, const char *name) {
    return bytes_of(launch, known_argument_index(launch->kernel, name));
}

static uint64_t number_in(struct bytes bytes) {
    return bytes_number(bytes, 0, MIN(bytes.size, sizeof(uint64_t)));
}

static void read_arrays(struct bytes info, size_t width, size_t capacity, struct shape *shape) {
    for (size_t i = 0; i < MIN(shape->dimensions, MOST_DIMENSIONS); i++) {
        shape->sizes[i] = bytes_number(info, 8 + i * width, width);
        shape->strides[i] = bytes_number(info, 8 + (capacity + i) * width, width);
    }
}

static void read_tensor_info(struct bytes info, struct shape *shape) {
    size_t width = info.size == NARROW_TENSOR_INFO_SIZE ? 4 : 8;
    shape->dimensions = bytes_number(info, 8 + width * 2 * MOST_DIMENSIONS, 4);
    read_arrays(info, width, MOST_DIMENSIONS, shape);
}

// The iterator's fastest dimension comes first, and it repeats the tensor where the stride is 0.
static bool read_iterator(struct bytes closure, const struct known_tensor *tensor,
                          unsigned element_size, struct shape *shape) {
    size_t count = bytes_number(closure, 0, 4);
    if (count > MOST_DIMENSIONS)
        return false;
    for (size_t i = count; i-- > 0;) {
        uint64_t stride = bytes_number(
            closure,
            4 + MOST_DIMENSIONS * DIVIDER_SIZE + 4 * (i * tensor->operands + tensor->operand), 4);
        if (stride % element_size)
            return false;
        shape->sizes[shape->dimensions] = bytes_number(closure, 4 + i * DIVIDER_SIZE, 4);
        shape->strides[shape->dimensions] = stride / element_size;
        shape->dimensions += stride != 0;
    }
    return true;
}

bool known_shape(const struct known_launch *launch, const struct known_tensor *tensor,
                 unsigned element_size, struct shape *shape) {
    const struct argument *last = &launch->arguments[launch->argument_count - 1];
    if (!element_size || !bytes_hold(launch->parameters, last->offset, last->size))
        return false;
    struct bytes own = bytes_named(launch, tensor->argument);
    uint64_t first = tensor->first ? number_in(bytes_named(launch, tensor->first)) : 0;
    uint64_t second = tensor->second ? number_in(bytes_named(launch, tensor->second)) : 0;
    *shape = (struct shape){0};
    switch (tensor->extent) {
    case EXTENT_UNKNOWN:
        return false;
    case EXTENT_ONE:
        return true;
    case EXTENT_COUNT:
        *shape = (struct shape){1, {first}, {1}};
        return true;
    case EXTENT_MATRIX:
        *shape = (struct shape){2, {first, second}, {second, 1}, true};
        return true;
    case EXTENT_STRIDED:
        *shape = (struct shape){2,
                                {first, second},
                                {number_in(bytes_of(launch, last->index - 1)),
                                 number_in(bytes_of(launch, last->index))},
                                true};
        return true;
    case EXTENT_PER_SAMPLE: // height and width are one dimension
        if (second)
            *shape = (struct shape){2, {launch->blocks.x / second, first}, {first, 1}, true};
        return second && launch->blocks.x % second == 0;
    case EXTENT_ACCESSOR:
        *shape = (struct shape){.dimensions = own.size / 16, .is_users = true};
        read_arrays(own, 8, shape->dimensions, shape);
        break;
    case EXTENT_TENSOR_INFO:
        read_tensor_info(own, shape);
        break;
    case EXTENT_ITERATOR:
        return read_iterator(own, tensor, element_size, shape);
    }
    return shape->dimensions <= MOST_DIMENSIONS;
}

struct maybe shape_dense_length(const struct shape *shape) {
    uint64_t length = 1;
    uint32_t placed = 0;
    // Each dimension has to step over exactly all those with smaller strides.
    for (size_t round = 0; round < shape->dimensions; round++) {
        size_t i = 0;
        while (i < shape->dimensions &&
               (placed >> i & 1 || (shape->sizes[i] != 1 && shape->strides[i] != length)))
            i++;
        if (i == shape->dimensions || __builtin_mul_overflow(length, shape->sizes[i], &length))
            return (struct maybe){0};
        placed |= 1U << i;
    }
    return (struct maybe){length > 0, length};
}

const char *shape_subscript(struct arena *arena, const struct shape *shape, uint64_t index) {
    AUTO_TEXT text = {0};
    for (size_t i = 0; i < shape->dimensions; i++)
        text_add(&text, "%s%" PRIu64, i ? "," : "",
                 shape->sizes[i] == 1 ? 0 : index / shape->strides[i] % shape->sizes[i]);
    return arena_format(arena, "%s", text_string(&text));
}
