#include "diagnose/diagnose.h"

#include <inttypes.h>

#include "diagnose/failed_assert.h"
#include "diagnose/fault.h"
#include "diagnose/hang.h"
#include "diagnose/recorded.h"
#include "finding/signature.h"
#include "knowledge/exceptions.h"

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
    if (occurrence.rank.known && !occurrence.pid.known)
        hash = hash_bytes(hash, &occurrence.rank.value, sizeof(occurrence.rank.value));
    if (scene->grid)
        hash = hash_bytes(hash, scene->dumped_grid->parameters.data,
                          scene->dumped_grid->parameters.size);
    occurrence.id = arena_format(scene->arena, "%016" PRIx64, hash);
    return occurrence;
}

static uint64_t assert_identity(struct scene *scene, const struct incident *incident) {
    struct stack calls = assert_calls(scene, incident, &incident->witnesses[0]);
    struct assert_text text = assert_text_at(scene, &calls);
    return hash_string(hash_string(HASH_START, text.condition), text.file);
}

static bool is_assert(const struct incident *incident) {
    return incident->exception == EXCEPTION_ASSERT;
}

// An SM records one exception. Where that is another warp's assert, a warp that has only an error
// PC has failed in a way that is not recorded.
static bool has_borrowed_assert(struct scene *scene, const struct incident *incident) {
    if (!is_assert(incident) || !incident->is_error_pc || !scene->cubin)
        return false;
    struct position position = program_position(&scene->program, incident->pc.value);
    return position.code && !just_executed(position, OP_CALL).code &&
           instruction_find(instruction_at(position), OPERAND_ADDRESS);
}

typedef ARRAY_OF(const struct incident *) incident_list;

// An unrolled assert has many calls. The threads of a hanging kernel stand in many places, and so
// do those that have run on after a fault.
static bool is_same_failure(struct scene *scene, const struct incident *first,
                            const struct incident *other) {
    if (first->kind == INCIDENT_STANDING)
        return other->grid == first->grid && other->device == first->device;
    if (first->kind == INCIDENT_EXCEPTION && !is_assert(first) && !first->is_error_pc)
        return other->kind == first->kind && other->exception == first->exception &&
               !other->is_error_pc && scene_fits(scene, other);
    return is_assert(first) && is_assert(other) && first->witness_count && other->witness_count &&
           scene_fits(scene, other) && !has_borrowed_assert(scene, other) &&
           assert_identity(scene, other) == assert_identity(scene, first);
}

static struct incident folded(const incident_list *group) {
    struct incident whole = *group->items[0];
    for (size_t i = 1; i < group->count; i++) {
        whole.thread_count += group->items[i]->thread_count;
        if (whole.witness_count < MOST_WITNESSES)
            whole.witnesses[whole.witness_count++] = group->items[i]->witnesses[0];
    }
    return whole;
}

// As a collective does when another rank has died.
static bool waits_for_others(const struct finding *finding) {
    return finding_has_hint(finding, "polling") ||
           (finding->kernel.name && strcasestr(finding->kernel.name, "nccl"));
}

static void add_driver_details(struct arena *arena, const struct sm *sm, struct finding *finding) {
    if (sm->exception_text && *sm->exception_text)
        finding_add_detail(finding, arena, "driver", sm->exception_text);
    if (sm->has_target_block)
        finding_add_detail(finding, arena, "target",
                           arena_format(arena, "the shared memory of block (%u,%u,%u)",
                                        sm->target_block.x, sm->target_block.y,
                                        sm->target_block.z));
}

static void report_group(struct scene *scene, const incident_list *group,
                         const struct provenance *provenance, struct report *report) {
    struct incident incident = folded(group);
    const struct exception *exception = exception_with_code(incident.exception);
    struct finding finding = {
        .exception = exception ? exception->name
                     : incident.exception
                         ? arena_format(scene->arena, "exception %u", incident.exception)
                         : NULL,
        .error_pc = {incident.is_error_pc, incident.pc.value},
        .thread_count = {incident.thread_count > 0, incident.thread_count},
    };
    scene_describe(scene, &finding);
    if (incident.kind == INCIDENT_STANDING)
        explain_hang(scene, group->items, group->count, &finding);
    else if (is_assert(&incident))
        explain_assert(scene, &incident, &finding);
    else
        explain_fault(scene, &incident, &finding);
    if (incident.exception && incident.exception == incident.sm.exception)
        add_driver_details(scene->arena, &incident.sm, &finding);
    bool has_failed = incident.kind != INCIDENT_STANDING;
    finding.weight = has_failed ? WEIGHT_DUMP : WEIGHT_WARNING;
    finding.traits = has_failed                   ? IS_STICKY
                     : waits_for_others(&finding) ? MAY_FOLLOW | CROSSES_PROCESSES
                                                  : 0;
    ARRAY_PUSH(finding.evidence, (struct evidence){provenance->path});
    ARRAY_PUSH(finding.occurrences, occurrence_of(scene, &incident, provenance));
    assume_provenance(provenance, &finding);
    if (provenance->journal)
        add_recorded_facts(scene->arena, &scene->recall, &finding);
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

void assume_provenance(const struct provenance *provenance, struct finding *finding) {
    if (provenance->is_journal_unproven)
        finding_assume(finding, "The journal is of the dump's process: it has this kernel, but "
                                "the dump's name has no pid.");
}

enum journal_fit fit_of_journal(struct target *target, const struct journal *journal) {
    if (target->time && target->time < journal->header.start_time)
        return JOURNAL_IS_FOREIGN;
    CLEANUP(survey_deinit) struct survey survey;
    survey_init(&survey, target);
    if (!survey.incidents.count)
        return JOURNAL_IS_SILENT;
    CLEANUP(arena_deinit) struct arena arena = {0};
    CLEANUP(scene_deinit) struct scene scene;
    scene_init(&scene, target, journal, &arena, survey.incidents.items);
    const struct journal_launch *launch = scene.recall.last;
    if (!launch)
        return scene.grid && scene.kernel.symbol && recall_is_foreign(&scene.recall)
                   ? JOURNAL_IS_FOREIGN
                   : JOURNAL_IS_SILENT;
    return launch->flags & LAUNCH_HAS_PARAMETERS && scene.dumped_grid->parameter_status == READ_OK
               ? JOURNAL_HAS_LAUNCH
               : JOURNAL_HAS_KERNEL;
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
        scene_init(&scene, target, provenance->journal, &report->arena, &survey.incidents.items[i]);
        if (has_borrowed_assert(&scene, &survey.incidents.items[i]))
            survey.incidents.items[i].exception = EXCEPTION_NONE;
        incident_list group = {0};
        for (size_t j = i; j < survey.incidents.count; j++) {
            if (j > i && (is_folded[j] || !is_same_failure(&scene, &survey.incidents.items[i],
                                                           &survey.incidents.items[j])))
                continue;
            is_folded[j] = true;
            ARRAY_PUSH(group, &survey.incidents.items[j]);
        }
        report_group(&scene, &group, provenance, report);
        free((void *)group.items);
        scene_deinit(&scene);
        reported++;
    }
    return NULL;
}
