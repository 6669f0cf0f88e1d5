// The ways to write a report. Each has a file of its own.
#pragma once

#include <stdio.h>

#include "finding/report.h"

struct style {
    bool has_colour, is_verbose;
};

typedef void report_writer(FILE *file, const struct report *report, struct style style);

report_writer write_text_report, write_json_report;

// NULL if there is no such format.
report_writer *report_writer_named(const char *name);
extern const char REPORT_FORMAT_NAMES[];
