#include "finding/report.h"

#include <string.h>

#include "finding/signature.h"

static bool has_occurrence(const struct finding *finding, const char *id) {
    ARRAY_FOR_EACH(occurrence, finding->occurrences)
        if (strcmp(occurrence->id, id) == 0)
            return true;
    return false;
}

static bool has_evidence(const struct finding *finding, struct evidence wanted) {
    ARRAY_FOR_EACH(evidence, finding->evidence)
        if (strcmp(evidence->path, wanted.path) == 0 && maybe_equal(evidence->line, wanted.line))
            return true;
    return false;
}

static int detail(const struct finding *finding) {
    const struct offender *first = finding->offenders.items;
    return (first ? 1 + !!first->value + first->index.known : 0) + finding->offender_count.known +
           8 * finding->access.address.known + finding->thread.known;
}

// The one that tells more speaks for both.
static void merge(struct finding *kept, struct finding *other) {
    if (detail(other) > detail(kept)) {
        struct finding lesser = *kept;
        *kept = *other;
        *other = lesser;
    }
    ARRAY_FOR_EACH(occurrence, other->occurrences)
        if (!has_occurrence(kept, occurrence->id))
            ARRAY_PUSH(kept->occurrences, *occurrence);
    ARRAY_FOR_EACH(evidence, other->evidence)
        if (!has_evidence(kept, *evidence))
            ARRAY_PUSH(kept->evidence, *evidence);
    finding_deinit(other);
}

void report_add(struct report *report, struct finding *finding) {
    finding->signature = finding_signature(&report->arena, finding);
    ARRAY_FOR_EACH(earlier, report->findings) {
        if (strcmp(earlier->signature, finding->signature) == 0) {
            merge(earlier, finding);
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
