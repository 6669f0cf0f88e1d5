#include "report/formats.h"

#include <string.h>

const char REPORT_FORMAT_NAMES[] = "text, json";

report_writer *report_writer_named(const char *name) {
    static const struct {
        const char *name;
        report_writer *write;
    } formats[] = {{"text", write_text_report}, {"json", write_json_report}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(name, formats[i].name) == 0)
            return formats[i].write;
    return NULL;
}
