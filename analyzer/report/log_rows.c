#include "report/log_rows.h"

#include <inttypes.h>

enum {
    MOST_BRIEF_LINES = 4,
    MOST_BRIEF_RANKS = 12
};

static void write_line(struct page *page, const char *label, const struct evidence *evidence,
                       const char *heading) {
    bool is_elsewhere = strcmp(evidence->path, heading) != 0;
    page_line(page, label, "%s%s%" PRIu64 ": %s", is_elsewhere ? evidence->path : "line",
              is_elsewhere ? ":" : " ", evidence->line.value, evidence->text);
}

static void write_lines(struct page *page, const struct finding *finding) {
    size_t count = 0;
    ARRAY_FOR_EACH(evidence, finding->evidence)
        if (evidence->text && (count++ < MOST_BRIEF_LINES || page->style.is_verbose))
            write_line(page, count == 1 ? "log" : "", evidence, finding->evidence.items[0].path);
    if (count > MOST_BRIEF_LINES && !page->style.is_verbose)
        page_row(page, "", "and %zu more; --verbose shows them", count - MOST_BRIEF_LINES);
}

static void write_processes(struct page *page, const struct finding *finding) {
    const struct occurrence *first = finding->occurrences.items;
    AUTO_TEXT text = {0};
    if (first->rank.known)
        text_add(&text, "rank %" PRIu64, first->rank.value);
    if (first->pid.known && !finding_is_from_dump(finding))
        text_add(&text, "%spid %" PRIu64, text.length ? ", " : "", first->pid.value);
    if (first->host && text.length)
        text_add(&text, " on %s", first->host);
    size_t others = 0;
    ARRAY_FOR_EACH(other, finding->occurrences)
        if (other != first && other->rank.known && text.length &&
            (others++ < MOST_BRIEF_RANKS || page->style.is_verbose))
            text_add(&text, "%s %" PRIu64, others == 1 ? "; then rank" : ",", other->rank.value);
    if (others > MOST_BRIEF_RANKS && !page->style.is_verbose)
        text_add(&text, " ...");
    if (text.length)
        page_row(page, finding->occurrences.count > 1 ? "first" : "process", "%s", text.data);
}

void write_log_rows(struct page *page, const struct finding *finding) {
    ARRAY_FOR_EACH(detail, finding->details)
        page_row(page, detail->name, "%s", detail->text);
    write_lines(page, finding);
    write_processes(page, finding);
}

void write_effects(struct page *page, const struct report *report, const struct finding *cause) {
    size_t count = 0;
    ARRAY_FOR_EACH(effect, report->findings) {
        if (!effect->caused_by || strcmp(effect->caused_by, cause->signature) != 0)
            continue;
        if (!count++)
            page_row(page, "effects", "these very likely only follow from it:");
        write_line(page, "", effect->evidence.items, cause->evidence.items[0].path);
    }
}
