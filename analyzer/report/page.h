// Text for a terminal: labelled rows and wrapped paragraphs.
#pragma once

#include "base/text.h"
#include "report/formats.h"

enum ink {
    INK_PLAIN,
    INK_STRONG,
    INK_ALARM,
    INK_FAINT,
    INK_ADVICE
};

struct page {
    FILE *file;
    struct style style;
    struct arena arena; // for scraps of text
};

void page_deinit(struct page *page);
void page_print(struct page *page, enum ink ink, const char *format, ...) PRINTF_LIKE(3);
// One row under a label, which may be "".
void page_row(struct page *page, const char *label, const char *format, ...) PRINTF_LIKE(3);
// The same, never wrapped.
void page_line(struct page *page, const char *label, const char *format, ...) PRINTF_LIKE(3);
void page_paragraph(struct page *page, enum ink ink, const char *text);
// "(1,0,0)"
const char *page_dim3(struct page *page, struct dim3 value);
