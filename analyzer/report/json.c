// The JSON report. docs/report.schema.json describes it, and fields are only ever added.
#include "report/formats.h"
#include "report/json_values.h"

#define SET(name, value) json_object_set_new(object, name, value)

// A list of what `convert` makes of each item of an array.
#define LIST_OF(array, convert)                                                                    \
    ({                                                                                             \
        json_t *list = json_array();                                                               \
        ARRAY_FOR_EACH(item, array)                                                                \
            json_array_append_new(list, convert(item));                                            \
        list;                                                                                      \
    })

static json_t *json_occurrence(const struct occurrence *occurrence) {
    json_t *object = json_object();
    SET("id", json_text(occurrence->id));
    SET("host", json_text(occurrence->host));
    SET("rank", json_count(occurrence->rank));
    SET("pid", json_count(occurrence->pid));
    SET("time", json_count(occurrence->time));
    SET("pci_bus", json_count(occurrence->pci_bus));
    SET("device", json_count(occurrence->device));
    return object;
}

static json_t *json_evidence(const struct evidence *evidence) {
    return json_pack("{s:s, s:o, s:s?}", "path", evidence->path, "line", json_count(evidence->line),
                     "text", evidence->text);
}

static json_t *json_detail(const struct detail *detail) {
    return json_pack("{s:s, s:s}", "name", detail->name, "text", detail->text);
}

static json_t *json_frame(const struct frame *frame) {
    return json_pack("{s:s?, s:s?, s:o}", "function", frame->function, "file", frame->file, "line",
                     json_count(frame->line));
}

static json_t *json_hint(const struct hint *hint) {
    return json_pack("{s:s, s:s}", "id", hint->id, "text", hint->text);
}

static json_t *json_text_at(const char *const *string) {
    return json_text(*string);
}

static json_t *json_offender(const struct offender *offender) {
    json_t *object = json_object();
    SET("argument", json_count(offender->argument));
    SET("parameter_offset", json_count(offender->parameter_offset));
    SET("member_offset", json_count(offender->member_offset));
    SET("name", json_text(offender->name));
    SET("dtype", json_text(offender->dtype));
    SET("index", json_count(offender->index));
    SET("subscript", json_text(offender->subscript));
    SET("address", json_address(offender->address));
    SET("source", json_text(offender->source));
    SET("value", json_text(offender->value));
    SET("basis", json_text(basis_name(offender->basis)));
    return object;
}

static json_t *json_assertion(const struct finding *finding) {
    json_t *object = json_object();
    SET("condition", json_text(finding->assertion.condition));
    SET("file", json_text(finding->assertion.file));
    SET("line", json_count(finding->assertion.line));
    SET("function", json_text(finding->assertion.function));
    SET("bound", json_text(finding->assertion.bound));
    return object;
}

static json_t *json_access(const struct access_facts *access) {
    json_t *object = json_object();
    SET("kind", json_text(access->kind));
    SET("size", json_count(access->size));
    SET("space", json_text(access->space));
    SET("address", json_address(access->address));
    SET("basis", json_text(basis_name(access->basis)));
    SET("argument", json_count(access->argument));
    SET("parameter_offset", json_count(access->parameter_offset));
    SET("member_offset", json_count(access->member_offset));
    SET("name", json_text(access->name));
    SET("offset", json_offset(access->offset));
    SET("via", json_text(access->via));
    json_t *region = json_region(access->region_start, access->region_size);
    if (access->is_region_recorded)
        json_object_set_new(region, "origin", json_text("journal"));
    if (access->is_region_freed)
        json_object_set_new(region, "state", json_text("freed"));
    SET("region", region);
    SET("lane_count", json_count(access->lane_count));
    return object;
}

static json_t *json_launch(const struct past_launch *launch) {
    json_t *object = json_object();
    SET("kernel", json_text(launch->kernel));
    SET("is_graph", json_boolean(launch->is_graph));
    SET("is_failed", json_boolean(launch->is_failed));
    SET("grid", json_dim3(!launch->is_graph, launch->grid));
    SET("block", json_dim3(!launch->is_graph, launch->block));
    SET("stream", json_address(just(launch->stream)));
    SET("launched_by", json_host_stack(&launch->launched_by));
    return object;
}

// What it takes to merge this report with others.
static json_t *json_ranking(const struct finding *finding) {
    return json_pack("{s:i, s:i, s:s?, s:s?, s:s?}", "weight", finding->weight, "traits",
                     finding->traits, "kind", finding->kind, "stem", finding->kernel.stem,
                     "noticed_at", finding->noticed_at);
}

static json_t *json_derivation_step(const struct derivation_step *step) {
    return json_pack("{s:I, s:s, s:s?}", "offset", (json_int_t)step->offset, "instruction",
                     step->instruction, "result", step->result);
}

static json_t *json_standing(const struct standing *place) {
    json_t *object = json_frame(&place->frame);
    SET("pc", json_address(just(place->pc)));
    SET("activity", json_text(place->activity));
    SET("thread_count", json_count(just(place->thread_count)));
    SET("block", json_dim3(true, place->block));
    SET("thread", json_dim3(true, place->thread));
    return object;
}

static json_t *json_giving_up(const struct giving_up *gave_up) {
    if (!gave_up->reason)
        return json_null();
    json_t *object = json_frame(&gave_up->frame);
    SET("reason", json_text(gave_up->reason));
    SET("text", json_text(gave_up->text));
    SET("pc", json_address(gave_up->pc));
    SET("instruction", json_text(gave_up->instruction));
    return object;
}

static json_t *json_device(const struct finding *finding) {
    return json_pack("{s:o, s:s?, s:o}", "index", json_count(finding->device.index), "name",
                     finding->device.name, "arch", json_count(finding->device.arch));
}

static json_t *json_thread(const struct finding *finding) {
    return json_pack("{s:o, s:o}", "block", json_dim3(finding->thread.known, finding->thread.block),
                     "thread", json_dim3(finding->thread.known, finding->thread.thread));
}

static json_t *json_finding(const struct finding *finding) {
    json_t *object = json_object();
    SET("class", json_text(class_name(finding->class)));
    SET("summary", json_text(finding->summary));
    SET("signature", json_text(finding->signature));
    SET("count", json_count(just(finding->occurrences.count)));
    SET("occurrences", LIST_OF(finding->occurrences, json_occurrence));
    SET("caused_by", json_text(finding->caused_by));
    SET("evidence", LIST_OF(finding->evidence, json_evidence));
    SET("error", json_text(finding->error));
    SET("exception", json_text(finding->exception));
    SET("error_pc", json_address(finding->error_pc));
    SET("instruction", json_text(finding->instruction));
    SET("device", json_device(finding));
    SET("kernel", json_kernel(finding));
    SET("thread", json_thread(finding));
    SET("thread_count", json_count(finding->thread_count));
    SET("frames", LIST_OF(finding->frames, json_frame));
    SET("assert", json_assertion(finding));
    SET("access", json_access(&finding->access));
    SET("allocation", json_allocation(&finding->allocation));
    SET("neighbour", json_allocation(&finding->neighbour));
    SET("launches", LIST_OF(finding->launches, json_launch));
    SET("derivation", LIST_OF(finding->derivation, json_derivation_step));
    SET("places", LIST_OF(finding->places, json_standing));
    SET("offenders", LIST_OF(finding->offenders, json_offender));
    SET("offender_count", json_count(finding->offender_count));
    SET("tensor", json_tensor(&finding->tensor));
    SET("details", LIST_OF(finding->details, json_detail));
    SET("method", json_text(finding->method));
    SET("gave_up", json_giving_up(&finding->gave_up));
    SET("assumptions", LIST_OF(finding->assumptions, json_text_at));
    SET("hints", LIST_OF(finding->hints, json_hint));
    SET("ranking", json_ranking(finding));
    return object;
}

static json_t *json_input(const struct report_input *input) {
    const char *status = input->error ? "error" : input->is_truncated ? "truncated" : "ok";
    return json_pack("{s:s, s:s?, s:s, s:s?}", "path", input->path, "kind", input->kind, "status",
                     status, "error", input->error);
}

void write_json_report(FILE *file, const struct report *report, struct style style) {
    (void)style;
    json_t *object = json_object();
    SET("schema", json_integer(SCHEMA_VERSION));
    SET("inputs", LIST_OF(report->inputs, json_input));
    SET("findings", LIST_OF(report->findings, json_finding));
    json_write(file, object);
}
