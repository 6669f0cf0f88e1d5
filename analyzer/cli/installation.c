#include "cli/installation.h"

const char *own_program(struct arena *arena) {
    AUTO_FREE char *path = realpath("/proc/self/exe", NULL);
    return path ? arena_format(arena, "%s", path) : NULL;
}

static const char *find_file(struct arena *arena, const char *const *folders, const char *name) {
    const char *program = own_program(arena);
    for (; program && *folders; folders++) {
        int prefix = **folders == '/' ? 0 : (int)(file_name_of(program) - program);
        AUTO_FREE char *path =
            realpath(arena_format(arena, "%.*s%s/%s", prefix, program, *folders, name), NULL);
        if (path)
            return arena_format(arena, "%s", path);
    }
    return NULL;
}

// As installed; in a checkout's build folders; as configured.
const char *gdb_script(struct arena *arena, const char *name) {
    static const char *const folders[] = {"../share/cuwhy",   "../gdbscripts",
                                          "../../gdbscripts", "../../../gdbscripts",
                                          PKGDATADIR,         NULL};
    return find_file(arena, folders, name);
}

// Not as configured: a library from another build need not match this program.
const char *gdb_library(struct arena *arena) {
    static const char *const folders[] = {"../lib/cuwhy", "../lib64/cuwhy", "../plugin/gdb", NULL};
    return find_file(arena, folders, "libcuwhy-gdb.so");
}
