// Function names for people, and the types that a mangled name reveals.
#pragma once

#include "base/dtype.h"

// All strings are printable.
struct function_name {
    const char *full;  // demangled; the symbol itself if it is not C++
    const char *brief; // without return type, namespaces, parameters and long template arguments
    const char *stem;  // the bare identifier
    size_t parameter_count;
    const char **parameter_types;
};

struct function_name function_name_of(struct arena *arena, const char *symbol);

// For a type as the demangler or DWARF spells it. `type` may be NULL.
enum dtype dtype_of_type(const char *type);
enum dtype dtype_behind_pointer(const char *type);
// The first template argument that is no template itself, as in TensorInfo<long const, unsigned>.
enum dtype dtype_of_template_argument(const char *type);
