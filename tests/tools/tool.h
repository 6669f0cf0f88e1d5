// Shared by the small programs through which tests reach the analyzer's parts.
#pragma once

#include <stdio.h>

#include "base/mapping.h"

static inline void exit_on(struct error *error) {
    if (!error)
        return;
    fprintf(stderr, "%s\n", error->message);
    error_destroy(error);
    exit(2);
}

static inline struct bytes map_or_exit(const char *path) {
    struct stream *stream;
    struct bytes bytes;
    exit_on(stream_open(path, &stream));
    exit_on(mapping_create(stream, LARGEST_DUMP, &bytes));
    stream_close(stream);
    return bytes;
}
