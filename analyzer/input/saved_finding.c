#include "input/saved_finding.h"

#include <ctype.h>

#include "base/text.h"

enum {
    DEEPEST_MEMBER = 4
};

struct reader {
    struct arena *arena;
    const char *flaw;
};

// These read a field of the variable `node`, with the variable `reader`.
#define PART(key) json_object_get(node, key)
#define TEXT(key) text_of(reader, PART(key), key, false)
#define NEEDED_TEXT(key) text_of(reader, PART(key), key, true)
#define NUMBER(key) number_of(reader, PART(key), key)
#define DIM3(key) dim3_of(PART(key))
#define READ_LIST(array, list, read)                                                               \
    for (size_t i = 0; i < json_array_size(list); i++)                                             \
    ARRAY_PUSH(array, read(reader, json_array_get(list, i)))

static bool is_absent(const json_t *value) {
    return !value || json_is_null(value);
}

static bool is_word(const json_t *value, const char *word) {
    return json_is_string(value) && strcmp(json_string_value(value), word) == 0;
}

static void require(struct reader *reader, bool holds, const char *key) {
    if (!holds && !reader->flaw)
        reader->flaw = key;
}

static const char *text_of(struct reader *reader, json_t *value, const char *key, bool is_needed) {
    require(reader, json_is_string(value) || (is_absent(value) && !is_needed), key);
    return arena_printable(reader->arena, json_string_value(value));
}

// A number, or an address or an offset as a string.
static struct maybe number_of(struct reader *reader, json_t *value, const char *key) {
    if (json_is_integer(value))
        return just(json_integer_value(value));
    const char *text = json_string_value(value);
    char *end = NULL;
    uint64_t number = text ? strtoull(text, &end, 0) : 0;
    require(reader, is_absent(value) || (text && end > text && !*end), key);
    return (struct maybe){text != NULL, number};
}

static struct dim3 dim3_of(json_t *list) {
    return (struct dim3){json_integer_value(json_array_get(list, 0)),
                         json_integer_value(json_array_get(list, 1)),
                         json_integer_value(json_array_get(list, 2))};
}

static enum basis basis_of(json_t *node) {
    enum basis basis = BASIS_READ;
    while (basis && !is_word(PART("basis"), basis_name(basis)))
        basis--;
    return basis;
}

static struct occurrence read_occurrence(struct reader *reader, json_t *node) {
    return (struct occurrence){NEEDED_TEXT("id"), TEXT("host"),      NUMBER("rank"),  NUMBER("pid"),
                               NUMBER("time"),    NUMBER("pci_bus"), NUMBER("device")};
}

static struct evidence read_evidence(struct reader *reader, json_t *node) {
    return (struct evidence){NEEDED_TEXT("path"), NUMBER("line"), TEXT("text")};
}

static struct detail read_detail(struct reader *reader, json_t *node) {
    return (struct detail){NEEDED_TEXT("name"), NEEDED_TEXT("text")};
}

static struct hint read_hint(struct reader *reader, json_t *node) {
    return (struct hint){NEEDED_TEXT("id"), NEEDED_TEXT("text")};
}

static const char *read_assumption(struct reader *reader, json_t *node) {
    return text_of(reader, node, "assumptions", true);
}

static struct frame read_frame(struct reader *reader, json_t *node) {
    return (struct frame){TEXT("function"), TEXT("file"), NUMBER("line")};
}

static struct derivation_step read_step(struct reader *reader, json_t *node) {
    return (struct derivation_step){NUMBER("offset").value, NEEDED_TEXT("instruction"),
                                    TEXT("result")};
}

static struct standing read_place(struct reader *reader, json_t *node) {
    return (struct standing){read_frame(reader, node),     TEXT("activity"), NUMBER("pc").value,
                             NUMBER("thread_count").value, DIM3("block"),    DIM3("thread")};
}

static struct giving_up read_giving_up(struct reader *reader, json_t *node) {
    if (is_absent(node))
        return (struct giving_up){0};
    return (struct giving_up){NEEDED_TEXT("reason"), NEEDED_TEXT("text"), TEXT("instruction"),
                              NUMBER("pc"), read_frame(reader, node)};
}

static struct offender read_offender(struct reader *reader, json_t *node) {
    return (struct offender){NUMBER("argument"),     NUMBER("parameter_offset"),
                             NUMBER("address"),      NUMBER("index"),
                             TEXT("name"),           TEXT("dtype"),
                             TEXT("value"),          TEXT("subscript"),
                             TEXT("source"),         basis_of(node),
                             NUMBER("member_offset")};
}

static struct argument read_member(struct reader *reader, json_t *node, int depth) {
    struct argument argument = {
        NUMBER("index").value, NUMBER("offset").value,
        NUMBER("size").value,  TEXT("name"),
        TEXT("type"),          TEXT("value"),
        TEXT("points_to"),     depth < DEEPEST_MEMBER ? json_array_size(PART("members")) : 0};
    argument.members = arena_alloc(reader->arena, argument.member_count, sizeof(argument));
    for (size_t i = 0; i < argument.member_count; i++)
        argument.members[i] = read_member(reader, json_array_get(PART("members"), i), depth + 1);
    return argument;
}

static struct argument read_argument(struct reader *reader, json_t *node) {
    return read_member(reader, node, 0);
}

static struct host_stack read_stack(struct reader *reader, json_t *list) {
    struct host_stack stack = {
        json_array_size(list),
        arena_alloc(reader->arena, json_array_size(list), sizeof(struct host_call))};
    for (size_t i = 0; i < stack.count; i++) {
        json_t *node = json_array_get(list, i);
        stack.calls[i] =
            (struct host_call){TEXT("function"), TEXT("module"), NUMBER("offset").value};
    }
    return stack;
}

static struct allocation read_allocation(struct reader *reader, json_t *node) {
    return (struct allocation){TEXT("kind"),
                               NUMBER("start").value,
                               NUMBER("size").value,
                               NUMBER("device"),
                               is_word(PART("state"), "freed"),
                               read_stack(reader, PART("made_by")),
                               read_stack(reader, PART("freed_by"))};
}

static struct past_launch read_launch(struct reader *reader, json_t *node) {
    return (struct past_launch){TEXT("kernel"),
                                json_is_true(PART("is_graph")),
                                json_is_true(PART("is_failed")),
                                DIM3("grid"),
                                DIM3("block"),
                                NUMBER("stream").value,
                                read_stack(reader, PART("launched_by"))};
}

static struct tensor read_tensor(struct reader *reader, json_t *node) {
    struct tensor tensor = {
        NUMBER("address"),   NUMBER("length"),
        NUMBER("nan_count"), TEXT("min"),
        TEXT("max"),         MIN(json_array_size(PART("shape")), MOST_SHOWN_DIMENSIONS)};
    for (size_t i = 0; i < tensor.dimensions; i++)
        tensor.shape[i] = json_integer_value(json_array_get(PART("shape"), i));
    return tensor;
}

static struct access_facts read_access(struct reader *reader, json_t *node) {
    struct access_facts access = {TEXT("kind"),
                                  TEXT("space"),
                                  NUMBER("size"),
                                  NUMBER("address"),
                                  NUMBER("argument"),
                                  NUMBER("parameter_offset"),
                                  NUMBER("offset"),
                                  TEXT("name"),
                                  TEXT("via"),
                                  basis_of(node),
                                  .lane_count = NUMBER("lane_count"),
                                  .member_offset = NUMBER("member_offset")};
    node = PART("region");
    access.region_start = NUMBER("start");
    access.region_size = NUMBER("size");
    access.is_region_recorded = is_word(PART("origin"), "journal");
    access.is_region_freed = is_word(PART("state"), "freed");
    return access;
}

static void read_kernel(struct reader *reader, json_t *node, struct finding *finding) {
    finding->kernel = (__typeof__(finding->kernel)){TEXT("name"),
                                                    TEXT("mangled"),
                                                    TEXT("brief") ?: TEXT("name"),
                                                    .python = TEXT("python"),
                                                    .has_dimensions = json_is_array(PART("grid")),
                                                    .grid = DIM3("grid"),
                                                    .block = DIM3("block")};
    READ_LIST(finding->kernel.arguments, PART("arguments"), read_argument);
}

// A report that has been through another program may lack this.
static void read_ranking(struct reader *reader, json_t *node, struct finding *finding) {
    bool is_failed_dump = finding_is_from_dump(finding) && finding->class != CLASS_NO_EXCEPTION;
    finding->weight = node             ? MIN(NUMBER("weight").value, WEIGHT_HARDWARE)
                      : is_failed_dump ? WEIGHT_DUMP
                                       : WEIGHT_WARNING;
    finding->traits = node ? NUMBER("traits").value : is_failed_dump ? IS_STICKY : 0;
    finding->kind = TEXT("kind");
    finding->kernel.stem = TEXT("stem");
    finding->noticed_at = TEXT("noticed_at");
}

static void read_small_parts(struct reader *reader, json_t *saved, struct finding *finding) {
    json_t *node = json_object_get(saved, "device");
    finding->device = (__typeof__(finding->device)){NUMBER("index"), NUMBER("arch"), TEXT("name")};
    node = json_object_get(saved, "thread");
    finding->thread =
        (__typeof__(finding->thread)){json_is_array(PART("block")), DIM3("block"), DIM3("thread")};
    node = json_object_get(saved, "assert");
    finding->assertion = (__typeof__(finding->assertion)){
        TEXT("condition"), TEXT("file"), TEXT("function"), TEXT("bound"), NUMBER("line")};
}

const char *read_saved_finding(json_t *saved, struct arena *arena, struct finding *finding) {
    struct reader *reader = &(struct reader){arena};
    json_t *node = saved;
    *finding = (struct finding){
        .summary = NEEDED_TEXT("summary"),
        .signature = NEEDED_TEXT("signature"),
        .exception = TEXT("exception"),
        .instruction = TEXT("instruction"),
        .error = TEXT("error"),
        .method = TEXT("method"),
        .error_pc = NUMBER("error_pc"),
        .thread_count = NUMBER("thread_count"),
        .offender_count = NUMBER("offender_count"),
        .tensor = read_tensor(reader, PART("tensor")),
        .access = read_access(reader, PART("access")),
        .gave_up = read_giving_up(reader, PART("gave_up")),
        .allocation = read_allocation(reader, PART("allocation")),
        .neighbour = read_allocation(reader, PART("neighbour")),
    };
    require(reader, class_named(json_string_value(PART("class")) ?: "", &finding->class), "class");
    read_small_parts(reader, node, finding);
    read_kernel(reader, PART("kernel"), finding);
    READ_LIST(finding->occurrences, PART("occurrences"), read_occurrence);
    READ_LIST(finding->evidence, PART("evidence"), read_evidence);
    READ_LIST(finding->frames, PART("frames"), read_frame);
    READ_LIST(finding->launches, PART("launches"), read_launch);
    READ_LIST(finding->derivation, PART("derivation"), read_step);
    READ_LIST(finding->places, PART("places"), read_place);
    READ_LIST(finding->offenders, PART("offenders"), read_offender);
    READ_LIST(finding->details, PART("details"), read_detail);
    READ_LIST(finding->assumptions, PART("assumptions"), read_assumption);
    READ_LIST(finding->hints, PART("hints"), read_hint);
    require(reader, finding->occurrences.count, "occurrences");
    require(reader, finding->evidence.count, "evidence");
    if (!reader->flaw)
        read_ranking(reader, PART("ranking"), finding);
    return reader->flaw;
}
