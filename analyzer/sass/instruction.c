#include "sass/instruction.h"

static const struct {
    const char *text;
    uint8_t size, dtype;
} modifiers[MODIFIER_COUNT] = {
#define WORD(name) [MOD_##name] = {#name, 0, DTYPE_UNKNOWN},
#define PHRASE(name, text) [MOD_##name] = {text, 0, DTYPE_UNKNOWN},
#define TYPE(name, text, bytes, dtype) [MOD_##name] = {text, bytes, DTYPE_##dtype},
#include "sass/modifiers.def"
};

const char *modifier_text(enum modifier modifier) {
    return modifiers[modifier].text;
}

unsigned modifier_size(enum modifier modifier) {
    return modifiers[modifier].size;
}

const struct operand *instruction_find(const struct instruction *instruction,
                                       enum operand_kind kind) {
    for (unsigned i = instruction->operand_count; i-- > 0;)
        if (instruction->operands[i].kind == kind)
            return &instruction->operands[i];
    return NULL;
}

enum dtype instruction_integer_type(const struct instruction *instruction) {
    for (unsigned i = 0; i < instruction->modifier_count; i++) {
        enum dtype dtype = modifiers[instruction->modifiers[i]].dtype;
        if (dtype && !dtype_is_float(dtype))
            return dtype;
    }
    return DTYPE_INT32;
}

enum dtype instruction_float_type(const struct instruction *instruction, unsigned index) {
    for (unsigned i = 0; i < instruction->modifier_count; i++) {
        enum dtype dtype = modifiers[instruction->modifiers[i]].dtype;
        if (dtype_is_float(dtype) && index-- == 0)
            return dtype;
    }
    return DTYPE_FLOAT32;
}

static bool is_zero(const struct operand *operand) {
    return operand->kind == OPERAND_REGISTER && slot_is_constant(operand->slot);
}

static const struct operand *copied_by_addition(const struct instruction *instruction) {
    const struct operand *term = NULL;
    for (unsigned i = 1; i < instruction->result_count; i++)
        if (!slot_is_constant(instruction->operands[i].slot))
            return NULL;
    for (unsigned i = 0; i < instruction_source_count(instruction); i++) {
        const struct operand *source = instruction_source(instruction, i);
        if (source->kind == OPERAND_PREDICATE || is_zero(source))
            continue;
        if (term)
            return NULL;
        term = source;
    }
    return term;
}

const struct operand *instruction_copied(const struct instruction *instruction) {
    static const struct operand zero = {.kind = OPERAND_REGISTER, .slot = SLOT_RZ, .words = 2};
    const struct operand *sources = instruction_source(instruction, 0), *copied = NULL;
    if (instruction_has(instruction, MOD_X))
        return NULL;
    switch (instruction->operation) {
    case OP_MOV:
        copied = sources;
        break;
    case OP_LDC:
        copied = instruction->size >= 4 ? sources : NULL;
        break;
    case OP_S2R:
        copied = sources->value == SR_ZERO ? &zero : NULL;
        break;
    case OP_IADD:
        copied = copied_by_addition(instruction);
        break;
    case OP_IMAD:
        if (instruction->result_count == 1 && (is_zero(&sources[0]) || is_zero(&sources[1])))
            copied = &sources[2];
        break;
    case OP_HFMA2: // -0 * 0 + constant
        if (is_zero(&sources[0]) && is_zero(&sources[1]) &&
            sources[0].negated != sources[1].negated && sources[2].kind == OPERAND_IMMEDIATE &&
            !instruction_has(instruction, MOD_SAT) && !instruction_has(instruction, MOD_FTZ))
            copied = &sources[2];
        break;
    default:
        break;
    }
    return copied && !copied->negated && !copied->inverted ? copied : NULL;
}

bool instruction_writes(const struct instruction *instruction, unsigned slot) {
    for (unsigned i = 0; i < instruction->result_count; i++) {
        const struct operand *result = &instruction->operands[i];
        bool is_storage = result->kind == OPERAND_PREDICATE_FILE || !slot_is_constant(result->slot);
        if (is_storage && slot - result->slot < result->words)
            return true;
    }
    return false;
}

bool instruction_reads(const struct instruction *instruction, unsigned slot) {
    for (unsigned i = 0; i < instruction_source_count(instruction); i++) {
        const struct operand *source = instruction_source(instruction, i);
        bool has_slot = source->kind == OPERAND_REGISTER || source->kind == OPERAND_ADDRESS ||
                        source->kind == OPERAND_CONSTANT;
        if (has_slot && !slot_is_constant(source->slot) &&
            slot - source->slot < (source->kind == OPERAND_CONSTANT ? 1U : source->words))
            return true;
    }
    return false;
}
