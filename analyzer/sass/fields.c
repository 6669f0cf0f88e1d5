#include "sass/fields.h"

enum {
    FORM_BIT = 9,
    UNIFORM_FORM_BIT = 91, // the instruction names a uniform register
    BANK_BIT = 54,
    OWN_DESCRIPTOR_BIT = 101,
    SCALE_BIT = 78,
    FIRST_UNIFORM_ARCH = 75, // also the first to scale shared addresses
};

enum form {
    FORM_REGISTERS = 1,
    FORM_C_IMMEDIATE,
    FORM_C_CONSTANT,
    FORM_B_IMMEDIATE,
    FORM_B_CONSTANT,
    FORM_B_UNIFORM,
    FORM_C_UNIFORM
};

// Where a source's register and its decorations lie.
struct position {
    uint8_t bit, negate_bit, absolute_bit, swizzle_bit;
};

static const struct position AT_24 = {24, 72, 73, 74}, AT_32 = {32, 63, 62, 60},
                             AT_64 = {64, 75, 74, 0}, HALVES_AT_64 = {64, 84, 83, 81};

static unsigned words_of(const struct instruction *instruction, enum width_rule rule) {
    switch (rule) {
    case ONE_WORD:
        break;
    case TWO_WORDS:
        return 2;
    case FOUR_WORDS:
        return 4;
    case BY_SIZE:
        return (instruction->size + 3U) / 4;
    case BY_INTEGER_TYPE:
        return (dtype_size(instruction_integer_type(instruction)) + 3) / 4;
    case BY_FLOAT_TYPE:
        return (dtype_size(instruction_float_type(instruction, 0)) + 3) / 4;
    case BY_SECOND_FLOAT_TYPE:
        return (dtype_size(instruction_float_type(instruction, 1)) + 3) / 4;
    case TWO_UNLESS_32:
        return instruction_has(instruction, MOD_B32) ? 1 : 2;
    }
    return 1;
}

static uint16_t read_register(struct field_reader *reader, unsigned bit, bool is_uniform,
                              unsigned words) {
    unsigned width = is_uniform && reader->instruction->arch < 100 ? 6 : 8;
    unsigned number = take_bits(reader, bit, width), zero = is_uniform ? SLOT_URZ : SLOT_RZ;
    reader->failed |= is_uniform && reader->instruction->arch < FIRST_UNIFORM_ARCH;
    if (number == low_bits(width))
        return zero;
    unsigned slot = (is_uniform ? SLOT_UR0 : SLOT_R0) + number;
    reader->failed |= slot + words > zero;
    return MIN(slot, zero);
}

static void read_predicate(struct field_reader *reader, const struct operand_field *field,
                           bool is_uniform, struct operand *operand) {
    unsigned number =
        take_bits(reader, field->bit, 3) ^ (field->flags & IS_STORED_INVERTED ? 7 : 0);
    reader->failed |= is_uniform && reader->instruction->arch < FIRST_UNIFORM_ARCH;
    operand->kind = OPERAND_PREDICATE;
    operand->slot = (is_uniform ? SLOT_UP0 : SLOT_P0) + number;
    operand->negated = !(field->flags & IS_RESULT) && take_bits(reader, field->bit + 3, 1);
}

static void read_byte_selector(struct field_reader *reader, unsigned bit, struct operand *operand) {
    unsigned selector = take_bits(reader, bit, 2),
             size = dtype_size(instruction_integer_type(reader->instruction));
    if (!selector)
        return;
    if (size == 1 || reader->instruction->operation == OP_R2P)
        operand->swizzle = SWIZZLE_B1 + selector - 1;
    else if (size == 2 && selector == 1)
        operand->swizzle = SWIZZLE_H1;
    else
        reader->failed = true;
}

static void read_decorations(struct field_reader *reader, const struct operand_field *field,
                             struct position at, struct operand *operand) {
    if (field->flags & CAN_NEGATE && take_bits(reader, at.negate_bit, 1)) {
        // The upper word of a negation takes its carry from a predicate.
        operand->inverted = instruction_has(reader->instruction, MOD_X);
        operand->negated = !operand->inverted;
    }
    operand->absolute = field->flags & CAN_ABSOLUTE && take_bits(reader, at.absolute_bit, 1);
    if (field->flags & HAS_BYTE)
        read_byte_selector(reader, at.swizzle_bit, operand);
    if (field->flags & HAS_HALVES) {
        unsigned swizzle = take_bits(reader, at.swizzle_bit, 2);
        reader->failed |= swizzle == 1 && (operand->kind != OPERAND_CONSTANT || operand->absolute ||
                                           reader->instruction->arch >= 80);
        operand->swizzle = swizzle == 1 ? SWIZZLE_F32
                           : swizzle    ? SWIZZLE_H0_H0 + swizzle - 2
                                        : SWIZZLE_NONE;
    }
}

static void read_immediate(struct field_reader *reader, struct operand *operand) {
    uint64_t bits = take_bits(reader, 32, 32);
    const struct instruction *instruction = reader->instruction;
    operand->kind = OPERAND_IMMEDIATE;
    if (operand->format == AS_FLOAT &&
        (operand->words == 2 || instruction_has(instruction, MOD_RCP64H) ||
         instruction_has(instruction, MOD_RSQ64H)))
        operand->format = AS_DOUBLE;
    if (instruction->operation == OP_I2F && instruction_has(instruction, MOD_U32))
        operand->format = AS_HEX;
    if (operand->format == AS_DOUBLE && operand->words == 2)
        operand->value = (int64_t)(bits << 32);
    else
        operand->value = operand->format == AS_SIGNED ? sign_extended(bits, 32) : (int64_t)bits;
    // How a 16-bit source takes an immediate, or a 64-bit one an unsigned immediate, is not known.
    bool converts = (instruction->operation == OP_I2F &&
                     dtype_size(instruction_integer_type(instruction)) != 4) ||
                    instruction->operation == OP_F2I;
    reader->failed |= converts || (operand->words == 2 && operand->format == AS_HEX);
}

static void read_source(struct field_reader *reader, const struct operand_field *field,
                        struct operand *operand) {
    enum form form = (unsigned)(reader->bits >> FORM_BIT) & 7;
    bool c_is_flexible =
        form == FORM_C_IMMEDIATE || form == FORM_C_CONSTANT || form == FORM_C_UNIFORM;
    bool is_flexible =
        field->kind == FIELD_FLEXIBLE || field->kind == (c_is_flexible ? FIELD_C : FIELD_B);
    bool is_uniform = reader->instruction->is_uniform_twin;
    struct position at = field->kind == FIELD_A       ? AT_24
                         : is_flexible                ? AT_32
                         : field->format == AS_HALVES ? HALVES_AT_64
                                                      : AT_64;
    if (is_flexible && (form == FORM_B_IMMEDIATE || form == FORM_C_IMMEDIATE)) {
        read_immediate(reader, operand);
        return;
    }
    if (is_flexible && (form == FORM_B_CONSTANT || form == FORM_C_CONSTANT)) {
        operand->kind = OPERAND_CONSTANT;
        operand->slot = SLOT_RZ;
        operand->bank = take_bits(reader, BANK_BIT, 5);
        operand->value = 4 * sign_extended(take_bits(reader, 40, 14), 14);
        reader->failed |= is_uniform;
    } else {
        if (is_flexible && form != FORM_REGISTERS) {
            reader->failed |= is_uniform || !take_bits(reader, UNIFORM_FORM_BIT, 1);
            is_uniform = true;
        }
        operand->slot = read_register(reader, at.bit, is_uniform, operand->words);
    }
    read_decorations(reader, field, at, operand);
}

static int64_t read_offset(struct field_reader *reader, const struct operand_field *field) {
    return sign_extended(take_bits(reader, field->offset_bit, field->offset_width),
                         field->offset_width) *
           (1 << field->offset_shift);
}

static void read_constant(struct field_reader *reader, const struct operand_field *field,
                          struct operand *operand) {
    operand->kind = OPERAND_CONSTANT;
    operand->bank = take_bits(reader, BANK_BIT, 5);
    operand->value = read_offset(reader, field);
    operand->slot = SLOT_RZ;
    if (field->bit)
        operand->slot = read_register(reader, field->bit, false, 1);
    if (field->uniform_bit)
        operand->slot = read_register(reader, field->uniform_bit, true, 1);
}

static void read_address(struct field_reader *reader, const struct operand_field *field,
                         struct operand *operand) {
    operand->kind = OPERAND_ADDRESS;
    operand->is_wide = operand->words == 2;
    operand->value = read_offset(reader, field);
    operand->has_uniform = field->uniform_bit && take_bits(reader, UNIFORM_FORM_BIT, 1);
    if (operand->has_uniform) {
        operand->uniform_slot = read_register(reader, field->uniform_bit, true, operand->words);
        operand->is_descriptor =
            field->descriptor_bit && take_bits(reader, field->descriptor_bit, 1);
        operand->shows_descriptor =
            operand->is_descriptor &&
            (reader->instruction->arch >= 90 || take_bits(reader, OWN_DESCRIPTOR_BIT, 1));
        if (field->wide_bit && !take_bits(reader, field->wide_bit, 1))
            operand->words = 1;
        reader->failed |= operand->is_descriptor && operand->words == 1;
    }
    operand->slot = read_register(reader, field->bit, false, operand->words);
    unsigned scale = field->flags & HAS_SCALE && reader->instruction->arch >= FIRST_UNIFORM_ARCH
                         ? take_bits(reader, SCALE_BIT, 2)
                         : 0;
    operand->scale = scale ? scale + 1 : 0;
    // Without a register, an offset has no sign and there is nothing to scale.
    reader->failed |=
        operand->slot == SLOT_RZ && (scale || (!operand->has_uniform && operand->value < 0));
}

// From sm_90, the low bits of a jump's distance lie apart from the rest.
static int64_t read_distance(struct field_reader *reader, const struct operand_field *field) {
    if (field->bit)
        return sign_extended(take_bits(reader, field->bit, field->width), field->width) *
               (1 << field->offset_shift);
    int64_t distance = sign_extended(take_bits(reader, 34, 48), 48);
    if (reader->instruction->arch >= 90)
        distance = distance * 256 + (int64_t)take_bits(reader, 16, 8);
    return 4 * distance;
}

static bool has_default(const struct operand_field *field, const struct operand *operand) {
    if (operand->kind == OPERAND_IMMEDIATE)
        return (uint64_t)operand->value == low_bits(field->width + field->offset_width);
    return slot_is_constant(operand->slot) && operand->negated == !!(field->flags & DEFAULT_FALSE);
}

static void read_kind(struct field_reader *reader, const struct operand_field *field,
                      struct operand *operand) {
    const struct instruction *instruction = reader->instruction;
    bool is_twin = instruction->is_uniform_twin;
    switch ((enum field_kind)field->kind) {
    case FIELD_END:
        break;
    case FIELD_REGISTER:
    case FIELD_UNIFORM_REGISTER:
        // `width` is the position of the one decoration that such a field can have.
        operand->slot = read_register(
            reader, field->bit, is_twin || field->kind == FIELD_UNIFORM_REGISTER, operand->words);
        if (field->flags & HAS_BYTE)
            read_byte_selector(reader, field->width, operand);
        operand->inverted = field->flags & CAN_NEGATE && instruction->arch < 100 &&
                            take_bits(reader, field->width, 1);
        break;
    case FIELD_PREDICATE:
    case FIELD_UNIFORM_PREDICATE:
        read_predicate(reader, field, is_twin || field->kind == FIELD_UNIFORM_PREDICATE, operand);
        break;
    case FIELD_EITHER_PREDICATE:
        read_predicate(reader, field, is_twin || take_bits(reader, field->bit - 1, 1), operand);
        break;
    case FIELD_PREDICATE_FILE:
        operand->kind = OPERAND_PREDICATE_FILE;
        operand->slot = instruction->name[0] == 'U' ? SLOT_UP0 : SLOT_P0;
        operand->words = SLOT_PT - SLOT_P0;
        break;
    case FIELD_A:
    case FIELD_B:
    case FIELD_C:
    case FIELD_FLEXIBLE:
        read_source(reader, field, operand);
        break;
    case FIELD_NUMBER:
        operand->kind = OPERAND_IMMEDIATE;
        operand->value = (int64_t)take_bits(reader, field->bit, field->width);
        if (field->offset_width)
            operand->value |= (int64_t)take_bits(reader, field->offset_bit, field->offset_width)
                              << field->width;
        reader->failed |= field->flags & IS_NONZERO && !operand->value;
        if (field->flags & IS_SIGNED)
            operand->value = sign_extended(operand->value, field->width);
        break;
    case FIELD_CONSTANT:
        read_constant(reader, field, operand);
        break;
    case FIELD_ADDRESS:
        read_address(reader, field, operand);
        break;
    case FIELD_TARGET:
        operand->kind = OPERAND_TARGET;
        operand->value =
            (int64_t)instruction->offset + INSTRUCTION_SIZE + read_distance(reader, field);
        break;
    case FIELD_DISPLACEMENT:
        operand->kind = OPERAND_IMMEDIATE;
        operand->words = 2;
        operand->value = read_distance(reader, field);
        break;
    case FIELD_SPECIAL:
        operand->kind = OPERAND_SPECIAL;
        operand->value = (int64_t)take_bits(reader, field->bit, 8);
        break;
    case FIELD_BARRIER:
        operand->kind = OPERAND_BARRIER;
        operand->value = (int64_t)take_bits(reader, field->bit, 4);
        break;
    }
}

struct operand read_operand_field(struct field_reader *reader, const struct operand_field *field) {
    const struct instruction *instruction = reader->instruction;
    struct operand operand = {.words = words_of(instruction, field->words),
                              .format = field->format};
    read_kind(reader, field, &operand);
    bool is_unused = (field->only_with && !instruction_has(instruction, field->only_with)) ||
                     (field->never_with && instruction_has(instruction, field->never_with));
    reader->failed |= is_unused && !has_default(field, &operand);
    operand.hidden = is_unused || (field->flags & IS_OPTIONAL && has_default(field, &operand));
    return operand;
}
