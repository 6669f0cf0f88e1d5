#include "finding/report.h"

#include <string.h>

#include "finding/merge.h"
#include "finding/signature.h"

void report_add(struct report *report, struct finding *finding) {
    finding->signature = finding_signature(&report->arena, finding);
    ARRAY_FOR_EACH(earlier, report->findings) {
        if (strcmp(earlier->signature, finding->signature) == 0) {
            finding_merge(earlier, &report->arena, finding);
            return;
        }
    }
    ARRAY_PUSH(report->findings, *finding);
}

void report_deinit(struct report *report) {
    ARRAY_FOR_EACH(finding, report->findings)
        finding_deinit(finding);
    free(report->findings.items);
    free(report->inputs.items);
    arena_deinit(&report->arena);
}
