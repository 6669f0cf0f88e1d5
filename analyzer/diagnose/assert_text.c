#include "diagnose/assert_text.h"

#include "sass/call_site.h"

enum {
    LONGEST_STRING = 16 << 10
};

static const char *global_string(struct scene *scene, uint64_t address) {
    const char *string = cubin_string_at(scene->cubin, address);
    struct bytes view;
    if (!string && scene->target &&
        scene->target->operations->view(scene->target, NULL, SPACE_GLOBAL, address, LONGEST_STRING,
                                        &view) == READ_OK)
        string = bytes_string(view, 0);
    return string ? arena_printable(scene->arena,
                                    arena_format(scene->arena, "%.*s", LONGEST_STRING, string))
                  : NULL;
}

static const char *string_argument(struct scene *scene, const struct stack *calls, unsigned slot) {
    uint64_t address;
    return call_argument(calls->positions, calls->count, slot, 2, &address)
               ? global_string(scene, address)
               : NULL;
}

struct assert_text assert_text_at(struct scene *scene, const struct stack *calls) {
    if (!calls->count)
        return (struct assert_text){0};
    struct assert_text text = {string_argument(scene, calls, ASSERT_MESSAGE),
                               string_argument(scene, calls, ASSERT_FILE),
                               string_argument(scene, calls, ASSERT_FUNCTION)};
    text.line.known =
        call_argument(calls->positions, calls->count, ASSERT_LINE, 1, &text.line.value);
    return text;
}

static const char *stored_string(struct scene *scene, const struct trace *trace,
                                 const struct stores *stores, uint64_t address) {
    AUTO_TEXT text = {0};
    for (; text.length < LONGEST_STRING; address++) {
        const struct value *word =
            trace_value(trace, stores_find(stores, trace, SPACE_LOCAL, address / 4 * 4).value);
        char byte = (char)(word->bits >> 8 * (address % 4));
        if ((uint8_t)(word->known >> 8 * (address % 4)) != UINT8_MAX)
            break;
        if (!byte)
            return arena_printable(scene->arena, text_string(&text));
        text_append(&text, &byte, 1);
    }
    return NULL;
}

static const char *replayed_string(struct scene *scene, const struct world *world,
                                   const struct machine *machine, unsigned slot) {
    const struct value *low = trace_value(&world->trace, machine->slots[slot]),
                       *high = trace_value(&world->trace, machine->slots[slot + 1]);
    if (!value_is_known(low) || !value_is_known(high))
        return NULL;
    uint64_t address = (uint64_t)high->bits << 32 | low->bits;
    struct bytes parameters = world->launch.thread.warp.grid->parameters;
    if (address - PARAMETER_WINDOW < parameters.size)
        return arena_printable(scene->arena, bytes_string(parameters, address - PARAMETER_WINDOW));
    enum space space = launch_resolve(&world->launch, &address);
    if (space == SPACE_LOCAL)
        return stored_string(scene, &world->trace, &machine->stores, address);
    return space == SPACE_GLOBAL ? global_string(scene, address) : NULL;
}

void assert_text_complete(struct scene *scene, const struct world *world,
                          const struct machine *machine, struct assert_text *text) {
    const struct value *line = trace_value(&world->trace, machine->slots[ASSERT_LINE]);
    if (!text->condition)
        text->condition = replayed_string(scene, world, machine, ASSERT_MESSAGE);
    if (!text->file)
        text->file = replayed_string(scene, world, machine, ASSERT_FILE);
    if (!text->function)
        text->function = replayed_string(scene, world, machine, ASSERT_FUNCTION);
    if (!text->line.known && value_is_known(line))
        text->line = just(line->bits);
}
