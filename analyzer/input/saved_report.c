#include "input/saved_report.h"

#include "base/text.h"
#include "finding/merge.h"
#include "finding/sightings.h"
#include "input/saved_finding.h"

// Each is compared with each other.
enum {
    MOST_FINDINGS = 10000
};

static struct error *check(json_t *saved, size_t known_findings) {
    json_t *schema = json_object_get(saved, "schema"),
           *findings = json_object_get(saved, "findings"),
           *inputs = json_object_get(saved, "inputs"), *each;
    if (json_integer_value(schema) > SCHEMA_VERSION)
        return error_create("the report has schema %lld, and this cuwhy reads only %d",
                            (long long)json_integer_value(schema), SCHEMA_VERSION);
    if (json_integer_value(schema) < 1 || !json_is_array(findings) || !json_is_array(inputs))
        return error_create("the report is damaged: it lacks its schema, inputs or findings");
    if (known_findings + json_array_size(findings) > MOST_FINDINGS)
        return error_create("there are more than the limit of %d different findings",
                            MOST_FINDINGS);
    size_t index;
    json_array_foreach(inputs, index, each) {
        if (!json_is_string(json_object_get(each, "path")))
            return error_create("the report is damaged: input %zu has no path", index);
    }
    json_array_foreach(findings, index, each) {
        CLEANUP(arena_deinit) struct arena scratch = {0};
        CLEANUP(finding_deinit) struct finding finding;
        const char *flaw = read_saved_finding(each, &scratch, &finding);
        if (flaw)
            return error_create(
                "the report is damaged, or from a later cuwhy: finding %zu has no valid `%s`",
                index, flaw);
    }
    return NULL;
}

static const char *text_in(struct arena *arena, json_t *object, const char *key) {
    return arena_printable(arena, json_string_value(json_object_get(object, key)));
}

// Of a finding that is there already, only the occurrences are kept, so that memory grows slowly.
static void add_finding(json_t *saved, struct report *report) {
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct finding finding;
    read_saved_finding(saved, &scratch, &finding);
    const struct finding *known = report_find(report, finding.signature);
    if (known && finding_is_from_dump(known) && finding_is_from_dump(&finding) &&
        !finding_tells_more(&finding, known)) {
        finding_move_sightings(&finding, &report->arena);
    } else {
        finding_deinit(&finding);
        read_saved_finding(saved, &report->arena, &finding);
    }
    report_add(report, &finding);
}

static void add_report(json_t *saved, struct report *report) {
    struct arena *arena = &report->arena;
    size_t index;
    json_t *each;
    json_array_foreach(json_object_get(saved, "inputs"), index, each) {
        const char *status = json_string_value(json_object_get(each, "status"));
        ARRAY_PUSH(report->inputs,
                   (struct report_input){text_in(arena, each, "path"), text_in(arena, each, "kind"),
                                         text_in(arena, each, "error"),
                                         status && strcmp(status, "truncated") == 0});
    }
    json_array_foreach(json_object_get(saved, "findings"), index, each) {
        add_finding(each, report);
    }
}

struct error *read_saved_reports(struct bytes text, struct report *report) {
    if (text.size > LARGEST_REPORT)
        return error_create("the report is larger than the limit of %d MiB", LARGEST_REPORT >> 20);
    while (text.size) {
        json_error_t problem;
        json_auto_t *saved =
            json_loadb((const char *)text.data, text.size, JSON_DISABLE_EOF_CHECK, &problem);
        if (!saved)
            return error_create("the report is damaged or cut: %s, on line %d", problem.text,
                                problem.line);
        TRY(check(saved, report->findings.count));
        add_report(saved, report);
        text = skip_spaces(bytes_slice(text, problem.position, SIZE_MAX));
    }
    return NULL;
}
