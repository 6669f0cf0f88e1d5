#include "base/statistics.h"

#include <criterion/criterion.h>
#include <math.h>

static uint64_t rank_of(int64_t number) {
    return dtype_rank(DTYPE_INT64, number);
}

Test(statistics, an_ignored_label_is_neither_an_outlier_nor_the_minimum) {
    static int64_t labels[3000];
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        labels[i] = 1 + (int64_t)(i % 9);
    labels[5] = -100;
    labels[2047] = labels[2999] = 10;
    struct statistics all;
    statistics_init(&all, DTYPE_INT64, (struct rule){rank_of(0), rank_of(9), 1, {rank_of(-100)}});
    statistics_add(&all, (struct bytes){(uint8_t *)labels, 800});
    statistics_add(&all, (struct bytes){(uint8_t *)labels + 800, sizeof(labels) - 800});
    cr_assert_eq(all.count, 3000);
    cr_assert_eq(all.exception_count, 1);
    cr_assert_eq(all.outlier_count, 2);
    cr_assert(all.outliers[0] == 2047 && all.outliers[1] == 2999);
    cr_assert(all.lowest == rank_of(1) && all.highest == rank_of(10));
}

Test(statistics, nans_of_both_signs_stay_out_of_the_range) {
    const float numbers[] = {-2.5F, NAN, -NAN, 7, -INFINITY};
    struct statistics all;
    statistics_init(&all, DTYPE_FLOAT32, rule_for_any(DTYPE_FLOAT32));
    statistics_add(&all, (struct bytes){(const uint8_t *)numbers, sizeof(numbers)});
    cr_assert_eq(all.nan_count, 2);
    cr_assert_str_eq(dtype_format(DTYPE_FLOAT32, dtype_at_rank(DTYPE_FLOAT32, all.lowest)).text,
                     "-inf");
    cr_assert_str_eq(dtype_format(DTYPE_FLOAT32, dtype_at_rank(DTYPE_FLOAT32, all.highest)).text,
                     "7");
}
