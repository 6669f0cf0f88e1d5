#include "diagnose/access_cause.h"

#include "diagnose/derivation.h"
#include "diagnose/elements.h"
#include "diagnose/overflow.h"
#include "diagnose/run_on.h"
#include "knowledge/addresses.h"
#include "knowledge/exceptions.h"

enum {
    MOST_TRIED_ELEMENTS = 8,
    DETOUR_STEPS = 400,
    LARGEST_ELEMENT = 16
};

struct inquest {
    const struct access_site *site;
    const struct pass *pass;
    struct rerun rerun; // stands before the pass
    element_list elements;
    struct finding *finding;
    struct access_evidence evidence;
};

static void blame(struct inquest *inquest, struct element element) {
    element.basis =
        element.is_from_registers && !element.is_half_known ? BASIS_READ : element.basis;
    if (inquest->pass->is_one_of_several)
        element.index.known = element.patch.has_address = element.has_value = false;
    if (!element.has_value)
        element.basis = BASIS_INFERRED;
    if (!inquest->finding->offenders.count)
        inquest->finding->tensor.address = element.pointer.value;
    ARRAY_PUSH(inquest->finding->offenders,
               element_offender(inquest->site->scene, &element, inquest->finding));
}

// An 8-byte element that is added to the address as it is.
static struct element *loaded_pointer(struct inquest *inquest) {
    if (inquest->pass->pointer.parameter_offset.known || inquest->pass->pointer.facts.name ||
        inquest->pass->space != SPACE_GLOBAL)
        return NULL;
    value_list addends = trace_slice(&inquest->rerun.replay.world.trace,
                                     inquest->rerun.access.address_value, ROLE_BIT(ROLE_ADDEND));
    struct element *found = NULL;
    ARRAY_FOR_EACH(element, inquest->elements) {
        bool is_added = element->patch.size == 8 && element->words[1] &&
                        slice_holds(&addends, element->words[0]) &&
                        slice_holds(&addends, element->words[1]);
        if (is_added &&
            (!found || element->dtype == DTYPE_POINTER ||
             (found->dtype != DTYPE_POINTER && element->patch.value > found->patch.value)))
            found = element;
    }
    free(addends.items);
    if (!found || found->is_typed)
        return found;
    // Without types, a null parameter and a small index look like an offset of 0 and a null entry.
    if (inquest->pass->pointer.may_be_parameter && found->has_value &&
        address_is_near_null(found->patch.value))
        return NULL;
    found->dtype = DTYPE_POINTER;
    return found;
}

static enum cause judge_pointer(struct inquest *inquest) {
    struct target *target = inquest->site->scene->target;
    struct maybe pointer = inquest->evidence.pointer;
    struct bytes view;
    if (inquest->pass->space != SPACE_GLOBAL)
        return CAUSE_UNKNOWN;
    if (address_is_near_null(pointer.known ? pointer.value : inquest->pass->address.value) &&
        inquest->pass->address.known)
        return CAUSE_NULL_POINTER;
    const struct recall *recall = &inquest->site->scene->recall;
    struct tenancy tenancy =
        recall_block(recall, pointer.known ? pointer.value : inquest->pass->address.value);
    if (tenancy.was_freed)
        return CAUSE_FREED;
    if (inquest->pass->suspicion == SUSPICION_ELSEWHERE &&
        recall_is_elsewhere(recall, tenancy.block))
        return CAUSE_OTHER_GPU;
    if (!pointer.known || inquest->pass->is_stray ||
        scene_holds(inquest->site->scene, pointer.value))
        return CAUSE_UNKNOWN;
    inquest->evidence.host_area = scene_host_area(inquest->site->scene, pointer.value);
    if (inquest->evidence.host_area)
        return CAUSE_HOST_POINTER;
    if (!address_is_impossible(pointer.value) &&
        target->operations->view(target, NULL, SPACE_GLOBAL, pointer.value, 1, &view) !=
            READ_ABSENT)
        return CAUSE_UNKNOWN;
    return inquest->evidence.is_pointer_loaded ? CAUSE_WILD_POINTER : CAUSE_ABSENT_POINTER;
}

// Whether the access would have been harmless, or not made at all, had this element been 0.
static bool is_mended_by_zero(const struct inquest *inquest, const struct element *element) {
    const struct pass *pass = inquest->pass;
    struct recipe recipe = pass->recipe;
    recipe.patches[recipe.patch_count] = element->patch;
    recipe.patches[recipe.patch_count++].value = 0;
    CLEANUP(rerun_deinit) struct rerun rerun;
    rerun_init(&rerun, inquest->site, &pass->remains->thread, &recipe);
    while (rerun_next(&rerun, pass->step + DETOUR_STEPS)) {
        if (rerun.access.step < element->patch.step ||
            !(trace_value(&rerun.replay.world.trace, rerun.access.address_value)->origins &
              FROM_PATCH))
            continue;
        if (rerun.access.step < pass->step && inquest->elements.count > MOST_TRIED_ELEMENTS)
            continue;
        return suspicion_of(inquest->site, &pass->remains->thread, rerun.access.space,
                            rerun.access.address, inquest->evidence.pointer) <= SUSPICION_WEAK;
    }
    return true;
}

static long double magnitude(const struct element *element) {
    long double number = dtype_to_number(element->dtype, element->patch.value);
    return !element->has_value ? 0 : number < 0 ? -number : number;
}

static int compare_magnitudes(const void *left, const void *right) {
    long double a = magnitude(left), b = magnitude(right);
    return (a < b) - (a > b);
}

// Of several elements that could each have been mended, the largest is the likeliest to be wrong.
static bool blame_indices(struct inquest *inquest, const struct element *pointer) {
    AUTO_FREE struct element *indices = alloc_zeroed(inquest->elements.count, sizeof(*indices));
    size_t count = 0, blamed = 0;
    ARRAY_FOR_EACH(element, inquest->elements)
        if (element != pointer && element->is_data)
            indices[count++] = *element;
    qsort(indices, count, sizeof(*indices), compare_magnitudes);
    for (size_t i = 0; i < MIN(count, MOST_TRIED_ELEMENTS); i++) {
        if (count > 1 &&
            !(inquest->rerun.access.has_address && is_mended_by_zero(inquest, &indices[i])))
            continue;
        blame(inquest, indices[i]);
        blamed++;
    }
    if (blamed > 1) {
        finding_assume(inquest->finding,
                       "Several loaded values went into the address; the largest is named first.");
        ARRAY_FOR_EACH(offender, inquest->finding->offenders)
            offender->basis = BASIS_INFERRED;
    }
    return blamed;
}

// A corrupt index can wrap too. In a true overflow, the address that was meant is in the region.
static bool has_overflowed(const struct inquest *inquest) {
    const struct pass *pass = inquest->pass;
    const struct trace *trace = &inquest->rerun.replay.world.trace;
    struct target *target = inquest->site->scene->target;
    if (!find_overflow(trace, &inquest->rerun.access, &pass->pointer))
        return false;
    if (!pass->pointer.value.known || !target_holds(target, pass->pointer.value.value))
        return !inquest->elements.count;
    const struct region *region = target_region_at(target, pass->pointer.value.value);
    for (uint64_t scale = 1; scale <= LARGEST_ELEMENT; scale *= 2)
        if ((!pass->pointer.scale || scale == pass->pointer.scale) &&
            target_holds(target, pass->address.value + (scale << 32)) &&
            target_region_at(target, pass->address.value + (scale << 32)) == region)
            return true;
    return false;
}

static enum cause judge_offset(struct inquest *inquest, const struct element *pointer) {
    const struct pass *pass = inquest->pass;
    unsigned origins =
        trace_value(&inquest->rerun.replay.world.trace, inquest->rerun.access.address_value)
            ->origins;
    if (has_overflowed(inquest))
        return CAUSE_OVERFLOW;
    if (blame_indices(inquest, pointer))
        return CAUSE_BAD_INDEX;
    bool has_loaded_index = inquest->elements.count > (pointer != NULL);
    if (has_loaded_index || !(origins & FROM_THREAD) || !inquest->rerun.access.has_address)
        return CAUSE_UNKNOWN;
    if (pass->space == SPACE_SHARED)
        return CAUSE_PAST_END;
    if (!inquest->evidence.pointer.known ||
        !scene_holds(inquest->site->scene, inquest->evidence.pointer.value))
        return CAUSE_UNKNOWN;
    return (int64_t)(pass->address.value - inquest->evidence.pointer.value) < 0 ? CAUSE_BEFORE_START
                                                                                : CAUSE_PAST_END;
}

static enum cause judge(struct inquest *inquest, bool is_replayed) {
    struct element *pointer = is_replayed ? loaded_pointer(inquest) : NULL;
    inquest->evidence.is_pointer_loaded = pointer;
    if (pointer)
        inquest->evidence.pointer = (struct maybe){pointer->has_value && !pointer->is_half_known &&
                                                       !inquest->pass->is_one_of_several,
                                                   pointer->patch.value};
    if (exception_is_misalignment(inquest->site->exception))
        return inquest->pass->address.known ? CAUSE_MISALIGNED : CAUSE_UNKNOWN;
    if (inquest->site->exception == EXCEPTION_INVALID_ADDRESS_SPACE &&
        inquest->site->space != IN_GLOBAL)
        return CAUSE_WRONG_SPACE;
    enum cause cause = judge_pointer(inquest);
    if (pointer && (cause || (!inquest->evidence.pointer.known && inquest->elements.count == 1)))
        blame(inquest, *pointer);
    bool could_be_either =
        pointer && !scene_holds(inquest->site->scene, inquest->evidence.pointer.value);
    return cause || !is_replayed || could_be_either ? cause : judge_offset(inquest, pointer);
}

struct access_evidence find_cause(const struct access_site *site, struct pass *pass,
                                  struct finding *finding) {
    struct inquest inquest = {site, pass, .finding = finding};
    inquest.evidence = (struct access_evidence){.pointer = pass->pointer.value,
                                                .is_shared = pass->space == SPACE_SHARED,
                                                .is_local = pass->space == SPACE_LOCAL};
    if (pass->step)
        rerun_init(&inquest.rerun, site, &pass->remains->thread, &pass->recipe);
    bool is_replayed = pass->step && rerun_to(&inquest.rerun, pass->step);
    if (is_replayed) {
        inquest.elements = elements_behind(site->scene, &inquest.rerun.replay.world,
                                           &inquest.rerun.access.address_value, 1);
        struct replayed_pass replayed = {site, pass->remains, &pass->recipe, pass->step};
        if (confirm_elements(&replayed, &inquest.elements) && pass->basis == BASIS_INFERRED &&
            !pass->is_from_registers)
            pass->basis = BASIS_REPLAYED;
        if (!pass->is_one_of_several)
            add_derivation(site->scene, &inquest.rerun.replay.world.trace,
                           inquest.rerun.access.address_value, finding);
    }
    inquest.evidence.cause = judge(&inquest, is_replayed);
    free(inquest.elements.items);
    if (pass->step)
        rerun_deinit(&inquest.rerun);
    return inquest.evidence;
}
