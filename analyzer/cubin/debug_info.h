// Parameter names and types from the DWARF of -G builds.
#pragma once

#include "cubin/cubin.h"

// A parameter, or a member inside one.
struct debug_variable {
    uint32_t argument;
    uint32_t offset; // in the argument
    bool is_member;
    const char *name; // "batch.tokens"; printable
    const char *type; // spelled as by the demangler; NULL if unknown
};

struct debug_variables {
    size_t count;
    struct debug_variable *items;
};

// Empty if the cubin has no usable DWARF.
struct debug_variables cubin_debug_parameters(struct arena *arena, const struct cubin *cubin,
                                              const char *kernel);
