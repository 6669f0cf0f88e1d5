#include "diagnose/prober.h"

#include "sass/call_site.h"

// Other values can take a longer way to the same check.
enum {
    DETOUR_STEPS = 400,
    MOST_PROBED_STEPS = 4 * MOST_REPLAY_STEPS
};

void prober_init(struct prober *prober, const struct arrivals *arrivals,
                 const struct arrival *arrival, uint32_t first_step) {
    *prober =
        (struct prober){.arrivals = arrivals, .arrival = arrival, .steps_left = MOST_PROBED_STEPS};
    prober->step_limit = arrival->step + (arrival->step - first_step) + DETOUR_STEPS;
    replay_init(&prober->replay, &arrivals->replay.world.launch, arrivals->replay.goal);
    while (replay_run(&prober->replay, first_step - 1) <= EVENT_ASSERT)
        replay_end_path(&prober->replay);
    checkpoint_init(&prober->checkpoint, &prober->replay);
}

void prober_deinit(struct prober *prober) {
    checkpoint_deinit(&prober->checkpoint);
    replay_deinit(&prober->replay);
}

// A compiler can give one assert several calls.
static bool is_same_assert(const struct prober *prober, const struct machine *machine) {
    static const unsigned slots[] = {ASSERT_MESSAGE, ASSERT_MESSAGE + 1, ASSERT_LINE};
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        const struct value *ours = trace_value(prober_trace(prober), machine->slots[slots[i]]);
        const struct value *original = trace_value(&prober->arrivals->replay.world.trace,
                                                   prober->arrival->machine.slots[slots[i]]);
        if (!value_is_known(ours) || !value_is_known(original) || ours->bits != original->bits)
            return false;
    }
    return true;
}

static bool explains_registers(const struct prober *prober, const struct machine *machine) {
    const struct world *world = &prober->replay.world;
    bool is_held = false;
    for (unsigned number = 0; number < SLOT_RZ; number++) {
        if (!(trace_value(&world->trace, machine->slots[number])->origins & HOLDS_PATCH))
            continue;
        enum agreement agreement = register_agreement(prober->arrivals, world, machine, number);
        if (agreement == DISAGREES)
            return false;
        is_held |= agreement == AGREES;
    }
    return is_held && !registers_refute(prober->arrivals, world, machine);
}

struct outcome probe(struct prober *prober, const struct patch *patches, size_t count) {
    struct replay *replay = &prober->replay;
    if (!prober->steps_left)
        return (struct outcome){VERDICT_OPEN};
    replay_rewind(replay, &prober->checkpoint);
    replay->world.patches = patches;
    replay->world.patch_count = count;
    struct outcome outcome = {VERDICT_PASSES};
    for (enum event event; outcome.verdict != VERDICT_FAILS &&
                           (event = replay_run(replay, prober->step_limit)) <= EVENT_ASSERT;
         replay_end_path(replay)) {
        const struct machine *machine = replay_path(replay);
        const struct value *decision = trace_value(prober_trace(prober), machine->decision);
        bool is_affected =
            decision->origins & FROM_PATCH || (prober->follows_control && machine->is_steered);
        if (!is_affected || (event != EVENT_GOAL && !is_same_assert(prober, machine)))
            continue;
        outcome.explains_registers |= event == EVENT_GOAL && explains_registers(prober, machine);
        outcome.verdict = value_is_known(decision) && !(decision->origins & FROM_GUESS)
                              ? VERDICT_FAILS
                              : VERDICT_OPEN;
        outcome.decision = machine->decision;
    }
    uint64_t cost =
        (uint64_t)(replay->world.steps - prober->checkpoint.saved.world.steps) * (1 + count / 256);
    prober->steps_left -= MIN(prober->steps_left, cost + 1);
    return outcome;
}
