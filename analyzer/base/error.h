// A function that can fail returns an error, or NULL on success. Its results come last.
#pragma once

#include "base/alloc.h"

struct error {
    char message[512];
};

#define MUST_CHECK __attribute__((warn_unused_result))

struct error *error_create(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
// "WHAT: the text of errno"
struct error *error_from_errno(const char *what) __attribute__((returns_nonnull));
void error_destroy(struct error *error);

// Returns from the calling function if `call` fails.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        struct error *failure = (call);                                                            \
        if (failure)                                                                               \
            return failure;                                                                        \
    } while (0)
