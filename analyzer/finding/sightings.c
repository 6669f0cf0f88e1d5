#include "finding/sightings.h"

#include "base/text.h"

typedef int comparison(const void *left, const void *right);

void finding_move_sightings(struct finding *finding, struct arena *arena) {
    ARRAY_FOR_EACH(occurrence, finding->occurrences) {
        occurrence->id = arena_printable(arena, occurrence->id);
        occurrence->host = arena_printable(arena, occurrence->host);
    }
    ARRAY_FOR_EACH(evidence, finding->evidence) {
        evidence->path = arena_printable(arena, evidence->path);
        evidence->text = arena_printable(arena, evidence->text);
    }
    finding->noticed_at = arena_printable(arena, finding->noticed_at);
}

static int compare_ids(const void *left, const void *right) {
    return strcmp(((const struct occurrence *)left)->id, ((const struct occurrence *)right)->id);
}

static int compare_occurrences(const void *left, const void *right) {
    const struct occurrence *a = left, *b = right;
    return compare_maybes(a->time, b->time) ?: compare_maybes(a->rank, b->rank) ?: compare_ids(a, b);
}

static int compare_evidence(const void *left, const void *right) {
    const struct evidence *a = left, *b = right;
    return a->line.known - b->line.known ?: strcmp(a->path, b->path) ?: compare_maybes(a->line, b->line);
}

static int compare_pointees(const void *left, const void *right, void *compare) {
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    return (*(comparison **)compare)(a, b) ?: (a > b) - (a < b);
}

// Keeps the first of each, in their order, and returns how many those are.
static size_t drop_repeats(void *items, size_t count, size_t size, comparison *compare) {
    char *first = items;
    AUTO_FREE char **sorted = alloc_zeroed(count, sizeof(*sorted));
    AUTO_FREE bool *is_repeat = alloc_zeroed(count, sizeof(*is_repeat));
    for (size_t i = 0; i < count; i++)
        sorted[i] = first + i * size;
    qsort_r((void *)sorted, count, sizeof(*sorted), compare_pointees, (void *)&compare);
    for (size_t i = 1; i < count; i++)
        is_repeat[(sorted[i] - first) / size] = compare(sorted[i - 1], sorted[i]) == 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!is_repeat[i])
            memmove(first + kept++ * size, first + i * size, size);
    return kept;
}

void finding_settle_sightings(struct finding *finding) {
    struct occurrence *occurrences = finding->occurrences.items;
    struct evidence *evidence = finding->evidence.items;
    finding->occurrences.count =
        drop_repeats(occurrences, finding->occurrences.count, sizeof(*occurrences), compare_ids);
    finding->evidence.count =
        drop_repeats(evidence, finding->evidence.count, sizeof(*evidence), compare_evidence);
    if (!finding_is_from_dump(finding))
        return;
    qsort(occurrences + 1, finding->occurrences.count - 1, sizeof(*occurrences),
          compare_occurrences);
    qsort(evidence + 1, finding->evidence.count - 1, sizeof(*evidence), compare_evidence);
}
