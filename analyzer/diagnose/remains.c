#include "diagnose/remains.h"

#include "knowledge/addresses.h"
#include "replay/replay.h"

// With fewer lanes, loaded data can look like addresses by chance.
enum {
    LANES_THAT_SHOW_A_PATTERN = 8,
    MOST_UNLIKE = 2,
    SMALLEST_UPPER_WORD = 0x100
};

static struct maybe saved_word(const struct remains *remains, unsigned slot) {
    if (slot_is_constant(slot))
        return just(slot >= SLOT_P0);
    const struct register_file *file =
        slot < SLOT_UR0 || (slot >= SLOT_P0 && slot < SLOT_UP0) ? &remains->own : &remains->uniform;
    unsigned number = slot - (slot < SLOT_UR0   ? SLOT_R0
                              : slot < SLOT_P0  ? SLOT_UR0
                              : slot < SLOT_UP0 ? SLOT_P0
                                                : SLOT_UP0);
    if (number >= (slot < SLOT_P0 ? file->word_count : file->predicate_count))
        return (struct maybe){0};
    return just(slot < SLOT_P0 ? file->words[number] : file->predicates[number] != 0);
}

struct maybe remaining_word(const struct remains *remains, unsigned slot) {
    return remains->intact.slots[slot] || slot_is_constant(slot) ? saved_word(remains, slot)
                                                                 : (struct maybe){0};
}

// The replay's own arithmetic, on a machine that holds the saved registers.
static void find_address(const struct access_site *site, struct remains *remains) {
    struct world world = {.launch = scene_launch(site->scene, &remains->thread)};
    struct machine machine;
    trace_init(&world.trace);
    machine_init(&machine, site->stack.positions[0]);
    for (unsigned slot = 0; slot < SLOT_P0; slot++) {
        struct maybe word = remains->assumes_unfinished && remains->intact.awaited[slot]
                                ? saved_word(remains, slot)
                                : remaining_word(remains, slot);
        if (word.known)
            machine.slots[slot] = trace_given(&world.trace, word.value, true, 0);
    }
    struct access access = step_locate(&(struct step){&world, &machine, site->instruction},
                                       site->operand, site->space);
    remains->address = (struct maybe){access.has_address, access.address};
    remains->space = access.space;
    trace_deinit(&world.trace);
}

static bool is_switched_off(const struct remains *remains, const struct operand *predicate,
                            bool *is_unknown) {
    struct maybe truth = predicate ? remaining_word(remains, predicate->slot) : just(true);
    *is_unknown |= !truth.known;
    return truth.known && predicate && truth.value == predicate->negated;
}

static void read_lane(const struct access_site *site, struct remains *remains) {
    struct target *target = site->scene->target;
    target->operations->registers(target, &remains->thread, &remains->own, &remains->uniform);
    bool is_unknown = !remains->intact.has_passed;
    bool is_skipped = is_switched_off(remains, &site->instruction->guard, &is_unknown);
    remains->is_excluded = is_skipped && remains->intact.has_passed && !site->may_repeat;
    if (site->kind == ACCESS_READ &&
        is_switched_off(remains, instruction_find(site->instruction, OPERAND_PREDICATE),
                        &is_unknown))
        is_unknown = true;
    if (is_unknown || is_skipped)
        return;
    find_address(site, remains);
    remains->assumes_unfinished = !remains->address.known;
    if (remains->assumes_unfinished)
        find_address(site, remains);
}

// Whether a lane's result register holds what a part of an address would. `peer` is another lane's.
static bool looks_like_address(const struct access_site *site, uint64_t address, uint64_t peer) {
    const struct operand *result = &site->instruction->operands[0];
    uint32_t low = address, high = address >> 32;
    if (result->slot != site->operand->slot + 1)
        return low && address % site->size == peer % site->size &&
               (site->size >= 4 || low + UINT16_MAX > 2 * UINT16_MAX);
    return address_is_near_null(address) || (high >= SMALLEST_UPPER_WORD && high == peer >> 32);
}

// Whether a faulting load writes its result is not known. If it has, the warp's lanes hold data or
// zeros there. The guilty lane's address may be unlike the others', but must not be such a zero.
static void judge_unfinished(const struct access_site *site, struct remains *remains,
                             size_t count) {
    size_t lanes = 0, alike = 0;
    const struct remains *last = NULL;
    for (const struct remains *lane = remains; lane < remains + count; lane++) {
        if (!lane->assumes_unfinished || !lane->address.known)
            continue;
        lanes++;
        alike += looks_like_address(site, lane->address.value,
                                    last ? last->address.value : lane->address.value);
        last = lane;
    }
    bool is_unfinished = lanes >= LANES_THAT_SHOW_A_PATTERN && alike + MOST_UNLIKE >= lanes;
    bool is_null = last && address_is_near_null(last->address.value) && alike == lanes;
    for (struct remains *lane = remains; lane < remains + count; lane++)
        if (lane->assumes_unfinished)
            lane->address.known &=
                is_unfinished &&
                (is_null || saved_word(lane, site->instruction->operands[0].slot).value);
}

bool remains_look_guilty(const struct access_site *site, const struct remains *remains) {
    return remains->address.known &&
           suspicion_of(site, &remains->thread, remains->space, remains->address.value,
                        (struct maybe){0}) > SUSPICION_UNTOLD;
}

size_t read_remains(const struct access_site *site, const struct warp *warp,
                    struct remains remains[WARP_SIZE]) {
    struct scene *scene = site->scene;
    struct lane lanes[WARP_SIZE];
    size_t lane_count = scene->target->operations->lanes(scene->target, warp, lanes), count = 0;
    for (size_t i = 0; i < lane_count; i++) {
        struct remains *lane = &remains[count];
        bool stands_with_last = count && lane[-1].thread.lane.pc == lanes[i].pc;
        *lane = (struct remains){{*warp, lanes[i]}};
        lane->intact = stands_with_last
                           ? lane[-1].intact
                           : intact_since(site->stack.positions[0],
                                          program_position(&scene->program, lanes[i].pc));
        read_lane(site, lane);
        count += !lane->is_excluded;
    }
    judge_unfinished(site, remains, count);
    return count;
}
