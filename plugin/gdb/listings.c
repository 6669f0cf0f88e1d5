#include "listings.h"

#include <ctype.h>

#include "base/text.h"
#include "knowledge/exceptions.h"

const char *next_line(const char *line) {
    const char *end = strchr(line, '\n');
    return end && end[1] ? end + 1 : NULL;
}

// What follows `word` on this line, or NULL.
static const char *after(const char *line, const char *word) {
    const char *found = line ? memmem(line, strcspn(line, "\n"), word, strlen(word)) : NULL;
    return found ? found + strlen(word) : NULL;
}

// Returns what follows the number, or NULL.
static const char *take_number(const char *at, int base, uint64_t *number) {
    if (!at)
        return NULL;
    at += strspn(at, " *");
    char *end;
    *number = strtoull(at, &end, base);
    return isxdigit((unsigned char)*at) && end > at ? end : NULL;
}

// The next "(x,y,z)" on the line.
static const char *take_dim3(const char *at, struct dim3 *value) {
    uint64_t x = 0, y = 0, z = 0;
    at = take_number(
        after(take_number(after(take_number(after(at, "("), 10, &x), ","), 10, &y), ","), 10, &z);
    *value = (struct dim3){x, y, z};
    return after(at, ")");
}

// What follows the number that starts a table's row, or NULL.
static const char *row_numbered(const char *text, uint64_t wanted) {
    for (const char *line = text; line; line = next_line(line)) {
        uint64_t number;
        const char *rest = take_number(line, 10, &number);
        if (rest && number == wanted)
            return rest;
    }
    return NULL;
}

bool parse_focus(const char *text, struct focus *focus) {
    return take_number(after(text, "kernel "), 10, &focus->kernel) &&
           take_number(after(text, "grid "), 10, &focus->grid) &&
           take_dim3(after(text, "block "), &focus->block) &&
           take_dim3(after(text, "thread "), &focus->thread) &&
           take_number(after(text, "device "), 10, &focus->device) &&
           take_number(after(text, "sm "), 10, &focus->sm) &&
           take_number(after(text, "warp "), 10, &focus->warp) &&
           take_number(after(text, "lane "), 10, &focus->lane);
}

// "0   18:00.0 NVIDIA H100 80GB HBM3   GH100GL-A   sm_90 ..."
struct device parse_device(struct arena *arena, const char *text, uint32_t index) {
    uint64_t bus = 0, arch = 0;
    const char *name = after(take_number(row_numbered(text, index), 16, &bus), " "),
               *end = after(name, " sm_");
    take_number(end, 10, &arch);
    struct device device = {index, bus, arch};
    if (!end)
        return device;
    name += strspn(name, " ");
    end -= strlen("sm_");
    while (end > name && end[-1] == ' ')
        end--;
    while (end > name && end[-1] != ' ')
        end--; // the chip
    while (end > name && end[-1] == ' ')
        end--;
    device.name = end > name ? arena_format(arena, "%.*s", (int)(end - name), name) : NULL;
    return device;
}

bool parse_grid(const char *text, uint64_t kernel, struct grid *grid) {
    return take_dim3(take_dim3(row_numbered(text, kernel), &grid->blocks), &grid->threads);
}

// "* 21   active  0x00007a07e38603a0 (117,0,0) Warp Assert"
size_t parse_lanes(const char *text, struct warp *warp, struct lane lanes[WARP_SIZE]) {
    size_t count = 0;
    for (uint32_t number = 0; number < WARP_SIZE; number++) {
        struct lane lane = {number};
        const char *state = row_numbered(text, number),
                   *rest = take_dim3(take_number(after(state, "0x"), 16, &lane.pc), &lane.thread);
        if (!rest || after(state, "inactive"))
            continue;
        lane.exception = exception_named(rest + strspn(rest, " "));
        warp->valid_lanes |= 1U << number;
        warp->active_lanes |= (uint32_t) !!after(state, " active") << number;
        lanes[count++] = lane;
    }
    return count;
}

// Registers come in order, so one that is unavailable ends its file.
static void take_register(const char *line, const char *prefix, uint32_t *words, uint32_t *count,
                          size_t most) {
    uint64_t number, value;
    if (!starts_with(line, prefix) ||
        !take_number(take_number(line + strlen(prefix), 10, &number), 16, &value))
        return;
    if (number == *count && number < most)
        words[(*count)++] = value;
}

void parse_registers(const char *text, struct register_file *own, struct register_file *uniform) {
    own->word_count = own->predicate_count = uniform->word_count = uniform->predicate_count = 0;
    for (const char *line = text; line; line = next_line(line)) {
        take_register(line, "R", own->words, &own->word_count, MAX_REGISTERS);
        take_register(line, "P", own->predicates, &own->predicate_count, PREDICATE_COUNT);
        take_register(line, "UR", uniform->words, &uniform->word_count, MAX_REGISTERS);
        take_register(line, "UP", uniform->predicates, &uniform->predicate_count, PREDICATE_COUNT);
    }
}

struct maybe parse_error_pc(const char *text) {
    struct maybe pc = {0};
    for (const char *line = text; line; line = next_line(line))
        if (starts_with(line, "errorpc"))
            pc.known = take_number(line + strlen("errorpc"), 16, &pc.value) && pc.value;
    return pc;
}

// "#1  0x00007a07e38601c0 in f ()". A frame that another was inlined into has no address.
size_t parse_backtrace(const char *text, uint64_t pc, uint64_t *addresses, size_t most) {
    size_t count = 0;
    for (const char *line = text; line && count < most; line = next_line(line)) {
        uint64_t level, address;
        const char *rest = *line == '#' ? take_number(line + 1, 10, &level) : NULL;
        if (rest && starts_with(rest + strspn(rest, " "), "0x") &&
            take_number(rest, 16, &address) && (level || address != pc))
            addresses[count++] = address;
    }
    return count;
}

uint32_t parse_stop_reason(const char *text) {
    uint64_t code = 0;
    take_number(after(strstr(text, "CUDA_EXCEPTION_"), "CUDA_EXCEPTION_"), 10, &code);
    return code;
}
