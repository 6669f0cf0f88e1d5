// The execution of one data instruction. Reading operands records them as the inputs of whatever
// is written next, so that the function for an instruction needs only its arithmetic.
#pragma once

#include "replay/launch.h"
#include "replay/machine.h"

enum {
    MOST_INPUTS = 16
};

// What all steps of a replay share.
struct world {
    struct launch launch;
    struct trace trace;
    value_id first_parameter; // each word of the parameters has a value
    uint32_t steps;
    const struct patch *patches;
    size_t patch_count;
};

struct step {
    struct world *world;
    struct machine *machine;
    const struct instruction *instruction;
    value_id
        guard; // VALUE_UNDEFINED if there is none; if it is not known, results merge with the old
    bool is_unknown;  // some input is
    uint16_t origins; // beyond those of the inputs
    uint8_t kind, input_count;
    struct input inputs[MOST_INPUTS];
};

// Up to 64 bits, of which only some may be known.
struct partial {
    uint64_t bits, known;
};

typedef void handler(struct step *step);
// By operation. Each table has the handlers of one file.
extern handler *const integer_handlers[OPERATION_COUNT],
    *const float_handlers[OPERATION_COUNT], *const memory_handlers[OPERATION_COUNT];

void step_execute(struct step *step);
// For an instruction whose guard is false: what it leaves alone then depends on that guard.
void step_skip(struct step *step);

static inline bool step_has(const struct step *step, enum modifier modifier) {
    return instruction_has(step->instruction, modifier);
}

static inline const struct operand *step_source(const struct step *step, unsigned index) {
    return instruction_source(step->instruction, index);
}

static inline const struct value *step_value(const struct step *step, value_id id) {
    return trace_value(&step->world->trace, id);
}

// One word of an operand, without its decorations and without recording it.
value_id step_word(struct step *step, const struct operand *operand, unsigned word);
// The word of a constant bank that holds the operand's first byte, plus `word`.
value_id step_constant(struct step *step, const struct operand *operand, unsigned word,
                       unsigned *byte);
void step_use(struct step *step, value_id id, enum role role);
// An operand's bits, without its decorations.
struct partial step_read(struct step *step, const struct operand *operand, enum role role);
// A predicate in bit 0, with its negation.
struct partial step_test(struct step *step, const struct operand *operand, enum role role);

// Writes result `index`, which is known if every input is.
void step_write(struct step *step, unsigned index, uint64_t bits);
void step_write_partial(struct step *step, unsigned index, struct partial value);
void step_write_predicate(struct step *step, unsigned index, struct partial truth);
// Puts an existing value into one word of a result.
void step_set(struct step *step, const struct operand *result, unsigned word, value_id id);
// Where an address operand points. The access has no kind yet, and is not recorded.
struct access step_locate(struct step *step, const struct operand *operand,
                          enum address_space space);
// A result becomes a value from other threads.
void step_receive(struct step *step, const struct operand *result);
// Result 0 becomes source 0 if the predicate in source 2 is true, and otherwise source 1.
void step_select(struct step *step);
// Writes both results of a comparison, combined with the predicate `other`.
void step_write_comparison(struct step *step, struct partial outcome, const struct operand *other);
// An outcome combined with a predicate by the instruction's AND, OR or XOR.
struct partial step_combine(const struct step *step, struct partial outcome, struct partial other);
// Whether the instruction's comparison holds for operands that stand in this relation.
enum relation {
    IS_LESS = 1,
    IS_EQUAL = 2,
    IS_GREATER = 4,
    IS_UNORDERED = 8
};
bool comparison_holds(const struct instruction *instruction, enum relation relation);

static inline struct partial step_result(const struct step *step, uint64_t bits) {
    return (struct partial){bits, step->is_unknown ? 0 : UINT64_MAX};
}
