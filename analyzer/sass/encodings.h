// The language of the decoder's tables. Bits count from 0 to 127.
#pragma once

#include "sass/instruction.h"

// A bit field that picks a modifier. MOD_INVALID, or a value past the list, is not understood.
struct modifier_field {
    uint8_t bit, width, choice_count;
    const uint8_t *choices;
    uint8_t top_bit; // a further, most significant bit that lies elsewhere; or 0
    uint8_t first_arch;
};

enum field_kind {
    FIELD_END,
    FIELD_REGISTER,
    FIELD_UNIFORM_REGISTER,
    FIELD_PREDICATE,
    FIELD_UNIFORM_PREDICATE,
    FIELD_EITHER_PREDICATE, // uniform if the bit before it is set
    FIELD_PREDICATE_FILE,
    // Arithmetic sources. Bits 9-11 say which of B and C is a constant, immediate or uniform.
    FIELD_A,
    FIELD_B,
    FIELD_C,
    FIELD_FLEXIBLE, // the one of B and C that lies at bit 32
    FIELD_NUMBER,   // the offset field, if there is one, holds its upper bits
    FIELD_CONSTANT,
    FIELD_ADDRESS,
    FIELD_TARGET,
    FIELD_DISPLACEMENT, // encoded as a target, but relative to a register
    FIELD_SPECIAL,
    FIELD_BARRIER,
};

enum width_rule {
    ONE_WORD,
    TWO_WORDS,
    FOUR_WORDS,
    BY_SIZE,
    BY_INTEGER_TYPE,
    BY_FLOAT_TYPE,
    BY_SECOND_FLOAT_TYPE,
    TWO_UNLESS_32
};

enum field_flag {
    IS_RESULT = 1 << 0,
    CAN_NEGATE = 1 << 1,
    CAN_ABSOLUTE = 1 << 2,
    HAS_HALVES = 1 << 3,
    HAS_BYTE = 1 << 4,
    IS_OPTIONAL = 1 << 5, // hidden while it has its default
    DEFAULT_FALSE = 1 << 6,
    IS_STORED_INVERTED = 1 << 7,
    HAS_SCALE = 1 << 8,
    IS_SIGNED = 1 << 9,
    IS_NONZERO = 1 << 10,
};

struct operand_field {
    uint8_t kind, bit, width, words, format;
    uint16_t flags;
    uint8_t only_with, never_with; // modifiers; otherwise the operand must have its default
    // Of an address or constant. 0 where there is no such field.
    uint8_t offset_bit, offset_width, offset_shift, uniform_bit, wide_bit, descriptor_bit;
};

struct encoding {
    const char *name;
    uint16_t opcode;      // 12 bits, or 9 with `forms`
    uint16_t twin_opcode; // of the same instruction on the uniform datapath
    uint8_t forms;        // a bit for each value of bits 9-11
    uint8_t operation, space;
    uint16_t first_arch, last_arch; // 0 for no limit
    uint64_t set_bits;              // of bits 64-127: must be set, and mean nothing
    uint64_t ignored_bits;          // of bits 64-127
    struct modifier_field modifiers[MAX_MODIFIERS];
    struct operand_field operands[MAX_OPERANDS];
};

// An instruction that is known only by its name and what it may write.
enum effect {
    WRITES_NOTHING,
    WRITES_REGISTERS,
    WRITES_MANY_REGISTERS,
    WRITES_UNIFORM,
    WRITES_PREDICATE,
    COPIES_IN,
    COPIES_OUT,
    REDUCES_OUT,
    COPIES_EITHER_WAY,
    SYNCHRONISES
};

struct outline {
    uint16_t opcode; // 9 bits
    uint8_t effect;
    const char *name;
};

// Each list ends with a row that has no name.
extern const struct encoding integer_encodings[], float_encodings[], memory_encodings[],
    control_encodings[];
extern const struct outline outlines[];

// Shorthand for the tables.
// clang-format off
#define HIGH(first, count) (((UINT64_C(1) << (count)) - 1) << ((first) - 64))
#define PICK(bit, width, ...) \
    {bit, width, sizeof((const uint8_t[]){__VA_ARGS__}), (const uint8_t[]){__VA_ARGS__}}
#define ALWAYS(name) PICK(0, 0, MOD_##name)
#define FLAG(bit, name) PICK(bit, 1, MOD_NONE, MOD_##name)
#define FLAG_SINCE(arch, bit, name) \
    {bit, 1, 2, (const uint8_t[]){MOD_NONE, MOD_##name}, .first_arch = (arch)}
#define UNLESS(bit, name) PICK(bit, 1, MOD_##name, MOD_NONE)
#define COMBINE(bit) PICK(bit, 2, MOD_AND, MOD_OR, MOD_XOR)

#define FORM(number) (1 << (number))
#define B_FORMS (FORM(1) | FORM(4) | FORM(5) | FORM(6))
#define C_FORMS (FORM(1) | FORM(2) | FORM(3) | FORM(7))
#define ALL_FORMS (B_FORMS | C_FORMS)

#define RD(...) {FIELD_REGISTER, 16, .flags = IS_RESULT, __VA_ARGS__}
#define URD(...) {FIELD_UNIFORM_REGISTER, 16, .flags = IS_RESULT, __VA_ARGS__}
#define PD(bit) {FIELD_PREDICATE, bit, .flags = IS_RESULT}
#define OPTIONAL_PD(bit) {FIELD_PREDICATE, bit, .flags = IS_RESULT | IS_OPTIONAL}
#define REG(bit, ...) {FIELD_REGISTER, bit, __VA_ARGS__}
#define PRED(bit, ...) {FIELD_PREDICATE, bit, __VA_ARGS__}
#define OPTIONAL_PRED(bit) PRED(bit, .flags = IS_OPTIONAL)
#define NUMBER(bit, width, ...) {FIELD_NUMBER, bit, width, __VA_ARGS__}
#define OFFSET(bit, width) .offset_bit = (bit), .offset_width = (width)
#define A(...) {FIELD_A, __VA_ARGS__}
#define B(...) {FIELD_B, __VA_ARGS__}
#define C(...) {FIELD_C, __VA_ARGS__}
#define FLEXIBLE(...) {FIELD_FLEXIBLE, __VA_ARGS__}
#define SIZED .words = BY_SIZE
#define PAIR .words = TWO_WORDS
// clang-format on
