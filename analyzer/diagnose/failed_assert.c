#include "diagnose/failed_assert.h"

#include "diagnose/assert_summary.h"
#include "diagnose/census.h"
#include "diagnose/gaps.h"
#include "diagnose/give_up.h"
#include "knowledge/remedies.h"

struct stack assert_calls(struct scene *scene, const struct incident *incident,
                          const struct thread *thread) {
    struct stack stack = read_stack(scene, &thread->lane, thread->lane.pc);
    if (stack.count && !stack.is_in_driver)
        stack.positions[0] =
            just_executed(stack.positions[0], incident->kind == INCIDENT_TRAP ? OP_TRAP : OP_CALL);
    if (stack.count &&
        (!stack.positions[0].code || (stack.is_in_driver && incident->kind == INCIDENT_TRAP)))
        stack.count = 0;
    return stack;
}

// What one of the asserting threads reveals.
struct testimony {
    const struct thread *thread;
    struct stack calls;
    struct assert_text text;
    struct inquiry inquiry;
};

static int worth(const struct testimony *testimony) {
    const struct suspects *suspects = &testimony->inquiry.suspects;
    if (suspects->subject == SUBJECT_PARAMETERS || suspects->subject == SUBJECT_THREAD)
        return 4;
    return suspects->count ? 1 + 2 * suspects->items[0].element.has_value +
                                 suspects->items[0].element.index.known
                           : 0;
}

static struct testimony best_testimony(struct scene *scene, const struct incident *incident) {
    struct testimony best = {0};
    for (size_t i = 0; i < incident->witness_count && worth(&best) < 3; i++) {
        struct testimony testimony = {&incident->witnesses[i],
                                      assert_calls(scene, incident, &incident->witnesses[i])};
        bool is_trap = incident->kind == INCIDENT_TRAP;
        if (!is_trap)
            testimony.text = assert_text_at(scene, &testimony.calls);
        if (testimony.calls.count && scene_can_replay(scene))
            testimony.inquiry = inquire(scene, testimony.thread, &testimony.calls,
                                        is_trap ? NULL : &testimony.text);
        if (!i || worth(&testimony) > worth(&best))
            best = testimony;
    }
    return best;
}

static void explain_method(const struct scene *scene, const struct inquiry *inquiry,
                           struct finding *finding) {
    const struct suspect *suspect = &inquiry->suspects.items[0];
    const struct element *element = &suspect->element;
    const char *evidence = "no saved register holds this value";
    if (!element->has_value) {
        evidence = "neither memory nor a register holds the value";
        finding_assume(finding, "The element's value is lost; it is blamed because nothing else "
                                "can have failed the check.");
    } else if (element->is_from_registers) {
        evidence = inquiry->is_memory_stale
                       ? "the value is from a saved register, and memory has changed since"
                       : "the value is from a saved register";
        if (element->basis == BASIS_INFERRED && !element->is_half_known)
            finding_assume(finding,
                           "The value is worked back from registers that were computed from it.");
        if (inquiry->doubts_registers)
            finding_assume(
                finding,
                "The driver's assert routine has not changed the registers that a call preserves.");
    } else if (element->basis == BASIS_REPLAYED) {
        evidence = "the saved registers hold this value";
    } else {
        if (inquiry->ignores_registers)
            evidence = "the saved registers are those of the driver's assert routine";
        finding_assume(finding, "Memory has not changed since the thread read it.");
    }
    if (suspect->is_unproven)
        finding_assume(finding, "The limit is not in the dump; this element is blamed because the "
                                "check looks at no other.");
    finding->method = arena_format(scene->arena, "replayed %s instructions; %s",
                                   grouped_digits(inquiry->steps).text, evidence);
}

static void add_offenders(struct scene *scene, const struct testimony *testimony,
                          struct finding *finding, struct assert_evidence *evidence) {
    const struct inquiry *inquiry = &testimony->inquiry;
    for (size_t i = 0; i < inquiry->suspects.count; i++) {
        const struct suspect *suspect = &inquiry->suspects.items[i];
        struct offender offender = element_offender(scene, &suspect->element, finding);
        if (suspect->is_unproven || !suspect->element.has_value ||
            (suspect->element.is_from_registers && inquiry->doubts_registers))
            offender.basis = BASIS_INFERRED;
        ARRAY_PUSH(finding->offenders, offender);
    }
    const struct suspect *first = &inquiry->suspects.items[0];
    evidence->dtype = first->element.dtype;
    evidence->value = (struct maybe){first->element.has_value, first->element.patch.value};
    if (first->limits.is_exact && first->limits.has_bound && !dtype_is_float(evidence->dtype))
        evidence->size = just(dtype_at_rank(evidence->dtype, first->limits.rule.highest) + 1);
    explain_method(scene, inquiry, finding);
    take_census(scene, testimony->thread, inquiry, finding, evidence);
}

static enum subject subject_of(const struct suspects *suspects) {
    const struct suspect *first = &suspects->items[0];
    if (!suspects->count)
        return suspects->subject;
    if (dtype_is_float(first->element.dtype))
        return SUBJECT_FLOAT;
    bool has_no_limit = first->element.has_value && !first->is_unproven &&
                        !first->limits.is_exact && !first->limits.has_bound;
    return first->element.dtype == DTYPE_BOOL || (has_no_limit && suspects->relates_elements)
               ? SUBJECT_RELATION
               : suspects->subject;
}

static void blame_elements(struct scene *scene, const struct testimony *testimony,
                           struct finding *finding) {
    const char *python = finding->kernel.python;
    struct assert_evidence evidence = {
        .is_binary_cross_entropy = python && strstr(python, "binary_cross_entropy"),
        .may_be_embedding = !scene->known || !python || strstr(python, "Embedding")};
    if (testimony->inquiry.suspects.count)
        add_offenders(scene, testimony, finding, &evidence);
    if (worth(testimony) < 4 && testimony->calls.count && scene_can_replay(scene))
        explain_unsolved_assert(scene, testimony->thread, &testimony->calls, finding);
    summarise_assert(scene, &testimony->inquiry, finding);
    add_assert_hints(finding, scene->arena, &evidence);
}

void explain_assert(struct scene *scene, const struct incident *incident, struct finding *finding) {
    struct testimony testimony = best_testimony(scene, incident);
    const struct suspects *suspects = &testimony.inquiry.suspects;
    if (testimony.thread)
        finding->thread = (__typeof__(finding->thread)){true, testimony.thread->warp.block,
                                                        testimony.thread->lane.thread};
    describe_stack(scene, &testimony.calls, finding);
    finding->assertion =
        (__typeof__(finding->assertion)){testimony.text.condition, testimony.text.file,
                                         testimony.text.function, .line = testimony.text.line};
    enum subject subject = subject_of(suspects);
    finding->class = incident->kind == INCIDENT_TRAP
                         ? CLASS_TRAP
                         : assert_class(scene->known, testimony.text.condition, subject);
    const struct known_assert *known =
        finding->kernel.python ? known_assert_for(testimony.text.condition, testimony.text.file)
                               : NULL;
    bool has_own_advice =
        known && (known->is_about_whole || known->verdict.class == CLASS_ASSERT_OTHER);
    if (has_own_advice)
        finding->class = known->verdict.class;
    // The message says more than the kernel's name, which is the same for every such check.
    if (known && known->python && scene->known && !scene->known->condition)
        finding->kernel.python = known->python;

    if (known && known->is_about_whole)
        summarise_total(scene, known, &testimony.inquiry, finding);
    else
        blame_elements(scene, &testimony, finding);
    if (has_own_advice)
        add_remedies(finding, known->verdict.remedies);
    if (finding->class == CLASS_TRAP)
        finding_add_hint(
            finding, scene->arena, "trap",
            "The kernel stopped itself, which the host reports as an unspecified launch failure. "
            "Look in the job's output for a message that it printed first.");
    bool is_shared = suspects->count && suspects->items[0].element.patch.space == SPACE_SHARED &&
                     !suspects->items[0].element.has_value &&
                     !suspects->items[0].element.is_received;
    add_gap_hints(scene,
                  (subject == SUBJECT_PARAMETERS ? 0 : SKIP_GLOBAL_MEMORY) | SKIP_CONSTBANK_MEMORY |
                      (is_shared ? SKIP_SHARED_MEMORY : 0),
                  finding);
}
