#include "diagnose/diagnose.h"

#include <inttypes.h>

#include "diagnose/failed_assert.h"
#include "diagnose/fault.h"
#include "finding/signature.h"
#include "knowledge/exceptions.h"

// Each costs replays. A GPU that fails in more ways than this has one cause behind them.
enum {
    MOST_FINDINGS = 16
};

// The same failure of the same process gets the same id, whatever has become of the file.
static struct occurrence occurrence_of(const struct scene *scene, const struct incident *incident,
                                       const struct provenance *provenance) {
    struct occurrence occurrence = provenance->occurrence;
    occurrence.time = (struct maybe){scene->target->time > 0, scene->target->time};
    occurrence.pci_bus = just(scene->device->pci_bus);
    occurrence.device = just(scene->device->index);
    const uint64_t facts[] = {occurrence.pid.value, occurrence.time.value, occurrence.pci_bus.value,
                              occurrence.device.value,
                              scene->grid ? scene->grid->entry : incident->pc.value};
    uint64_t hash = hash_bytes(hash_string(HASH_START, occurrence.host), facts, sizeof(facts));
    if (scene->grid)
        hash = hash_bytes(hash, scene->grid->parameters.data, scene->grid->parameters.size);
    occurrence.id = arena_format(scene->arena, "%016" PRIx64, hash);
    return occurrence;
}

static uint64_t assert_identity(struct scene *scene, const struct incident *incident) {
    struct stack calls = assert_calls(scene, &incident->witnesses[0]);
    struct assert_text text = assert_text_at(scene, &calls);
    return hash_string(hash_string(HASH_START, text.condition), text.file);
}

static bool is_assert(const struct incident *incident) {
    return incident->exception == EXCEPTION_ASSERT;
}

// Takes in the later incidents that are the same failure: an unrolled assert has many calls.
static void fold(struct scene *scene, struct incident *incident, const struct incident *end,
                 bool *is_folded) {
    if (!is_assert(incident) || !incident->witness_count)
        return;
    uint64_t identity = assert_identity(scene, incident);
    for (const struct incident *other = incident + 1; other < end; other++) {
        if (!is_assert(other) || !other->witness_count || !scene_fits(scene, other) ||
            assert_identity(scene, other) != identity)
            continue;
        is_folded[other - incident] = true;
        incident->thread_count += other->thread_count;
        if (incident->witness_count < MOST_WITNESSES)
            incident->witnesses[incident->witness_count++] = other->witnesses[0];
    }
}

static void report_incident(struct scene *scene, const struct incident *incident,
                            const struct provenance *provenance, struct report *report) {
    const struct exception *exception = exception_with_code(incident->exception);
    struct finding finding = {
        .exception = exception ? exception->name
                     : incident->exception
                         ? arena_format(scene->arena, "exception %u", incident->exception)
                         : NULL,
        .error_pc = {incident->is_error_pc, incident->pc.value},
        .thread_count = {incident->thread_count > 0, incident->thread_count},
    };
    scene_describe(scene, &finding);
    if (is_assert(incident))
        explain_assert(scene, incident, &finding);
    else
        explain_fault(scene, incident, &finding);
    ARRAY_PUSH(finding.evidence, (struct evidence){provenance->path});
    ARRAY_PUSH(finding.occurrences, occurrence_of(scene, incident, provenance));
    report_add(report, &finding);
}

static struct error *check_not_lost(const struct survey *survey) {
    bool has_failed_thread = false;
    ARRAY_FOR_EACH(incident, survey->incidents)
        has_failed_thread |= incident->kind != INCIDENT_STANDING &&
                             (incident->witness_count || incident->is_error_pc);
    if (survey->target->lost_bytes && !has_failed_thread)
        return error_create(
            "the dump is cut: at least %s bytes are lost, and no failed thread is in the rest",
            grouped_digits(survey->target->lost_bytes).text);
    return survey->first_device ? NULL : error_create("the dump is damaged: its GPU has no SM");
}

struct error *diagnose(struct target *target, const struct provenance *provenance,
                       struct report *report) {
    CLEANUP(survey_deinit) struct survey survey;
    survey_init(&survey, target);
    TRY(check_not_lost(&survey));
    if (!survey.incidents.count)
        ARRAY_PUSH(survey.incidents,
                   (struct incident){.kind = INCIDENT_STANDING, .device = survey.first_device});
    AUTO_FREE bool *is_folded = alloc_zeroed(survey.incidents.count, sizeof(bool));
    for (size_t i = 0, reported = 0; i < survey.incidents.count && reported < MOST_FINDINGS; i++) {
        if (is_folded[i])
            continue;
        struct scene scene;
        scene_init(&scene, target, &report->arena, &survey.incidents.items[i]);
        fold(&scene, &survey.incidents.items[i], survey.incidents.items + survey.incidents.count,
             is_folded + i);
        report_incident(&scene, &survey.incidents.items[i], provenance, report);
        scene_deinit(&scene);
        reported++;
    }
    return NULL;
}
