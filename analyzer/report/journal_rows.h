// The text report's rows for what a journal has told.
#pragma once

#include "report/page.h"

void write_allocation(struct page *page, const char *label, const struct allocation *allocation);
void write_journal_rows(struct page *page, const struct finding *finding);
