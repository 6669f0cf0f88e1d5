// The rows of the text report that come from logs.
#pragma once

#include "report/page.h"

// The details, the quoted lines, and the processes.
void write_log_rows(struct page *page, const struct finding *finding);
// The findings that merely follow from this one.
void write_effects(struct page *page, const struct report *report, const struct finding *cause);
