#include "diagnose/survey.h"

#include "knowledge/exceptions.h"
#include "target/digest.h"

enum {
    MOST_INCIDENTS = 4096
};

static bool is_same(const struct incident *a, const struct incident *b) {
    return a->kind == b->kind && a->device == b->device && a->grid == b->grid &&
           a->exception == b->exception && maybe_equal(a->pc, b->pc) && a->caller == b->caller;
}

static void record(struct survey *survey, struct incident incident, const struct thread *witness) {
    struct incident *found = NULL;
    ARRAY_FOR_EACH(earlier, survey->incidents)
        if (is_same(earlier, &incident))
            found = earlier;
    if (found) {
        found->thread_count += incident.thread_count;
    } else if (survey->incidents.count < MOST_INCIDENTS) {
        ARRAY_PUSH(survey->incidents, incident);
        found = &survey->incidents.items[survey->incidents.count - 1];
    }
    if (found && witness && found->witness_count < MOST_WITNESSES)
        found->witnesses[found->witness_count++] = *witness;
}

static bool is_active(const struct warp *warp, const struct lane *lane) {
    return !warp->active_lanes || warp->active_lanes >> lane->number & 1;
}

// Records the chosen lanes, those with the same PC and exception together.
static void record_lanes(struct survey *survey, struct incident incident, const struct warp *warp,
                         const struct lane *lanes, uint32_t chosen) {
    while (chosen) {
        struct thread first = {*warp, lanes[__builtin_ctz(chosen)]};
        struct incident group = incident;
        for (uint32_t rest = chosen; rest; rest &= rest - 1) {
            const struct lane *lane = &lanes[__builtin_ctz(rest)];
            if (lane->exception != first.lane.exception ||
                (!incident.is_error_pc && lane->pc != first.lane.pc))
                continue;
            chosen &= ~(rest & -rest);
            group.thread_count++;
        }
        if (first.lane.exception)
            group.exception = first.lane.exception;
        if (!incident.is_error_pc) {
            group.pc = just(first.lane.pc);
            survey->target->operations->backtrace(survey->target, &first.lane, &group.caller, 1);
        }
        record(survey, group, &first);
    }
}

static void find_failures(void *context, const struct warp *warp) {
    struct survey *survey = context;
    // Most of a full GPU's warps are bystanders, and reading their lanes would double the time.
    if (survey->has_error_pc && !warp->has_error_pc && !warp->is_broken && !warp->sm.exception)
        return;
    struct lane lanes[WARP_SIZE];
    size_t count = survey->target->operations->lanes(survey->target, warp, lanes);
    uint32_t asserting = 0, marked = 0, active = 0;
    for (size_t i = 0; i < count; i++) {
        asserting |= (uint32_t)(lanes[i].exception == EXCEPTION_ASSERT) << i;
        marked |= (uint32_t)(lanes[i].exception != EXCEPTION_NONE) << i;
        active |= (uint32_t)is_active(warp, &lanes[i]) << i;
    }
    struct incident incident = {.device = warp->sm.device, .grid = warp->grid};
    record_lanes(survey, incident, warp, lanes, asserting);
    if (marked & ~asserting || (!marked && warp->has_error_pc)) {
        incident.exception = warp->sm.exception;
        incident.is_error_pc = warp->has_error_pc;
        incident.pc = (struct maybe){warp->has_error_pc, warp->error_pc};
        record_lanes(survey, incident, warp, lanes, marked ? marked & ~asserting : active);
    } else if (!marked && warp->is_broken) {
        incident.kind = INCIDENT_TRAP;
        record_lanes(survey, incident, warp, lanes, active);
    }
}

static void find_error_pc(void *context, const struct warp *warp) {
    ((struct survey *)context)->has_error_pc |= warp->has_error_pc;
}

static void find_standing(void *context, const struct warp *warp) {
    struct survey *survey = context;
    struct lane lanes[WARP_SIZE];
    size_t count = survey->target->operations->lanes(survey->target, warp, lanes);
    record_lanes(
        survey,
        (struct incident){.kind = INCIDENT_STANDING, .device = warp->sm.device, .grid = warp->grid},
        warp, lanes, low_bits(count));
}

static void note_sm(void *context, const struct sm *sm) {
    struct survey *survey = context;
    if (!survey->first_device)
        survey->first_device = sm->device;
    if (sm->exception)
        record(survey,
               (struct incident){.device = sm->device,
                                 .exception = sm->exception,
                                 .pc = {sm->has_error_pc, sm->error_pc},
                                 .is_error_pc = sm->has_error_pc},
               NULL);
}

// An SM's record repeats what its warps say, and other warps are halted when one fails.
static bool is_echo(const struct survey *survey, const struct incident *incident) {
    ARRAY_FOR_EACH(other, survey->incidents) {
        if (other->kind != INCIDENT_EXCEPTION || other->device != incident->device)
            continue;
        bool is_same_failure = other->exception == incident->exception &&
                               (!incident->is_error_pc || !other->is_error_pc ||
                                other->pc.value == incident->pc.value);
        if (incident->kind == INCIDENT_TRAP ||
            (!incident->witness_count && other->witness_count && is_same_failure))
            return true;
    }
    return false;
}

void survey_init(struct survey *survey, struct target *target) {
    struct survey all = {.target = target};
    target->operations->visit(target, ignore_sm, find_error_pc, &all);
    target->operations->visit(target, note_sm, find_failures, &all);
    *survey = (struct survey){.target = target, .first_device = all.first_device};
    ARRAY_FOR_EACH(incident, all.incidents)
        if (!is_echo(&all, incident))
            ARRAY_PUSH(survey->incidents, *incident);
    survey_deinit(&all);
    if (!survey->incidents.count)
        target->operations->visit(target, ignore_sm, find_standing, survey);
    const struct digest *digest = target->digest;
    for (size_t i = 0; digest && digest->thread_counts.count == survey->incidents.count &&
                       i < survey->incidents.count;
         i++)
        survey->incidents.items[i].thread_count = digest->thread_counts.items[i];
}

void survey_deinit(struct survey *survey) {
    free(survey->incidents.items);
}
