#include "diagnose/inquiry.h"

#include "sass/call_site.h"

enum {
    STACK_POINTER = 1,
    MOST_NAMED_OPERANDS = 4,
    RECENT_VALUES = 4096
};

#define NO_SHARED (1U << SPACE_SHARED)
#define NO_MEMORY (NO_SHARED | 1U << SPACE_GLOBAL)

struct case_file {
    struct scene *scene;
    struct launch launch;
    struct goal goal;
    struct assert_text *text;
};

// Keeps of `kept` only what `other` says too.
static void intersect(struct suspects *kept, const struct suspects *other) {
    struct suspect *ours = &kept->items[0];
    const struct element *theirs = &other->items[0].element;
    kept->count = kept->count && other->count && elements_share_tensor(&ours->element, theirs);
    if (!kept->count)
        return;
    bool is_same_address = ours->element.patch.has_address == theirs->patch.has_address &&
                           ours->element.patch.address == theirs->patch.address;
    if (!is_same_address || !maybe_equal(ours->element.index, theirs->index))
        suspect_forget_place(ours);
    ours->element.has_value &=
        theirs->has_value && ours->element.patch.value == theirs->patch.value;
    if (other->items[0].limits.has_range &&
        memcmp(&ours->limits.rule, &other->items[0].limits.rule, sizeof(struct rule)) != 0)
        ours->limits = (struct limits){0};
}

static bool is_read_from_memory(const struct suspects *suspects) {
    const struct suspect *first = &suspects->items[0];
    return suspects->count && first->element.has_value && !first->element.is_from_registers &&
           !first->is_unproven;
}

// Names the parameters that a decision rests on, with their values.
static const char *describe_operands(const struct scene *scene, const struct trace *trace,
                                     value_id decision) {
    AUTO_TEXT text = {0};
    size_t count = 0;
    value_list slice = trace_slice(trace, decision, ~ROLE_BIT(ROLE_CONDITION));
    ARRAY_FOR_EACH(id, slice) {
        const struct value *value = trace_value(trace, *id);
        int index =
            value->kind == KIND_PARAMETER ? kernel_argument_at(&scene->kernel, value->detail) : -1;
        const struct argument *argument = index < 0 ? NULL : &scene->arguments[index];
        if (!argument || argument->offset != value->detail || argument->size > 8 ||
            !argument->value || count++ >= MOST_NAMED_OPERANDS)
            continue;
        text_add(&text, "%s", count > 1 ? ", " : "");
        if (argument->name)
            text_add(&text, "%s = %s", argument->name, argument->value);
        else
            text_add(&text, "arg%d = %s", index, argument->value);
    }
    free(slice.items);
    return count ? arena_format(scene->arena, "%s", text_string(&text)) : NULL;
}

static struct maybe find_thread_bound(const struct trace *trace, value_id decision) {
    struct maybe bound = {0};
    size_t count = 0;
    value_list slice = trace_slice(trace, decision, ROLE_BIT(ROLE_DATA) | ROLE_BIT(ROLE_ADDEND));
    ARRAY_FOR_EACH(id, slice) {
        struct comparison comparison;
        if (!comparison_at(trace, *id, 0, &comparison) || !comparison.is_ordering)
            continue;
        if (comparison.right.origins & FROM_THREAD)
            comparison = comparison_mirrored(comparison);
        if (!(comparison.left.origins & FROM_THREAD) ||
            trace_value(trace, comparison.right.id)->kind != KIND_PARAMETER)
            continue;
        if (!comparison.left.is_known || !comparison.right.is_known ||
            comparison.right.number < 0 || comparison.left.number < comparison.right.number)
            continue;
        bound = (struct maybe){++count == 1, (uint64_t)comparison.right.number};
    }
    free(slice.items);
    return bound;
}

static void find_total(const struct trace *trace, value_id decision, struct inquiry *inquiry) {
    value_list slice = trace_slice(trace, decision, ~ROLE_BIT(ROLE_CONDITION));
    ARRAY_FOR_EACH(id, slice) {
        struct comparison comparison;
        if (!comparison_at(trace, *id, 0, &comparison) || comparison.is_float)
            continue;
        if (comparison.right.origins & FROM_LOAD)
            comparison = comparison_mirrored(comparison);
        if (!(comparison.left.origins & FROM_LOAD) ||
            trace_value(trace, comparison.right.id)->kind != KIND_PARAMETER)
            continue;
        bool is_known = comparison.left.is_known && comparison.right.is_known;
        inquiry->total =
            (struct maybe){is_known, dtype_from_number(DTYPE_INT64, comparison.left.number)};
        inquiry->limit =
            (struct maybe){is_known, dtype_from_number(DTYPE_INT64, comparison.right.number)};
    }
    free(slice.items);
}

// If a mask or the like decides whether an element is checked, not every bad one is an offender.
static bool looks_at_other_data(const struct scene *scene, const struct world *world,
                                const struct machine *machine, const struct element *element) {
    bool found = false;
    for (value_id id = machine->decision;
         id > 0 && id + RECENT_VALUES > machine->decision && !found; id--) {
        const struct value *value = trace_value(&world->trace, id);
        if (value->kind != KIND_COMPARED || !(value->origins & FROM_LOAD))
            continue;
        element_list compared = elements_behind(scene, world, &id, 1);
        ARRAY_FOR_EACH(other, compared)
            found |= !elements_share_tensor(other, element);
        free(compared.items);
    }
    return found;
}

static void take_arrival(const struct case_file *file, const struct arrivals *arrivals,
                         const struct arrival *arrival, struct suspects suspects,
                         struct inquiry *inquiry) {
    const struct world *world = &arrivals->replay.world;
    inquiry->suspects = suspects;
    inquiry->has_arrived = true;
    inquiry->steps = arrival->step;
    find_total(&world->trace, arrival->machine.decision, inquiry);
    if (file->text)
        assert_text_complete(file->scene, world, &arrival->machine, file->text);
    if (suspects.subject == SUBJECT_PARAMETERS || suspects.subject == SUBJECT_THREAD)
        inquiry->operands =
            describe_operands(file->scene, &world->trace, arrival->machine.decision);
    if (suspects.subject == SUBJECT_THREAD)
        inquiry->thread_bound = find_thread_bound(&world->trace, arrival->machine.decision);
    if (is_read_from_memory(&suspects) && !file->scene->known)
        inquiry->depends_on_other_data =
            looks_at_other_data(file->scene, world, &arrival->machine, &suspects.items[0].element);
}

// An element in memory that fails the check, and that the thread reads, settles it. Otherwise only
// what holds for every way to the assert is claimed.
static struct inquiry attempt(const struct case_file *file, unsigned withheld,
                              const struct register_file *saved) {
    struct launch launch = file->launch;
    launch.withheld = withheld;
    struct arrivals *arrivals = arrivals_create(&launch, &file->goal, saved);
    struct inquiry inquiry = {0};
    for (size_t i = 0; i < arrivals->count && !is_read_from_memory(&inquiry.suspects); i++) {
        struct suspects suspects = find_suspects(file->scene, arrivals, &arrivals->items[i]);
        if (suspects.is_refuted)
            continue;
        if (!inquiry.has_arrived || is_read_from_memory(&suspects))
            take_arrival(file, arrivals, &arrivals->items[i], suspects, &inquiry);
        else
            intersect(&inquiry.suspects, &suspects);
    }
    for (size_t i = 0; i < inquiry.suspects.count && !arrivals->is_complete &&
                       !is_read_from_memory(&inquiry.suspects);
         i++)
        suspect_forget_place(&inquiry.suspects.items[i]);
    arrivals_destroy(arrivals);
    return inquiry;
}

// A routine that has not moved the stack pointer has nowhere to save registers, so it leaves them
// alone.
static enum agreement stack_pointer_agreement(const struct case_file *file,
                                              const struct register_file *saved) {
    struct replay replay;
    replay_init(&replay, &file->launch, &file->goal);
    enum event event;
    while ((event = replay_run(&replay, MOST_REPLAY_STEPS / 16)) == EVENT_ASSERT)
        replay_end_path(&replay);
    struct value pointer = *trace_value(
        &replay.world.trace,
        event == EVENT_GOAL ? replay_path(&replay)->slots[STACK_POINTER] : VALUE_UNDEFINED);
    replay_deinit(&replay);
    if (!value_is_known(&pointer) || pointer.origins & FROM_STAND_IN ||
        saved->word_count <= STACK_POINTER)
        return AGREEMENT_NONE;
    return pointer.bits == saved->words[STACK_POINTER] ? AGREES : DISAGREES;
}

struct inquiry inquire(struct scene *scene, const struct thread *thread, const struct stack *calls,
                       struct assert_text *text) {
    static const struct register_file none;
    struct case_file file = {scene, scene_launch(scene, thread),
                             goal_at(calls->positions, calls->count), text};
    if (!call_target(calls->positions[0], &file.goal.assert_routine))
        file.goal.assert_routine = 0;
    struct register_file saved, uniform;
    scene->target->operations->registers(scene->target, thread, &saved, &uniform);
    // cuda-gdb hides the driver's frames, and still shows their registers.
    enum agreement trust = stack_pointer_agreement(&file, &saved);
    if (trust == AGREEMENT_NONE && !calls->is_in_driver && !thread->lane.is_in_driver)
        trust = AGREES;

    struct inquiry inquiry = attempt(&file, 0, &saved);
    if (!inquiry.has_arrived)
        inquiry = attempt(&file, NO_SHARED, &saved);
    bool fits_memory = inquiry.has_arrived;
    if (trust != AGREES && !is_read_from_memory(&inquiry.suspects)) {
        struct inquiry unchecked = attempt(&file, 0, &none);
        unchecked.ignores_registers = true;
        if (is_read_from_memory(&unchecked.suspects) || trust == DISAGREES)
            inquiry = unchecked;
    }
    if (!inquiry.has_arrived)
        inquiry = attempt(&file, NO_MEMORY, trust == DISAGREES ? &none : &saved);
    inquiry.is_memory_stale = !fits_memory && !inquiry.ignores_registers;
    inquiry.doubts_registers = trust != AGREES;

    return inquiry;
}
