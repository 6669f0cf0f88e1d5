#include "knowledge/redact.h"

#include "base/text.h"

// The hints that quote a value, without it.
// clang-format off
static const struct hint plain_hints[] = {
    {"labels-start-at-one", "The labels very likely start at one. Subtract 1 where the data set is loaded."},
    {"head-too-small", "A label is too large for the last layer. Widen that, or check the labels' range after all transforms."},
    {"void-label", "The label is one that often marks padding. If it does so in your data, pass it as ignore_index."},
    {"bad-index", "The index was already wrong when this kernel read it. Check the range of the indices where they are made."},
    {"not-finite", "The value was not finite before this kernel ran. Find the first operation that makes such a value."},
    {"overrun-into-neighbour", "The address lies outside its pointer's allocation, in a neighbouring one. Compare the sizes and strides with what was allocated."},
};
// clang-format on

// A struct that is passed by value can hold a small tensor.
static void redact_argument(struct argument *argument) {
    if (argument->size > sizeof(uint64_t))
        argument->value = NULL;
    for (size_t i = 0; i < argument->member_count; i++)
        redact_argument(&argument->members[i]);
}

static const char *plain_summary(struct arena *arena, const struct finding *finding) {
    const char *element = offender_label(arena, finding->offenders.items);
    if (finding->access.kind)
        return arena_format(arena, "%s led to a bad %s; its value is redacted", element,
                            finding->access.kind);
    return arena_format(arena, "%s failed the check%s%s; its value is redacted", element,
                        finding->assertion.bound ? " against " : "",
                        finding->assertion.bound ?: "");
}

// An address that was computed from an element gives that element away.
static void redact_finding(struct arena *arena, struct finding *finding) {
    ARRAY_FOR_EACH(evidence, finding->evidence)
        evidence->text = NULL;
    ARRAY_FOR_EACH(argument, finding->kernel.arguments)
        redact_argument(argument);
    ARRAY_FOR_EACH(step, finding->derivation)
        step->result = NULL;
    finding->tensor.minimum = finding->tensor.maximum = NULL;
    if (!finding->offenders.count)
        return;
    ARRAY_FOR_EACH(offender, finding->offenders)
        offender->value = NULL;
    finding->access.address = finding->access.offset = (struct maybe){0};
    finding->access.basis = BASIS_NONE;
    finding->summary = plain_summary(arena, finding);
    ARRAY_FOR_EACH(hint, finding->hints)
        for (size_t i = 0; i < COUNT_OF(plain_hints); i++)
            if (strcmp(hint->id, plain_hints[i].id) == 0)
                *hint = plain_hints[i];
}

void redact_report(struct report *report) {
    ARRAY_FOR_EACH(finding, report->findings)
        redact_finding(&report->arena, finding);
}
