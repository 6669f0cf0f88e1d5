#include "report/formats.h"

#include <string.h>

const char REPORT_FORMAT_NAMES[] = "text, json, markdown, github, junit, sarif";

report_writer *report_writer_named(const char *name) {
    static const struct {
        const char *name;
        report_writer *write;
    } formats[] = {{"text", write_text_report},         {"json", write_json_report},
                   {"markdown", write_markdown_report}, {"github", write_github_report},
                   {"junit", write_junit_report},       {"sarif", write_sarif_report}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(name, formats[i].name) == 0)
            return formats[i].write;
    return NULL;
}
