// The ways to write a report. Each has a file of its own.
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "finding/report.h"

struct style {
    bool has_colour, is_verbose;
};

typedef void report_writer(FILE *file, const struct report *report, struct style style);

report_writer write_text_report, write_json_report, write_markdown_report, write_github_report,
    write_junit_report, write_sarif_report;

// A finding's part of the text report, with its effects. It ends in a newline.
struct text finding_as_text(const struct report *report, const struct finding *finding,
                            struct style style);

// NULL if there is no such format.
report_writer *report_writer_named(const char *name);
extern const char REPORT_FORMAT_NAMES[];
