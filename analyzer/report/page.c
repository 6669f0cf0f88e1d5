#include "report/page.h"

#include <string.h>

enum {
    MARGIN = 2,
    LABEL_WIDTH = 9,
    PAGE_WIDTH = 88
};

void page_deinit(struct page *page) {
    arena_deinit(&page->arena);
}

void page_print(struct page *page, enum ink ink, const char *format, ...) {
    static const char *const escapes[] = {[INK_STRONG] = "\033[1m",
                                          [INK_ALARM] = "\033[1;31m",
                                          [INK_FAINT] = "\033[2m",
                                          [INK_ADVICE] = "\033[36m"};
    AUTO_TEXT text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    if (page->style.has_colour && ink)
        fprintf(page->file, "%s%s\033[0m", escapes[ink], text_string(&text));
    else
        fputs(text_string(&text), page->file);
}

// The first line is already indented. A word is never broken, so that it can be searched for.
static void wrap(struct page *page, enum ink ink, int indent, const char *text) {
    for (size_t room = PAGE_WIDTH - indent;;) {
        size_t length = strnlen(text, room + 1);
        if (length > room) {
            const char *space = memrchr(text, ' ', room + 1);
            length = space ? (size_t)(space - text) : strcspn(text, " ");
        }
        while (length && text[length - 1] == ' ')
            length--;
        page_print(page, ink, "%.*s", (int)length, text);
        fputc('\n', page->file);
        text += length + strspn(text + length, " ");
        if (!*text)
            return;
        fprintf(page->file, "%*s", indent, "");
    }
}

static void start_row(struct page *page, const char *label) {
    page_print(page, *label ? INK_FAINT : INK_PLAIN, "%*s%-*s ", MARGIN, "", LABEL_WIDTH - 1,
               label);
}

void page_row(struct page *page, const char *label, const char *format, ...) {
    AUTO_TEXT text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    start_row(page, label);
    wrap(page, INK_PLAIN, MARGIN + LABEL_WIDTH, text_string(&text));
}

void page_line(struct page *page, const char *label, const char *format, ...) {
    start_row(page, label);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(page->file, format, arguments);
    va_end(arguments);
    fputc('\n', page->file);
}

void page_paragraph(struct page *page, enum ink ink, const char *text) {
    fprintf(page->file, "\n%*s", MARGIN, "");
    wrap(page, ink, MARGIN, text);
}

const char *page_dim3(struct page *page, struct dim3 value) {
    return arena_format(&page->arena, "(%u,%u,%u)", value.x, value.y, value.z);
}
