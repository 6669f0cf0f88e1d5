#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct error *error_create(const char *format, ...) {
    struct error *error = alloc_zeroed(1, sizeof(*error));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof(error->message), format, arguments);
    va_end(arguments);
    return error;
}

struct error *error_from_errno(const char *what) {
    return error_create("%s: %s", what, strerror(errno));
}

void error_destroy(struct error *error) {
    free(error);
}
