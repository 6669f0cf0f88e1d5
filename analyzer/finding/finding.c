#include "finding/finding.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

// clang-format off
static const struct {
    const char *name, *title;
} classes[] = {
    [CLASS_ASSERT_OTHER] = {"assert.other", "device-side assert"},
    [CLASS_ASSERT_CLASS_INDEX] = {"assert.class-index", "device-side assert"},
    [CLASS_ASSERT_INDEX] = {"assert.index", "device-side assert"},
    [CLASS_ASSERT_VALUE_RANGE] = {"assert.value-range", "device-side assert"},
    [CLASS_ASSERT_PROBABILITY] = {"assert.probability", "device-side assert"},
    [CLASS_ILLEGAL_ADDRESS] = {"memory.illegal-address", "illegal memory access"},
    [CLASS_MISALIGNED] = {"memory.misaligned", "misaligned address"},
    [CLASS_ILLEGAL_INSTRUCTION] = {"exec.illegal-instruction", "illegal instruction"},
    [CLASS_TRAP] = {"exec.trap", "trap"},
    [CLASS_STACK_OVERFLOW] = {"exec.stack-overflow", "stack overflow"},
    [CLASS_LAUNCH_FAILURE] = {"exec.launch-failure", "launch failure"},
    [CLASS_NO_EXCEPTION] = {"exec.no-exception", "no exception"},
    [CLASS_DRIVER] = {"env.driver", "driver problem"},
    [CLASS_OUT_OF_MEMORY] = {"memory.out-of-memory", "out of memory"},
    [CLASS_LAUNCH_CONFIG] = {"exec.launch-config", "launch refused"},
    [CLASS_TIMEOUT] = {"exec.timeout", "launch timed out"},
    [CLASS_ARCH_MISMATCH] = {"env.arch-mismatch", "no code for this GPU"},
    [CLASS_DEVICE] = {"env.device", "GPU not available"},
    [CLASS_TOOLKIT] = {"env.toolkit", "toolkit mismatch"},
    [CLASS_INVALID_ARGUMENT] = {"api.invalid-argument", "call refused"},
    [CLASS_HARDWARE] = {"hardware", "hardware error"},
    [CLASS_LIBRARY] = {"library", "library error"},
};
// clang-format on

bool class_named(const char *name, enum finding_class *class) {
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (strcmp(classes[i].name, name) == 0) {
            *class = i;
            return true;
        }
    }
    return false;
}

const char *class_name(enum finding_class class) {
    return classes[class].name;
}

const char *class_title(enum finding_class class) {
    return classes[class].title;
}

const char *basis_name(enum basis basis) {
    static const char *const names[] = {NULL, "inferred", "replayed", "read"};
    return names[basis];
}

void finding_deinit(struct finding *finding) {
    free(finding->kernel.arguments.items);
    free(finding->launches.items);
    free(finding->derivation.items);
    free(finding->places.items);
    free(finding->frames.items);
    free(finding->offenders.items);
    free(finding->details.items);
    free(finding->hints.items);
    free((void *)finding->assumptions.items);
    free(finding->evidence.items);
    free(finding->occurrences.items);
}

void finding_add_hint(struct finding *finding, struct arena *arena, const char *id,
                      const char *format, ...) {
    AUTO_TEXT text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    ARRAY_PUSH(finding->hints, (struct hint){id, arena_format(arena, "%s", text_string(&text))});
}

void finding_drop_hint(struct finding *finding, const char *id) {
    size_t kept = 0;
    ARRAY_FOR_EACH(hint, finding->hints)
        if (strcmp(hint->id, id) != 0)
            finding->hints.items[kept++] = *hint;
    finding->hints.count = kept;
}

void finding_promote_last_hint(struct finding *finding) {
    struct hint *hints = finding->hints.items, last = hints[finding->hints.count - 1];
    memmove(hints + 1, hints, (finding->hints.count - 1) * sizeof(*hints));
    hints[0] = last;
}

bool finding_has_hint(const struct finding *finding, const char *id) {
    ARRAY_FOR_EACH(hint, finding->hints)
        if (strcmp(hint->id, id) == 0)
            return true;
    return false;
}

void finding_add_detail(struct finding *finding, struct arena *arena, const char *name,
                        const char *text) {
    enum {
        LONGEST_DETAIL = 500,
        MOST_DETAILS = 8
    };
    if (finding->details.count >= MOST_DETAILS)
        return;
    text = arena_printable(arena, arena_format(arena, "%.*s", LONGEST_DETAIL, text));
    ARRAY_FOR_EACH(detail, finding->details)
        if (strcmp(detail->text, text) == 0)
            return;
    ARRAY_PUSH(finding->details, (struct detail){name, text});
}

void finding_assume(struct finding *finding, const char *assumption) {
    ARRAY_FOR_EACH(made, finding->assumptions)
        if (strcmp(*made, assumption) == 0)
            return;
    ARRAY_PUSH(finding->assumptions, assumption);
}

const char *offender_tensor_label(struct arena *arena, const struct offender *offender) {
    if (offender->name || !offender->argument.known)
        return offender->name;
    if (offender->member_offset.known)
        return arena_format(arena, "arg%" PRIu64 ".<byte %" PRIu64 ">", offender->argument.value,
                            offender->member_offset.value);
    return arena_format(arena, "arg%" PRIu64, offender->argument.value);
}

const char *offender_label(struct arena *arena, const struct offender *offender) {
    const char *tensor = offender_tensor_label(arena, offender);
    if (tensor && offender->subscript)
        return arena_format(arena, "%s[%s]", tensor, offender->subscript);
    if (tensor && offender->index.known)
        return arena_format(arena, "%s[%" PRId64 "]", tensor, (int64_t)offender->index.value);
    if (tensor)
        return arena_format(arena, "an element of %s", tensor);
    if (offender->address.known)
        return arena_format(arena, "the value at 0x%" PRIx64, offender->address.value);
    return offender->source ? offender->source : "a loaded value";
}

const char *tensor_type_label(struct arena *arena, const char *dtype, const struct tensor *tensor) {
    AUTO_TEXT sizes = {0};
    dtype = dtype ?: "?";
    for (size_t i = 0; i < tensor->dimensions; i++)
        text_add(&sizes, "%s%" PRIu64, i ? ", " : "", tensor->shape[i]);
    if (!tensor->dimensions && tensor->length.known)
        text_add(&sizes, "%" PRIu64, tensor->length.value);
    return sizes.length ? arena_format(arena, "%s[%s]", dtype, sizes.data) : dtype;
}
