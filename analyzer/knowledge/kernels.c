#include "knowledge/kernels.h"

#include <string.h>

// One word of known_kernel.arguments.
struct description {
    const char *name;
    size_t length;
    const char *sizes; // after the colon; NULL unless it is a struct
    bool is_pointer;
};

static bool next_description(const char **rest, struct description *description) {
    const char *word = *rest + strspn(*rest, " ");
    *rest = word + strcspn(word, " ");
    *description = (struct description){.name = word + (*word == '*'), .is_pointer = *word == '*'};
    description->length = strcspn(description->name, ": ");
    if (description->name[description->length] == ':')
        description->sizes = description->name + description->length + 1;
    return *word;
}

static bool has_size(const char *sizes, uint32_t size) {
    if (*sizes == ' ' || !*sizes)
        return true;
    for (char *end;; sizes = end + 1) {
        if (strtoul(sizes, &end, 10) == size)
            return true;
        if (*end != '|')
            return false;
    }
}

static bool fits(const struct description *description, const struct argument *argument) {
    bool is_pointer = argument->type && *argument->type &&
                      strchr("*&", argument->type[strlen(argument->type) - 1]);
    if (description->is_pointer != is_pointer)
        return false;
    return description->sizes ? has_size(description->sizes, argument->size)
                              : argument->size <= sizeof(uint64_t);
}

static bool matches(const struct known_kernel *kernel, const struct kernel_layout *layout) {
    if (strcmp(kernel->stem, layout->stem) != 0 ||
        (kernel->marker && !strstr(layout->demangled, kernel->marker)))
        return false;
    size_t count = 0;
    struct description description;
    for (const char *rest = kernel->arguments; next_description(&rest, &description); count++)
        if (count == layout->count || !fits(&description, &layout->arguments[count]))
            return false;
    return count == layout->count;
}

const struct known_kernel *known_kernel_for(const struct kernel_layout *layout) {
    for (const struct known_kernel *kernel = pytorch_kernels; kernel->stem; kernel++)
        if (matches(kernel, layout))
            return kernel;
    return NULL;
}

const char *known_argument_name(struct arena *arena, const struct known_kernel *kernel,
                                size_t index) {
    struct description description;
    for (const char *rest = kernel->arguments; next_description(&rest, &description); index--)
        if (!index)
            return description.length == 1 && *description.name == '_'
                       ? NULL
                       : arena_format(arena, "%.*s", (int)description.length, description.name);
    return NULL;
}

int known_argument_index(const struct known_kernel *kernel, const char *name) {
    int index = 0;
    struct description description;
    for (const char *rest = kernel->arguments; next_description(&rest, &description); index++)
        if (strlen(name) == description.length && starts_with(description.name, name))
            return index;
    return -1;
}

const struct known_tensor *known_tensor_at(const struct known_kernel *kernel, int argument,
                                           uint32_t offset) {
    for (size_t i = 0; kernel && i < COUNT_OF(kernel->tensors) && kernel->tensors[i].argument;
         i++) {
        const struct known_tensor *tensor = &kernel->tensors[i];
        if (known_argument_index(kernel, tensor->argument) == argument && offset % 8 == 0 &&
            offset - tensor->offset < 8U * MAX(tensor->count, 1))
            return tensor;
    }
    return NULL;
}
