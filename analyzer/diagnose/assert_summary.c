#include "diagnose/assert_summary.h"

#include <ctype.h>
#include <inttypes.h>

static struct digits format_number(enum dtype dtype, long double number) {
    return dtype_format(dtype, dtype_from_number(dtype, number == 0 ? 0 : number)); // never -0
}

static struct digits format_rank(enum dtype dtype, uint64_t rank) {
    return format_number(dtype, dtype_to_number(dtype, dtype_at_rank(dtype, rank)));
}

// A compiler is free to turn x < 10 into x <= 9, so for a constant the text decides.
static struct digits stated_bound(const struct suspect *suspect, const char *condition) {
    const struct limits *limits = &suspect->limits;
    if (limits->is_float || dtype_is_float(suspect->element.dtype))
        return format_number((float)limits->bound == limits->bound ? DTYPE_FLOAT32 : DTYPE_FLOAT64,
                             limits->bound);
    long double bound = limits->bound;
    if (!limits->bound_parameter.known)
        bound += limits->is_inclusive - condition_is_inclusive(condition);
    return format_number(bound < 0 ? DTYPE_INT64 : DTYPE_UINT64, bound);
}

// What follows the condition's only "<", if that is a plain name such as batch.vocabulary.
static const char *name_after_less(struct arena *arena, const char *condition) {
    const char *less = condition ? strstr(condition, " < ") : NULL;
    if (!less || strstr(less + 1, " < "))
        return NULL;
    const char *name = less + 3, *end = name;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '.')
        end++;
    bool is_whole = !*end || *end == ')' || starts_with(end, " &&");
    return is_whole && end > name && !isdigit((unsigned char)*name)
               ? arena_format(arena, "%.*s", (int)(end - name), name)
               : NULL;
}

static void add_bound(struct text *text, const struct scene *scene, const struct limits *limits,
                      const struct finding *finding) {
    if (!finding->assertion.bound || limits->is_literal)
        return;
    const char *name = scene->known ? scene->known->bound : NULL;
    if (!name && limits->bound_parameter.known)
        name = parameter_at(scene, limits->bound_parameter.value).name;
    if (!name && limits->bound_parameter.known)
        name = name_after_less(scene->arena, finding->assertion.condition);
    if (!name)
        name = "the limit";
    text_add(text, ", but %s %s %s", name, strchr(name, ' ') ? "is" : "=",
             finding->assertion.bound);
}

static void add_range(struct text *text, const struct suspect *suspect, enum finding_class class) {
    enum dtype dtype = suspect->element.dtype;
    const struct rule *rule = &suspect->limits.rule, all = rule_for_any(dtype);
    text_add(text, ": %s must ",
             class == CLASS_ASSERT_CLASS_INDEX ? "a class index"
             : class == CLASS_ASSERT_INDEX     ? "an index"
                                               : "it");
    bool has_bottom =
             rule->lowest > all.lowest || (!dtype_is_float(dtype) && !dtype_is_signed(dtype)),
         has_top = rule->highest < all.highest;
    struct digits lowest = format_rank(dtype, rule->lowest),
                  highest = format_rank(dtype, rule->highest);
    if (rule->lowest > rule->highest)
        text_add(text, "lie in an empty range");
    else if (dtype_is_float(dtype) && rule->lowest == all.lowest + 1 &&
             rule->highest == all.highest - 1)
        text_add(text, "be finite");
    else if (has_bottom && has_top)
        text_add(text, "be %s..%s", lowest.text, highest.text);
    else if (has_top)
        text_add(text, "be at most %s", highest.text);
    else if (has_bottom)
        text_add(text, "be at least %s", lowest.text);
    else
        text_add(text, "be a number");
}

static void add_assert(struct text *text, const struct finding *finding) {
    const char *condition = finding->assertion.condition;
    if (finding->class == CLASS_TRAP)
        text_add(text, "a check that ends in a trap");
    else if (condition)
        text_add(text, "the assert `%s`", condition);
    else
        text_add(text, "an assert whose text is not in the dump");
}

static void add_offender(struct text *text, const struct scene *scene,
                         const struct suspect *suspect, struct finding *finding) {
    const struct offender *offender = &finding->offenders.items[0];
    if (suspect->limits.has_bound)
        finding->assertion.bound = arena_format(
            scene->arena, "%s", stated_bound(suspect, finding->assertion.condition).text);
    text_add(text, "%s", offender_label(scene->arena, offender));
    bool has_place = offender->index.known && offender_tensor_label(scene->arena, offender);
    if (offender->value)
        text_add(text, " %s %s", has_place ? "=" : "is", offender->value);
    else if (suspect->limits.is_exact)
        text_add(text, " is out of range");
    if (suspect->limits.is_exact && suspect->element.dtype != DTYPE_BOOL) {
        if (offender->value)
            add_bound(text, scene, &suspect->limits, finding);
        add_range(text, suspect, finding->class);
        return;
    }
    text_add(text, "%s fails ", offender->value ? ", which" : "");
    add_assert(text, finding);
}

void summarise_assert(const struct scene *scene, const struct inquiry *inquiry,
                      struct finding *finding) {
    AUTO_TEXT text = {0};
    if (inquiry->suspects.count && scene->known && !scene->known->condition &&
        finding->assertion.condition) {
        text_add(&text, "a check that earlier kernels worked out has failed%s%s",
                 *finding->assertion.condition ? ": " : "; it has no message",
                 finding->assertion.condition);
    } else if (inquiry->suspects.count) {
        add_offender(&text, scene, &inquiry->suspects.items[0], finding);
    } else {
        text_add(&text, inquiry->suspects.subject == SUBJECT_PARAMETERS
                            ? "the launch's arguments fail "
                            : "a thread failed ");
        add_assert(&text, finding);
        if (inquiry->operands)
            text_add(&text, ", with %s", inquiry->operands);
        if (inquiry->thread_bound.known)
            finding->assertion.bound =
                arena_format(scene->arena, "%" PRIu64, inquiry->thread_bound.value);
    }
    finding->summary = arena_format(scene->arena, "%s", text_string(&text));
}

void summarise_total(const struct scene *scene, const struct known_assert *known,
                     const struct inquiry *inquiry, struct finding *finding) {
    finding->summary = known->verdict.meaning;
    if (!known->before_total || !inquiry->total.known)
        return;
    finding->summary = arena_format(scene->arena, "%s%" PRId64 "%s%" PRId64, known->before_total,
                                    (int64_t)inquiry->total.value, known->before_limit,
                                    (int64_t)inquiry->limit.value);
    finding->method =
        arena_format(scene->arena, "replayed %s instructions", grouped_digits(inquiry->steps).text);
    finding_assume(finding, "Memory has not changed since the thread read it.");
}
