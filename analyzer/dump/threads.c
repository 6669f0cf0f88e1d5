// A dump's SMs, blocks, warps and lanes.
#include "dump/contents.h"

// Several times what any GPU has. They keep the work on a damaged table in proportion to the file.
enum {
    MOST_SMS = 4096,
    MOST_BLOCKS_PER_SM = 256,
    MOST_WARPS_PER_BLOCK = 256,
    MOST_FRAMES = 1 << 16
};

static const struct grid *grid_with_id(const struct dump_device *device, uint64_t id) {
    struct grid wanted = {.id = id};
    if (!device->grids.items)
        return NULL;
    return bsearch(&wanted, device->grids.items, device->grids.count, sizeof(wanted),
                   compare_grid_ids);
}

static const char *row_string(const struct dump *dump, struct bytes row, struct field field) {
    uint64_t offset = row_field(row, field);
    return offset ? bytes_string(dump->sections.strings, offset) : NULL;
}

// `warp` comes with what the block's warps have in common.
static void visit_block(struct dump *dump, struct warp warp, warp_visitor *visit, void *context) {
    struct section warps = sections_child(&dump->sections, warp.block_handle, SECTION_WARPS);
    for (uint32_t index = 0; index < MIN(section_rows(&warps), MOST_WARPS_PER_BLOCK); index++) {
        struct bytes row = section_row(&warps, index);
        warp.valid_lanes = row_field(row, WARP_VALID_LANES);
        warp.active_lanes = row_field(row, WARP_ACTIVE_LANES);
        warp.is_broken = row_field(row, WARP_IS_BROKEN);
        warp.has_error_pc = row_field(row, WARP_HAS_ERROR_PC);
        warp.error_pc = row_field(row, WARP_ERROR_PC);
        warp.lanes_in_driver = row_field(row, WARP_SYSCALL_LANES);
        uint64_t scope = row_field(row, WARP_BARRIER_SCOPE);
        warp.barrier_scope = scope < BARRIER_SCOPE_COUNT ? scope : BARRIER_NONE;
        warp.barrier_text = row_string(dump, row, WARP_BARRIER_TEXT);
        warp.handle = (struct place){warps.index, index};
        visit(context, &warp);
    }
}

void dump_visit(struct target *target, sm_visitor *visit_sm, warp_visitor *visit_warp,
                void *context) {
    struct dump *dump = dump_of(target);
    for (const struct dump_device *device = dump->devices;
         device < dump->devices + dump->device_count; device++) {
        struct section sms = sections_child(&dump->sections, device->device.handle, SECTION_SMS);
        for (uint32_t index = 0; index < MIN(section_rows(&sms), MOST_SMS); index++) {
            struct bytes row = section_row(&sms, index);
            struct sm sm = {&device->device,
                            row_field(row, SM_EXCEPTION),
                            row_field(row, SM_HAS_ERROR_PC),
                            row_field(row, SM_ERROR_PC),
                            row_string(dump, row, SM_EXCEPTION_TEXT),
                            row_field(row, SM_HAS_TARGET_BLOCK),
                            row_dim3(row, SM_TARGET_BLOCK)};
            visit_sm(context, &sm);
            struct section blocks =
                sections_child(&dump->sections, (struct place){sms.index, index}, SECTION_BLOCKS);
            for (uint32_t slot = 0; slot < MIN(section_rows(&blocks), MOST_BLOCKS_PER_SM); slot++) {
                struct bytes block = section_row(&blocks, slot);
                struct warp warp = {.sm = sm,
                                    .grid = grid_with_id(device, row_field(block, BLOCK_GRID)),
                                    .block = row_dim3(block, BLOCK_INDEX),
                                    .block_handle = {blocks.index, slot}};
                visit_block(dump, warp, visit_warp, context);
            }
        }
    }
}

size_t dump_lanes(struct target *target, const struct warp *warp, struct lane lanes[WARP_SIZE]) {
    struct section table = sections_child(&dump_of(target)->sections, warp->handle, SECTION_LANES);
    size_t count = 0, rows = MIN(section_rows(&table), WARP_SIZE);
    for (uint32_t index = 0; index < rows; index++)
        __builtin_prefetch(section_row(&table, index).data);
    for (uint32_t index = 0; index < rows; index++) {
        struct bytes row = section_row(&table, index);
        uint32_t number = row_field(row, LANE_NUMBER);
        if (number < WARP_SIZE && warp->valid_lanes >> number & 1)
            lanes[count++] = (struct lane){number,
                                           row_field(row, LANE_EXCEPTION),
                                           row_dim3(row, LANE_THREAD),
                                           row_field(row, LANE_PC),
                                           {table.index, index},
                                           warp->lanes_in_driver >> number & 1 ||
                                               row_field(row, LANE_SYSCALL_DEPTH)};
    }
    return count;
}

size_t dump_backtrace(struct target *target, const struct lane *lane, uint64_t *addresses,
                      size_t most) {
    struct section table =
        sections_child(&dump_of(target)->sections, lane->handle, SECTION_BACKTRACE);
    size_t rows = MIN(section_rows(&table), MOST_FRAMES), count = MIN(rows, most);
    memset(addresses, 0, count * sizeof(*addresses));
    for (uint32_t index = 0; index < rows; index++) {
        struct bytes row = section_row(&table, index);
        if (row_field(row, FRAME_LEVEL) < count)
            addresses[row_field(row, FRAME_LEVEL)] = row_field(row, FRAME_RETURN_ADDRESS);
    }
    return count;
}

static uint32_t read_words(struct dump *dump, struct place owner, enum section_kind kind,
                           uint32_t *words, size_t most) {
    struct bytes bytes = sections_child(&dump->sections, owner, kind).bytes;
    size_t count = MIN(bytes.size / sizeof(*words), most);
    bytes_copy(bytes, 0, count * sizeof(*words), words);
    return count;
}

void dump_registers(struct target *target, const struct thread *thread, struct register_file *own,
                    struct register_file *uniform) {
    struct dump *dump = dump_of(target);
    struct place lane = thread->lane.handle, warp = thread->warp.handle;
    own->word_count = read_words(dump, lane, SECTION_REGISTERS, own->words, MAX_REGISTERS);
    own->predicate_count =
        read_words(dump, lane, SECTION_PREDICATES, own->predicates, PREDICATE_COUNT);
    uniform->word_count =
        read_words(dump, warp, SECTION_UNIFORM_REGISTERS, uniform->words, MAX_REGISTERS);
    uniform->predicate_count =
        read_words(dump, warp, SECTION_UNIFORM_PREDICATES, uniform->predicates, PREDICATE_COUNT);
}
