// Building strings, and making text from an input safe to print.
#pragma once

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "base/alloc.h"

// A growing string. All zeros is empty.
struct text {
    char *data;
    size_t length, capacity;
};

#define AUTO_TEXT CLEANUP(text_deinit) struct text

void text_append(struct text *text, const char *data, size_t length);
void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_add_list(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
// As UTF-8; `code` is below 0x10000, and half of a surrogate pair becomes U+FFFD.
void text_add_code_point(struct text *text, uint32_t code);
const char *text_string(const struct text *text);
void text_deinit(struct text *text);

// Appends valid UTF-8 for one line: other bytes, control characters, marks that reorder text and
// the start of a CI runner's command become \xNN.
void text_add_printable(struct text *text, const char *string);

char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
// A printable copy; NULL for NULL.
char *arena_printable(struct arena *arena, const char *string);

// A number as text, returned by value so that it can be used inside an argument list.
struct digits {
    char text[32];
};

// 1234567 as "1,234,567"
struct digits grouped_digits(uint64_t number);

// The length of the longest start of valid UTF-8 that has at most `most` bytes.
size_t utf8_prefix(const char *string, size_t most);
bool starts_with(const char *string, const char *prefix);
// What follows the last slash or backslash; NULL for NULL.
const char *file_name_of(const char *path);
