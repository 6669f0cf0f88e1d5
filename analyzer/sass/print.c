#include "sass/print.h"

#include <inttypes.h>
#include <math.h>

static const char *const special_names[] = {
    [SR_LANEID] = "SR_LANEID",
    [SR_TID_X] = "SR_TID.X",
    "SR_TID.Y",
    "SR_TID.Z",
    [SR_CTAID_X] = "SR_CTAID.X",
    "SR_CTAID.Y",
    "SR_CTAID.Z",
    [SR_SWINHI] = "SR_SWINHI",
    [SR_LMEMHIOFF] = "SR_LMEMHIOFF",
    [SR_EQMASK] = "SR_EQMASK",
    "SR_LTMASK",
    "SR_LEMASK",
    "SR_GTMASK",
    "SR_GEMASK",
    [SR_CGA_CTA_ID] = "SR_CgaCtaId",
    [SR_ZERO] = "SRZ",
};

static void print_slot(struct text *text, unsigned slot) {
    if (slot <= SLOT_RZ)
        text_add(text, slot == SLOT_RZ ? "RZ" : "R%u", slot);
    else if (slot <= SLOT_URZ)
        text_add(text, slot == SLOT_URZ ? "URZ" : "UR%u", slot - SLOT_UR0);
    else if (slot <= SLOT_PT)
        text_add(text, slot == SLOT_PT ? "PT" : "P%u", slot - SLOT_P0);
    else
        text_add(text, slot == SLOT_UPT ? "UPT" : "UP%u", slot - SLOT_UP0);
}

static void print_signed(struct text *text, int64_t value) {
    text_add(text, "%s0x%" PRIx64, value < 0 ? "-" : "",
             value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static void print_float(struct text *text, enum dtype dtype, uint64_t bits) {
    double number = dtype_to_double(dtype, bits);
    if (isfinite(number))
        text_add(text, "%.20g", number);
    else
        text_add(text, "%c%s", signbit(number) ? '-' : '+', isnan(number) ? "QNAN" : "INF");
}

static void print_immediate(struct text *text, const struct instruction *instruction,
                            const struct operand *operand) {
    uint64_t bits = operand->value;
    enum dtype half = instruction_has(instruction, MOD_BF16_V2) ? DTYPE_BFLOAT16 : DTYPE_FLOAT16;
    switch ((enum number_format)operand->format) {
    case AS_HEX:
        text_add(text, "0x%" PRIx64, bits);
        break;
    case AS_SIGNED:
        print_signed(text, operand->value);
        break;
    case AS_FLOAT:
        print_float(text, DTYPE_FLOAT32, bits);
        break;
    case AS_DOUBLE:
        print_float(text, DTYPE_FLOAT64, operand->words == 2 ? bits : bits << 32);
        break;
    case AS_HALVES:
        print_float(text, half, bits >> 16);
        text_add(text, ", ");
        print_float(text, half, bits);
        break;
    }
}

// Ends a sum in brackets that has `length` characters so far.
static void print_offset(struct text *text, size_t length, int64_t offset) {
    if (length && offset)
        text_add(text, "+");
    if (offset)
        print_signed(text, offset);
    text_add(text, length || offset ? "]" : "RZ]");
}

static void print_address(struct text *text, const struct instruction *instruction,
                          const struct operand *operand) {
    if (operand->shows_descriptor) {
        text_add(text, "desc[");
        print_slot(text, operand->uniform_slot);
        text_add(text, "]");
    }
    text_add(text, "[");
    size_t start = text->length;
    if (operand->slot != SLOT_RZ || operand->scale || operand->is_descriptor) {
        print_slot(text, operand->slot);
        if (operand->is_wide && (operand->has_uniform || instruction->operation == OP_ASYNC_COPY))
            text_add(text, operand->words == 2 ? ".64" : ".U32");
        if (operand->scale)
            text_add(text, ".X%d", 1 << operand->scale);
    }
    if (operand->has_uniform && !operand->is_descriptor) {
        if (text->length > start)
            text_add(text, "+");
        print_slot(text, operand->uniform_slot);
    }
    print_offset(text, text->length - start, operand->value);
}

static void print_operand(struct text *text, const struct instruction *instruction,
                          const struct operand *operand) {
    static const char *const swizzles[] = {"",    ".H0_H0", ".H1_H1", ".B1",
                                           ".B2", ".B3",    ".H1",    ".F32"};
    if (operand->negated)
        text_add(text, operand->kind == OPERAND_PREDICATE ? "!" : "-");
    text_add(text, "%s%s", operand->inverted ? "~" : "", operand->absolute ? "|" : "");
    switch ((enum operand_kind)operand->kind) {
    case OPERAND_REGISTER:
    case OPERAND_PREDICATE:
        print_slot(text, operand->slot);
        break;
    case OPERAND_IMMEDIATE:
        print_immediate(text, instruction, operand);
        break;
    case OPERAND_ADDRESS:
        print_address(text, instruction, operand);
        break;
    case OPERAND_TARGET:
        print_signed(text, operand->value);
        break;
    case OPERAND_BARRIER:
        text_add(text, "B%" PRId64, operand->value);
        break;
    case OPERAND_PREDICATE_FILE:
        text_add(text, operand->slot == SLOT_P0 ? "PR" : "UPR");
        break;
    case OPERAND_CONSTANT:
        text_add(text, "c[0x%x][", operand->bank);
        if (!slot_is_constant(operand->slot))
            print_slot(text, operand->slot);
        print_offset(text, !slot_is_constant(operand->slot), operand->value);
        break;
    case OPERAND_SPECIAL:
        if (special_names[operand->value])
            text_add(text, "%s", special_names[operand->value]);
        else
            text_add(text, "SR%" PRId64, operand->value);
        break;
    }
    text_add(text, "%s%s", operand->absolute ? "|" : "", swizzles[operand->swizzle]);
}

void instruction_print(const struct instruction *instruction, struct text *text) {
    if (!predicate_is_true(&instruction->guard)) {
        text_add(text, "@");
        print_operand(text, instruction, &instruction->guard);
        text_add(text, " ");
    }
    text_add(text, "%s%s", instruction->is_uniform_twin ? "U" : "",
             instruction->name ? instruction->name : "?");
    if (!instruction->is_exact)
        return;
    for (unsigned i = 0; i < instruction->modifier_count; i++) {
        const char *modifier = modifier_text(instruction->modifiers[i]);
        if (*modifier)
            text_add(text, ".%s", modifier);
    }
    const char *separator = " ";
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        if (instruction->operands[i].hidden)
            continue;
        text_add(text, "%s", separator);
        print_operand(text, instruction, &instruction->operands[i]);
        separator = ", ";
    }
}
