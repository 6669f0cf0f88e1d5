// Places in the file system.
#pragma once

#include "base/text.h"

static inline const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

// NULL if it leads nowhere.
static inline const char *realpath_in(struct arena *arena, const char *path) {
    AUTO_FREE char *resolved = realpath(path, NULL);
    return resolved ? arena_format(arena, "%s", resolved) : NULL;
}
