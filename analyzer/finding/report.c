#include "finding/report.h"

#include <string.h>

#include "finding/merge.h"
#include "finding/signature.h"

struct finding *report_find(const struct report *report, const char *signature) {
    ARRAY_FOR_EACH(finding, report->findings)
        if (strcmp(finding->signature, signature) == 0)
            return finding;
    return NULL;
}

void report_add(struct report *report, struct finding *finding) {
    finding->signature = finding->signature ?: finding_signature(&report->arena, finding);
    struct finding *earlier = report_find(report, finding->signature);
    if (earlier)
        finding_merge(earlier, &report->arena, finding);
    else
        ARRAY_PUSH(report->findings, *finding);
}

void report_deinit(struct report *report) {
    ARRAY_FOR_EACH(finding, report->findings)
        finding_deinit(finding);
    free(report->findings.items);
    free(report->inputs.items);
    arena_deinit(&report->arena);
}
