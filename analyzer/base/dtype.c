#include "base/dtype.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/bytes.h"

static const struct {
    const char *name;
    uint8_t size;
    bool is_signed;
    uint8_t fraction_bits; // of a float
} types[] = {
    [DTYPE_UNKNOWN] = {NULL, 0, false, 0},        [DTYPE_BOOL] = {"bool", 1, false, 0},
    [DTYPE_INT8] = {"int8", 1, true, 0},          [DTYPE_UINT8] = {"uint8", 1, false, 0},
    [DTYPE_INT16] = {"int16", 2, true, 0},        [DTYPE_UINT16] = {"uint16", 2, false, 0},
    [DTYPE_INT32] = {"int32", 4, true, 0},        [DTYPE_UINT32] = {"uint32", 4, false, 0},
    [DTYPE_INT64] = {"int64", 8, true, 0},        [DTYPE_UINT64] = {"uint64", 8, false, 0},
    [DTYPE_POINTER] = {"pointer", 8, false, 0},   [DTYPE_FLOAT16] = {"float16", 2, false, 10},
    [DTYPE_BFLOAT16] = {"bfloat16", 2, false, 7}, [DTYPE_FLOAT32] = {"float32", 4, false, 23},
    [DTYPE_FLOAT64] = {"float64", 8, false, 52},
};

const char *dtype_name(enum dtype dtype) {
    return types[dtype].name;
}

enum dtype dtype_named(const char *name) {
    for (enum dtype dtype = DTYPE_BOOL; dtype < COUNT_OF(types); dtype++)
        if (strcmp(name, types[dtype].name) == 0)
            return dtype;
    return DTYPE_UNKNOWN;
}

enum dtype dtype_integer(unsigned size, bool is_signed) {
    for (enum dtype dtype = DTYPE_INT8; dtype <= DTYPE_UINT64; dtype++)
        if (types[dtype].size == size && types[dtype].is_signed == is_signed)
            return dtype;
    return DTYPE_UNKNOWN;
}

unsigned dtype_size(enum dtype dtype) {
    return types[dtype].size;
}

bool dtype_is_float(enum dtype dtype) {
    return types[dtype].fraction_bits;
}

bool dtype_is_signed(enum dtype dtype) {
    return types[dtype].is_signed;
}

static uint64_t all_bits(enum dtype dtype) {
    return low_bits(8 * dtype_size(dtype));
}

static uint64_t sign_bit(enum dtype dtype) {
    return (all_bits(dtype) >> 1) + 1;
}

static uint64_t infinity(enum dtype dtype) {
    return (sign_bit(dtype) - 1) & ~low_bits(types[dtype].fraction_bits);
}

static int exponent_bias(enum dtype dtype) {
    return (int)(infinity(dtype) >> types[dtype].fraction_bits >> 1);
}

// For the 16-bit types, which C lacks.
static double short_to_double(enum dtype dtype, uint64_t bits) {
    int fraction_bits = types[dtype].fraction_bits;
    uint64_t magnitude = bits & (sign_bit(dtype) - 1), fraction = bits & low_bits(fraction_bits);
    int exponent = (int)(magnitude >> fraction_bits);
    double number = fraction ? NAN : INFINITY;
    if (magnitude < infinity(dtype))
        number = ldexp((double)(fraction | (uint64_t)(exponent > 0) << fraction_bits),
                       MAX(exponent, 1) - exponent_bias(dtype) - fraction_bits);
    return bits & sign_bit(dtype) ? -number : number;
}

static uint64_t short_from_double(enum dtype dtype, double number) {
    if (isnan(number))
        return sign_bit(dtype) - 1;
    uint64_t sign = signbit(number) ? sign_bit(dtype) : 0;
    if (isinf(number))
        return sign | infinity(dtype);
    int fraction_bits = types[dtype].fraction_bits, bias = exponent_bias(dtype);
    int exponent = number == 0 ? 1 - bias : MAX(ilogb(number), 1 - bias);
    uint64_t significand = (uint64_t)nearbyint(ldexp(fabs(number), fraction_bits - exponent));
    uint64_t magnitude = ((uint64_t)(exponent + bias - 1) << fraction_bits) + significand;
    return sign | MIN(magnitude, infinity(dtype));
}

union float_bits {
    uint64_t bits;
    float single;
    double twice;
};

double dtype_to_double(enum dtype dtype, uint64_t bits) {
    union float_bits value = {bits};
    if (dtype == DTYPE_FLOAT32)
        return value.single;
    if (dtype == DTYPE_FLOAT64)
        return value.twice;
    if (dtype_is_float(dtype))
        return short_to_double(dtype, bits);
    if (dtype_is_signed(dtype))
        return (double)sign_extended(bits, 8 * dtype_size(dtype));
    return (double)(bits & all_bits(dtype));
}

uint64_t dtype_from_double(enum dtype dtype, double number) {
    union float_bits value = {0};
    if (dtype == DTYPE_FLOAT32)
        value.single = (float)number;
    else if (dtype == DTYPE_FLOAT64)
        value.twice = number;
    else
        return short_from_double(dtype, number);
    return value.bits & all_bits(dtype);
}

long double dtype_to_number(enum dtype dtype, uint64_t bits) {
    if (dtype_is_float(dtype))
        return dtype_to_double(dtype, bits);
    return dtype_is_signed(dtype) ? (long double)sign_extended(bits, 8 * dtype_size(dtype))
                                  : (long double)(bits & all_bits(dtype));
}

uint64_t dtype_from_number(enum dtype dtype, long double number) {
    if (dtype_is_float(dtype))
        return dtype_from_double(dtype, (double)number);
    if (!(number >= -0x1p63L && number < 0x1p64L))
        return 0;
    return (number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number) & all_bits(dtype);
}

static struct digits format_float(enum dtype dtype, uint64_t bits) {
    double number = dtype_to_double(dtype, bits);
    if (isnan(number))
        return (struct digits){"nan"};
    // Readers have no bfloat16, so it gets the digits of the float32 that it equals.
    enum dtype read_as = dtype == DTYPE_BFLOAT16 ? DTYPE_FLOAT32 : dtype;
    struct digits out;
    int whole_digits = fabs(number) >= 1 && fabs(number) < 1e15 ? (int)log10(fabs(number)) + 1 : 1;
    for (int precision = whole_digits; precision <= 17; precision++) {
        snprintf(out.text, sizeof(out.text), "%.*g", precision, number);
        if (dtype_to_double(read_as, dtype_from_double(read_as, strtod(out.text, NULL))) == number)
            break;
    }
    return out;
}

struct digits dtype_format(enum dtype dtype, uint64_t bits) {
    if (dtype_is_float(dtype))
        return format_float(dtype, bits);
    struct digits out;
    if (dtype_is_signed(dtype))
        snprintf(out.text, sizeof(out.text), "%" PRId64,
                 sign_extended(bits, 8 * dtype_size(dtype)));
    else
        snprintf(out.text, sizeof(out.text), dtype == DTYPE_POINTER ? "0x%" PRIx64 : "%" PRIu64,
                 bits & all_bits(dtype));
    return out;
}

uint64_t dtype_rank(enum dtype dtype, uint64_t bits) {
    if (dtype_is_float(dtype))
        bits ^= bits & sign_bit(dtype) ? UINT64_MAX : sign_bit(dtype);
    else if (dtype_is_signed(dtype))
        bits ^= sign_bit(dtype);
    return bits & all_bits(dtype);
}

uint64_t dtype_at_rank(enum dtype dtype, uint64_t rank) {
    if (!dtype_is_float(dtype))
        return dtype_rank(dtype, rank);
    return (rank ^ (rank & sign_bit(dtype) ? sign_bit(dtype) : UINT64_MAX)) & all_bits(dtype);
}

uint64_t dtype_lowest_rank(enum dtype dtype) {
    return dtype_is_float(dtype) ? dtype_rank(dtype, sign_bit(dtype) | infinity(dtype)) : 0;
}

uint64_t dtype_highest_rank(enum dtype dtype) {
    return dtype_is_float(dtype) ? dtype_rank(dtype, infinity(dtype)) : all_bits(dtype);
}
