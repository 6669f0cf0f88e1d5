#include "finding/merge.h"

#include "base/text.h"

static bool differ(struct maybe a, struct maybe b) {
    return a.known && b.known && a.value != b.value;
}

bool occurrences_may_be_one(const struct occurrence *a, const struct occurrence *b) {
    return !differ(a->rank, b->rank) && !differ(a->pid, b->pid) &&
           !differ(a->pci_bus, b->pci_bus) &&
           !(a->host && b->host && strcmp(a->host, b->host) != 0);
}

static struct maybe either(struct maybe first, struct maybe second) {
    return first.known ? first : second;
}

static void complete(struct occurrence *known, struct arena *arena,
                     const struct occurrence *other) {
    known->rank = either(known->rank, other->rank);
    known->pid = either(known->pid, other->pid);
    known->pci_bus = either(known->pci_bus, other->pci_bus);
    if (!known->host && other->host)
        known->host = arena_format(arena, "%s", other->host);
}

bool finding_note_process(struct finding *finding, struct arena *arena,
                          const struct occurrence *occurrence) {
    ARRAY_FOR_EACH(known, finding->occurrences) {
        if (!occurrences_may_be_one(known, occurrence))
            continue;
        // A rank on one line and a pid on another need not belong together.
        bool is_tied = (!known->rank.known && !known->pid.known) ||
                       (known->rank.known && occurrence->rank.known) ||
                       (known->pid.known && occurrence->pid.known);
        if (is_tied)
            complete(known, arena, occurrence);
        return false;
    }
    struct occurrence copy = *occurrence;
    copy.host = copy.host ? arena_format(arena, "%s", copy.host) : NULL;
    ARRAY_PUSH(finding->occurrences, copy);
    return true;
}

static void take_evidence(struct finding *kept, struct finding *other) {
    ARRAY_FOR_EACH(evidence, other->evidence)
        ARRAY_PUSH(kept->evidence, *evidence);
    kept->noticed_at = kept->noticed_at ?: other->noticed_at;
    finding_deinit(other);
}

void finding_absorb(struct finding *kept, struct arena *arena, struct finding *other) {
    ARRAY_FOR_EACH(occurrence, other->occurrences)
        finding_note_process(kept, arena, occurrence);
    if (kept->occurrences.count == 1 && other->occurrences.count == 1)
        complete(kept->occurrences.items, arena, other->occurrences.items);
    kept->traits |= other->traits & IS_STICKY;
    if (kept->class == other->class && !kept->details.count && !finding_is_from_dump(kept))
        ARRAY_FOR_EACH(detail, other->details)
            ARRAY_PUSH(kept->details, *detail);
    take_evidence(kept, other);
}

static int detail(const struct finding *finding) {
    const struct offender *first = finding->offenders.items;
    int facts = (first ? 1 + !!first->value + first->index.known : 0) +
                finding->offender_count.known + 8 * finding->access.address.known +
                finding->thread.known + 16 * !!finding->allocation.kind +
                32 * finding_is_from_dump(finding);
    return 4 * facts + 2 * !finding_has_hint(finding, "dump-lacks-memory") +
           (finding_is_from_dump(finding) && !finding->assumptions.count);
}

int compare_dump_findings(const struct finding *a, const struct finding *b) {
    return compare_maybes(a->occurrences.items[0].time, b->occurrences.items[0].time)
               ?: strcmp(a->evidence.items[0].path, b->evidence.items[0].path);
}

bool finding_tells_more(const struct finding *a, const struct finding *b) {
    if (detail(a) != detail(b) || !finding_is_from_dump(a))
        return detail(a) > detail(b);
    return (compare_dump_findings(a, b)
                ?: strcmp(a->occurrences.items[0].id, b->occurrences.items[0].id)) < 0;
}

void finding_merge(struct finding *kept, struct arena *arena, struct finding *other) {
    if (finding_tells_more(other, kept)) {
        struct finding lesser = *kept;
        *kept = *other;
        *other = lesser;
    }
    if (finding_is_from_dump(kept) != finding_is_from_dump(other)) {
        finding_absorb(kept, arena, other);
        return;
    }
    ARRAY_FOR_EACH(occurrence, other->occurrences)
        ARRAY_PUSH(kept->occurrences, *occurrence);
    take_evidence(kept, other);
}
