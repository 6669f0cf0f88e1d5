// From a line that holds a known phrase to what it reports.
#pragma once

#include "finding/finding.h"
#include "log/matcher.h"
#include "log/window.h"

// Every phrase that can start a report.
struct phrases {
    struct matcher *matcher;
    ARRAY_OF(struct phrase) list;
};

void phrases_init(struct phrases *phrases);
void phrases_deinit(struct phrases *phrases);

// Reads the window's own line. On true, the finding has one occurrence and one piece of evidence,
// which still lack their id and path.
bool read_line(const struct phrases *phrases, const struct window *window, struct arena *arena,
               struct finding *finding);
