// The text report's rows for where a failure happened.
#pragma once

#include "report/page.h"

void write_process_rows(struct page *page, const struct finding *finding);
