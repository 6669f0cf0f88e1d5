#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static char *reserve(struct text *text, size_t length) {
    if (!text->data || text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 64;
        text->data = alloc_resized(text->data, text->capacity, 1);
    }
    char *start = text->data + text->length;
    text->length += length;
    start[length] = '\0';
    return start;
}

void text_append(struct text *text, const char *data, size_t length) {
    char *start = reserve(text, length);
    if (length)
        memcpy(start, data, length);
}

void text_add_list(struct text *text, const char *format, va_list arguments) {
    AUTO_FREE char *formatted = NULL;
    int length = vasprintf(&formatted, format, arguments);
    if (length < 0)
        out_of_memory();
    text_append(text, formatted, length);
}

void text_add(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_list(text, format, arguments);
    va_end(arguments);
}

void text_add_code_point(struct text *text, uint32_t code) {
    if (code >= 0xd800 && code <= 0xdfff)
        code = 0xfffd;
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : 3;
    uint8_t *bytes = (uint8_t *)reserve(text, length);
    for (size_t i = length - 1; i; i--, code >>= 6)
        bytes[i] = 0x80 | (code & 0x3f);
    bytes[0] = length == 1 ? code : (length == 2 ? 0xc0 : 0xe0) | code;
}

const char *text_string(const struct text *text) {
    return text->data ? text->data : "";
}

void text_deinit(struct text *text) {
    free(text->data);
    *text = (struct text){0};
}

static bool is_printable(uint32_t code) {
    bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    bool moves_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return !is_control && !is_surrogate && !moves_text && code <= 0x10ffff;
}

// The length of the printable character at `at`, or 0.
static size_t printable_length(const unsigned char *at) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    // CI runners take these for commands, anywhere in a line.
    if (*at == '#' &&
        (starts_with((const char *)at, "##[") || starts_with((const char *)at, "##vso[")))
        return 0;
    if (*at < 0x80)
        return is_printable(*at);
    size_t length = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 0;
    uint32_t code = *at & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    return code >= smallest[length] && is_printable(code) ? length : 0;
}

void text_add_printable(struct text *text, const char *string) {
    while (*string) {
        size_t length = printable_length((const unsigned char *)string);
        if (length)
            text_append(text, string, length);
        else
            text_add(text, "\\x%02x", (unsigned char)*string);
        string += MAX(length, 1);
    }
}

static char *arena_text(struct arena *arena, const struct text *text) {
    return memcpy(arena_alloc(arena, text->length + 1, 1), text_string(text), text->length);
}

char *arena_format(struct arena *arena, const char *format, ...) {
    AUTO_TEXT text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    return arena_text(arena, &text);
}

char *arena_printable(struct arena *arena, const char *string) {
    if (!string)
        return NULL;
    AUTO_TEXT text = {0};
    text_add_printable(&text, string);
    return arena_text(arena, &text);
}

struct digits grouped_digits(uint64_t number) {
    char plain[24];
    struct digits grouped = {0};
    int length = snprintf(plain, sizeof(plain), "%" PRIu64, number), used = 0;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            grouped.text[used++] = ',';
        grouped.text[used++] = plain[i];
    }
    return grouped;
}

size_t utf8_prefix(const char *string, size_t most) {
    size_t length = strnlen(string, most);
    while (length && (string[length] & 0xc0) == 0x80)
        length--;
    return length;
}

bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

const char *file_name_of(const char *path) {
    const char *name = path;
    for (; path && *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}
