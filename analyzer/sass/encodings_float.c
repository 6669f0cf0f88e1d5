// Floating-point arithmetic and conversions.
#include "sass/encodings.h"

// clang-format off
#define SINGLE .flags = CAN_NEGATE | CAN_ABSOLUTE, .format = AS_FLOAT
#define DOUBLE .flags = CAN_NEGATE | CAN_ABSOLUTE, .format = AS_DOUBLE, PAIR
#define HALVES .flags = CAN_NEGATE | CAN_ABSOLUTE | HAS_HALVES, .format = AS_HALVES
#define UNSWIZZLED_HALVES .flags = CAN_NEGATE | CAN_ABSOLUTE, .format = AS_HALVES
#define ROUND PICK(78, 2, MOD_NONE, MOD_RM, MOD_RP, MOD_RZ)
#define ROUND_TO_INTEGER PICK(78, 2, MOD_NONE, MOD_FLOOR, MOD_CEIL, MOD_TRUNC)
#define FTZ FLAG(80, FTZ)
#define SAT FLAG(77, SAT)
#define COMPARE_BETWEEN(first, last) \
    PICK(76, 4, first, MOD_LT, MOD_EQ, MOD_LE, MOD_GT, MOD_NE, MOD_GE, MOD_NUM, MOD_UNORDERED, \
         MOD_LTU, MOD_EQU, MOD_LEU, MOD_GTU, MOD_NEU, MOD_GEU, last)
#define COMPARE COMPARE_BETWEEN(MOD_F, MOD_T)
#define NO MOD_INVALID
// The sign of an integer type has a bit of its own.
#define INTEGER_TYPE(bit, sign_bit, u64, s64) \
    {bit, 2, 8, (const uint8_t[]){MOD_U8, MOD_U16, MOD_U32, u64, MOD_S8, MOD_S16, MOD_NONE, s64}, \
     sign_bit}
#define INTEGER_SOURCE B(.words = BY_INTEGER_TYPE, .flags = HAS_BYTE, .format = AS_SIGNED)
#define FLOAT_SOURCE(rule) B(SINGLE, .words = (rule))

const struct encoding float_encodings[] = {
    {"FADD", 0x021, 0, C_FORMS, OP_FADD, .modifiers = {FTZ, ROUND, SAT},
     .operands = {RD(), A(SINGLE), FLEXIBLE(SINGLE)}},
    {"FADD", 0, 0x054, C_FORMS, OP_FADD, .modifiers = {FTZ, ROUND, SAT},
     .operands = {RD(), A(SINGLE), C(SINGLE)}},
    {"FMUL", 0x020, 0x056, B_FORMS, OP_FMUL, .set_bits = HIGH(86, 1),
     .modifiers = {FTZ, ROUND, SAT}, .operands = {RD(), A(SINGLE), B(SINGLE)}},
    {"FFMA", 0x023, 0x055, ALL_FORMS, OP_FFMA, .modifiers = {FTZ, ROUND, SAT},
     .operands = {RD(), A(SINGLE), B(SINGLE), C(SINGLE)}},
    {"FMNMX", 0x009, 0x050, B_FORMS, OP_FMNMX, .modifiers = {FTZ, FLAG_SINCE(80, 81, UNORDERED)},
     .operands = {RD(), A(SINGLE), B(SINGLE), PRED(87)}},
    {"FSEL", 0x008, 0x051, B_FORMS, OP_FSEL, .operands = {RD(), A(SINGLE), B(SINGLE), PRED(87)}},
    {"FSET", 0x00a, 0, B_FORMS, OP_FSET, .modifiers = {ALWAYS(BF), COMPARE, FTZ, COMBINE(74)},
     .operands = {RD(), A(SINGLE), B(SINGLE), PRED(87)}},
    {"FSETP", 0x00b, 0x053, B_FORMS, OP_FSETP, .modifiers = {COMPARE, FTZ, COMBINE(74)},
     .operands = {PD(81), PD(84), A(SINGLE), B(SINGLE), PRED(87)}},
    {"FCHK", 0x102, 0, B_FORMS, OP_FCHK, .operands = {PD(81), A(SINGLE), B(SINGLE)}},
    {"MUFU", 0x108, 0, B_FORMS, OP_MUFU,
     .modifiers = {PICK(74, 4, MOD_COS, MOD_SIN, MOD_EX2, MOD_LG2, MOD_RCP, MOD_RSQ, MOD_RCP64H,
                        MOD_RSQ64H, MOD_SQRT)},
     .operands = {RD(), B(SINGLE)}},

    {"DADD", 0x029, 0, C_FORMS, OP_FADD, .modifiers = {ROUND},
     .operands = {RD(PAIR), A(DOUBLE), C(DOUBLE)}},
    {"DMUL", 0x028, 0, B_FORMS, OP_FMUL, .modifiers = {ROUND},
     .operands = {RD(PAIR), A(DOUBLE), B(DOUBLE)}},
    {"DFMA", 0x02b, 0, ALL_FORMS, OP_FFMA, .modifiers = {ROUND},
     .operands = {RD(PAIR), A(DOUBLE), B(DOUBLE), C(DOUBLE)}},
    {"DSETP", 0x02a, 0, C_FORMS, OP_FSETP,
     .modifiers = {COMPARE_BETWEEN(MOD_MINIMUM, MOD_MAXIMUM), COMBINE(74)},
     .operands = {PD(81), PD(84), A(DOUBLE), FLEXIBLE(DOUBLE), PRED(87)}},

    {"HADD2", 0x030, 0, C_FORMS, OP_HADD2,
     .modifiers = {FLAG_SINCE(90, 85, BF16_V2), FTZ, SAT},
     .operands = {RD(), A(HALVES), FLEXIBLE(HALVES)}},
    {"HADD2", 0x030, 0, C_FORMS & ~FORM(2), OP_HADD2, .set_bits = HIGH(78, 1),
     .modifiers = {ALWAYS(F32), FTZ, SAT},
     .operands = {RD(), A(.flags = CAN_NEGATE | HAS_HALVES), FLEXIBLE(HALVES)}},
    {"HMUL2", 0x032, 0, B_FORMS, OP_HMUL2,
     .modifiers = {FLAG_SINCE(90, 85, BF16_V2), FTZ, SAT},
     .operands = {RD(), A(HALVES), B(HALVES)}},
    {"HFMA2", 0x031, 0, ALL_FORMS, OP_HFMA2,
     .modifiers = {FLAG_SINCE(80, 85, BF16_V2), FTZ, SAT},
     .operands = {RD(), A(HALVES), B(HALVES), C(HALVES)}},
    {"HFMA2", 0x035, 0, ALL_FORMS, OP_HFMA2, .first_arch = 80, .last_arch = 99,
     .modifiers = {ALWAYS(MMA), FLAG_SINCE(90, 85, BF16_V2), FTZ, SAT},
     .operands = {RD(), A(UNSWIZZLED_HALVES), B(UNSWIZZLED_HALVES), C(UNSWIZZLED_HALVES)}},
    {"HSETP2", 0x034, 0, C_FORMS, OP_HSETP2,
     .modifiers = {FLAG_SINCE(90, 65, BF16_V2), COMPARE, FLAG(71, H_AND), FTZ, COMBINE(69)},
     .operands = {PD(81), PD(84), A(HALVES), FLEXIBLE(HALVES), PRED(87)}},

    {"F2F", 0x104, 0x05b, B_FORMS, OP_F2F,
     .modifiers = {FTZ, PICK(75, 3, NO, MOD_F16, NO, NO, MOD_BF16), PICK(84, 2, NO, NO, MOD_F32),
                   ROUND},
     .operands = {RD(), FLOAT_SOURCE(ONE_WORD)}},
    {"F2F", 0x110, 0, B_FORMS, OP_F2F,
     .modifiers = {FTZ, PICK(75, 3, NO, MOD_F16, MOD_F32, MOD_F64, MOD_BF16),
                   PICK(84, 2, NO, NO, MOD_F32, MOD_F64), ROUND},
     .operands = {RD(.words = BY_FLOAT_TYPE), FLOAT_SOURCE(BY_SECOND_FLOAT_TYPE)}},
    {"F2I", 0x105, 0x05c, B_FORMS, OP_F2I,
     .modifiers = {FTZ, INTEGER_TYPE(75, 72, NO, NO), PICK(84, 2, NO, MOD_F16, MOD_NONE),
                   ROUND_TO_INTEGER, FLAG(77, NTZ)},
     .operands = {RD(), FLOAT_SOURCE(ONE_WORD)}},
    {"F2I", 0x111, 0, B_FORMS, OP_F2I,
     .modifiers = {FTZ, INTEGER_TYPE(75, 72, MOD_U64, MOD_S64),
                   PICK(84, 2, NO, MOD_F16, MOD_NONE, MOD_F64), ROUND_TO_INTEGER, FLAG(77, NTZ)},
     .operands = {RD(.words = BY_INTEGER_TYPE), FLOAT_SOURCE(BY_FLOAT_TYPE)}},
    {"I2F", 0x106, 0x05a, B_FORMS, OP_I2F,
     .modifiers = {PICK(75, 3, NO, MOD_F16, MOD_NONE, NO, MOD_BF16), INTEGER_TYPE(84, 74, NO, NO),
                   ROUND},
     .operands = {RD(), INTEGER_SOURCE}},
    {"I2F", 0x112, 0, B_FORMS, OP_I2F,
     .modifiers = {PICK(75, 3, NO, MOD_F16, MOD_NONE, MOD_F64, MOD_BF16),
                   INTEGER_TYPE(84, 74, MOD_U64, MOD_S64), ROUND},
     .operands = {RD(.words = BY_FLOAT_TYPE), INTEGER_SOURCE}},
    {"I2FP", 0x045, 0x05e, B_FORMS, OP_I2F, .first_arch = 86,
     .set_bits = HIGH(76, 1) | HIGH(85, 1),
     .modifiers = {ALWAYS(F32), PICK(74, 1, MOD_U32, MOD_S32), PICK(78, 2, MOD_NONE, NO, NO, MOD_RZ)},
     .operands = {RD(), B(.format = AS_SIGNED)}},
    {"FRND", 0x107, 0x05d, B_FORMS, OP_FRND, .set_bits = HIGH(76, 1) | HIGH(85, 1),
     .modifiers = {FTZ, ROUND_TO_INTEGER}, .operands = {RD(), B(SINGLE)}},
    {"FRND", 0x113, 0, B_FORMS, OP_FRND, .set_bits = HIGH(75, 2) | HIGH(84, 2),
     .modifiers = {ALWAYS(F64), ROUND_TO_INTEGER}, .operands = {RD(PAIR), B(DOUBLE)}},
    {"F2FP", 0x03e, 0, B_FORMS, OP_F2FP, .first_arch = 80, .last_arch = 88, .set_bits = HIGH(64, 8),
     .modifiers = {FLAG(75, RELU), FLAG(76, BF16), ALWAYS(PACK_AB)},
     .operands = {RD(), A(), B(.format = AS_FLOAT)}},
    {"F2FP", 0x03e, 0, B_FORMS, OP_F2FP, .first_arch = 89, .set_bits = HIGH(64, 8),
     .modifiers = {FLAG(75, RELU), PICK(76, 1, MOD_F16, MOD_BF16), ALWAYS(F32), ALWAYS(PACK_AB)},
     .operands = {RD(), A(), B(.format = AS_FLOAT)}},
    {0},
};
