#include "base/dtype.h"

#include <criterion/criterion.h>
#include <math.h>

Test(dtype, every_half_survives_printing_and_reading) {
    for (enum dtype dtype = DTYPE_FLOAT16; dtype <= DTYPE_BFLOAT16; dtype++) {
        for (uint64_t bits = 0; bits <= UINT16_MAX; bits += 7) {
            if (isnan(dtype_to_double(dtype, bits)))
                continue;
            if (dtype_from_double(dtype, strtod(dtype_format(dtype, bits).text, NULL)) != bits)
                cr_assert_fail("%s %lx", dtype_name(dtype), bits);
        }
    }
}

Test(dtype, ranks_ascend_with_the_values) {
    const enum dtype dtypes[] = {DTYPE_INT16, DTYPE_UINT16, DTYPE_FLOAT16, DTYPE_BFLOAT16};
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        enum dtype dtype = dtypes[i];
        for (uint64_t rank = dtype_lowest_rank(dtype); rank < dtype_highest_rank(dtype); rank++) {
            uint64_t bits = dtype_at_rank(dtype, rank);
            if (dtype_rank(dtype, bits) != rank ||
                !(dtype_to_double(dtype, bits) <=
                  dtype_to_double(dtype, dtype_at_rank(dtype, rank + 1))))
                cr_assert_fail("%s rank %lu", dtype_name(dtype), rank);
        }
    }
}

Test(dtype, formats) {
    cr_assert_str_eq(dtype_format(DTYPE_INT64, UINT64_C(1) << 63).text, "-9223372036854775808");
    cr_assert_str_eq(dtype_format(DTYPE_UINT64, UINT64_MAX).text, "18446744073709551615");
    cr_assert_str_eq(dtype_format(DTYPE_FLOAT32, 0x3dcccccd).text, "0.1");
    cr_assert_str_eq(dtype_format(DTYPE_FLOAT32, 0xffc00000).text, "nan");
    cr_assert_str_eq(dtype_format(DTYPE_FLOAT16, 0x7bff).text, "65504");
    cr_assert_str_eq(dtype_format(DTYPE_BFLOAT16, 0xff80).text, "-inf");
}
