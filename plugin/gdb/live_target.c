#include "live_target.h"

#include "base/mapping.h"
#include "cubin/kernel.h"
#include "knowledge/addresses.h"
#include "sass/program.h"

enum {
    PAGE = 4096,
    LARGEST_READ = 16 << 20,
    BANK_SIZE = 64 << 10,
    MOST_FRAMES = 256,
    MOST_PROBED_POINTERS = 512
};

struct live_target {
    struct target target;
    struct debugger *debugger;
    struct device device;
    struct grid grid;
    struct warp warp;
    size_t lane_count;
    struct lane lanes[WARP_SIZE];
    ARRAY_OF(struct bytes) modules;
};

static struct live_target *live_of(struct target *target) {
    return (struct live_target *)target;
}

// Its registers and its backtrace; see cuwhy.gdb.
static const char *lane_state(struct live_target *live, const struct lane *lane) {
    return debugger_ask(live->debugger, "cuwhy-lane %u %d", lane->number, MOST_FRAMES);
}

static void visit(struct target *target, sm_visitor *visit_sm, warp_visitor *visit_warp,
                  void *context) {
    visit_sm(context, &live_of(target)->warp.sm);
    visit_warp(context, &live_of(target)->warp);
}

static size_t lanes(struct target *target, const struct warp *warp, struct lane found[WARP_SIZE]) {
    (void)warp;
    memcpy(found, live_of(target)->lanes, sizeof(live_of(target)->lanes));
    return live_of(target)->lane_count;
}

static size_t backtrace(struct target *target, const struct lane *lane, uint64_t *addresses,
                        size_t most) {
    return parse_backtrace(lane_state(live_of(target), lane), lane->pc, addresses, most);
}

static void registers(struct target *target, const struct thread *thread, struct register_file *own,
                      struct register_file *uniform) {
    parse_registers(lane_state(live_of(target), &thread->lane), own, uniform);
}

// A read fails if it runs past the end of an allocation, so a failed one is made smaller.
static enum read_status view(struct target *target, const struct thread *thread, enum space space,
                             uint64_t address, uint64_t size, struct bytes *found) {
    (void)thread;
    struct debugger *debugger = live_of(target)->debugger;
    // A dump that skips global memory still has its constant banks there.
    enum read_status missing = target->skipped & skip_flag_of(space) ? READ_SKIPPED : READ_ABSENT;
    if (space == SPACE_LOCAL)
        return READ_SKIPPED;
    if (space == SPACE_GLOBAL && (address_is_near_null(address) || address_is_impossible(address)))
        return missing;
    *found = (struct bytes){0};
    debugger->must_wait = false;
    if (size < PAGE)
        *found =
            bytes_slice(debugger_read(debugger, space_name(space), address / PAGE * PAGE, PAGE),
                        address % PAGE, size);
    size = MIN(size, LARGEST_READ);
    if (!found->size && !debugger->must_wait)
        *found = debugger_read(debugger, space_name(space), address, size);
    // All the smaller ones go into one batch.
    for (bool has_failed = !debugger->must_wait; has_failed && !found->size && (size /= 2);)
        *found = debugger_read(debugger, space_name(space), address, size);
    return found->size ? READ_OK : debugger->must_wait ? READ_CUT : missing;
}

static const struct region *regions(struct target *target, size_t *count) {
    static const struct region none;
    (void)target;
    *count = 0;
    return &none;
}

static bool constant_bank(struct target *target, const struct grid *grid, uint32_t bank,
                          struct region *region) {
    (void)grid;
    const char *address =
        debugger_ask(live_of(target)->debugger, "output/x $_cuda_const_bank(%u, 0)", bank);
    *region = (struct region){strtoull(address, NULL, 16), BANK_SIZE};
    return region->start;
}

static bool module(struct target *target, const struct device *device, size_t index,
                   struct module_image *image) {
    (void)device;
    struct live_target *live = live_of(target);
    if (index < live->modules.count)
        *image = (struct module_image){index, live->modules.items[index]};
    return index < live->modules.count;
}

static void destroy(struct target *target) {
    struct live_target *live = live_of(target);
    ARRAY_FOR_EACH(image, live->modules)
        mapping_destroy(image);
    free(live->modules.items);
    free(live);
}

// cuda-gdb keeps each loaded module in a file named elf.*.
static void map_modules(struct live_target *live) {
    static const char prefix[] = "Object file ", suffix[] = ":  Objfile at ";
    for (const char *line =
             debugger_ask_plainly(live->debugger, "maintenance print objfiles /elf\\.");
         line; line = next_line(line)) {
        const char *end = starts_with(line, prefix) ? strstr(line, suffix) : NULL,
                   *start = line + strlen(prefix);
        if (end)
            ARRAY_PUSH(live->modules, mapping_of_path(arena_format(&live->debugger->arena, "%.*s",
                                                                   (int)(end - start), start)));
    }
}

// A trap has no exception code, so only its instruction tells it from a breakpoint.
static bool has_trapped(struct cubin *cubin, uint64_t pc) {
    struct program program;
    program_init(&program, cubin, "");
    struct position before = program_position(&program, pc - INSTRUCTION_SIZE);
    bool is_trap = before.code && instruction_at(before)->operation == OP_TRAP;
    program_deinit(&program);
    return is_trap;
}

static void read_kernel(struct live_target *live, struct cubin *cubin, const struct lane *lane) {
    const struct cubin_section *code = cubin_code_at(cubin, live->grid.entry);
    const struct symbol *symbol = code ? cubin_kernel_in(cubin, code) : NULL;
    live->warp.is_broken = has_trapped(cubin, lane->pc);
    if (!symbol)
        return;
    struct kernel kernel;
    kernel_init(&kernel, cubin, symbol);
    live->grid.entry = symbol->address;
    if (kernel.parameter_size)
        live->grid.parameters = debugger_read(live->debugger, "parameter", kernel.parameter_base,
                                              kernel.parameter_size);
    live->grid.parameter_status =
        live->grid.parameters.size == kernel.parameter_size ? READ_OK : READ_SKIPPED;
    kernel_deinit(&kernel);
}

// The kernel is where the lane's outermost frame is.
static void find_kernel(struct live_target *live, const struct lane *lane) {
    uint64_t frames[1 + MOST_FRAMES] = {lane->pc};
    size_t count = 1 + backtrace(&live->target, lane, frames + 1, MOST_FRAMES);
    if (count > MOST_FRAMES / 2)
        count = 1 + parse_backtrace(debugger_ask(live->debugger, "backtrace -1"), 0, frames + 1, 1);
    live->grid.entry = frames[count - 1];
    while (live->grid.module < live->modules.count &&
           !image_has_code_at(live->modules.items[live->grid.module], live->grid.entry))
        live->grid.module++;
    if (live->grid.module >= live->modules.count)
        return;
    struct cubin *cubin;
    struct error *error = cubin_open(live->modules.items[live->grid.module], &cubin);
    if (error) { // reported as lost code
        error_destroy(error);
        return;
    }
    read_kernel(live, cubin, lane);
    cubin_close(cubin);
}

// The debugger does not say what a dump has skipped.
static void find_skips(struct live_target *live) {
    struct bytes parameters = live->grid.parameters, shared;
    bool has_global = false;
    for (size_t i = 0; i < MIN(parameters.size / 8, MOST_PROBED_POINTERS) && !has_global; i++)
        has_global = target_holds(&live->target, bytes_number(parameters, 8 * i, 8));
    bool has_shared = view(&live->target, NULL, SPACE_SHARED, 0, 1, &shared) == READ_OK;
    live->target.skipped = (has_global ? 0 : SKIP_GLOBAL_MEMORY) |
                           (has_shared ? 0 : SKIP_SHARED_MEMORY) |
                           (live->grid.parameter_status == READ_OK ? 0 : SKIP_CONSTBANK_MEMORY);
}

struct error *live_target_open(struct debugger *debugger, const struct focus *focus, bool is_dump,
                               struct target **target) {
    static const struct target_operations operations = {
        visit, lanes, backtrace, registers, view, regions, constant_bank, module, destroy};
    struct live_target *live = alloc_zeroed(1, sizeof(*live));
    *live = (struct live_target){{&operations, .lacks_extents = true, .is_one_warp = true},
                                 debugger,
                                 .grid = {&live->device, focus->grid},
                                 .warp = {{&live->device}, &live->grid, focus->block}};
    live->device =
        parse_device(&debugger->arena, debugger_ask(debugger, "info cuda devices"), focus->device);
    live->lane_count =
        parse_lanes(debugger_ask(debugger, "info cuda lanes"), &live->warp, live->lanes);
    live->warp.sm.exception = parse_stop_reason(debugger_ask_plainly(debugger, "info program"));
    bool has_grid =
        parse_grid(debugger_ask(debugger, "info cuda kernels"), focus->kernel, &live->grid);
    map_modules(live);
    const struct lane *lane = NULL;
    for (size_t i = 0; i < live->lane_count; i++)
        if (live->lanes[i].number == focus->lane)
            lane = &live->lanes[i];
    if (!lane || !has_grid) {
        destroy(&live->target);
        return error_create("the debugger cannot read the warp in focus; `info cuda lanes` and "
                            "`info cuda kernels` show why");
    }
    struct maybe error_pc = parse_error_pc(lane_state(live, lane));
    live->warp.has_error_pc = error_pc.known;
    live->warp.error_pc = error_pc.value;
    if (!error_pc.known)
        live->warp.sm.exception = 0; // it was another warp's
    if (!debugger_has_batch(debugger))
        find_kernel(live, lane);
    if (is_dump && !debugger_has_batch(debugger))
        find_skips(live);
    *target = &live->target;
    return NULL;
}
