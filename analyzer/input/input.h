// Opening an input, and telling from its first bytes what it is.
#pragma once

#include "base/stream.h"

enum input_kind {
    INPUT_DUMP,
    INPUT_LOG,
    INPUT_OTHER // binary, and no ELF file
};

struct input_file {
    enum input_kind kind;
    struct stream *stream;
};

// An ELF file that is no GPU dump is an error that says what it is instead.
MUST_CHECK struct error *input_open(const char *path, struct input_file *input);
void input_close(struct input_file *input);
