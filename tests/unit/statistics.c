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

// Single elements never take the vectorised way.
Test(statistics, blocks_come_to_the_same_as_single_elements) {
    static const enum dtype dtypes[] = {DTYPE_INT8,    DTYPE_UINT8,  DTYPE_INT16,
                                        DTYPE_FLOAT16, DTYPE_UINT32, DTYPE_FLOAT32,
                                        DTYPE_INT64,   DTYPE_UINT64, DTYPE_FLOAT64};
    static uint8_t data[5000 * 8];
    unsigned seed = 1;
    for (size_t round = 0; round < 20 * COUNT_OF(dtypes); round++) {
        enum dtype dtype = dtypes[round % COUNT_OF(dtypes)];
        size_t size = dtype_size(dtype);
        uint64_t mask = low_bits(8 * size), sign = rand_r(&seed) % 2 * ((mask >> 1) + 1);
        for (size_t at = 0; at < sizeof(data); at += size) {
            uint64_t bits =
                rand_r(&seed) % 3000 ? rand_r(&seed) % 50 | (rand_r(&seed) % 2 ? sign : 0) : mask;
            memcpy(data + at, &bits, size);
        }
        struct rule rule = {dtype_rank(dtype, round % 3),
                            dtype_rank(dtype, 45 + round % 7),
                            round % 4,
                            {dtype_rank(dtype, 49), dtype_rank(dtype, mask), dtype_rank(dtype, 0)}};
        struct statistics whole, single;
        statistics_init(&whole, dtype, round % 5 ? rule : rule_for_any(dtype));
        memcpy(&single, &whole, sizeof(whole));
        statistics_add(&whole, (struct bytes){data, 5000 * size});
        for (size_t i = 0; i < 5000; i++)
            statistics_add(&single, (struct bytes){data + i * size, size});
        cr_assert_arr_eq(&whole, &single, sizeof(whole), "round %zu", round);
    }
}

Test(statistics, shares_of_a_large_tensor_keep_their_indices) {
    const size_t count = (40 << 20) + 3;
    AUTO_FREE uint8_t *mask = alloc_zeroed(count, 1);
    mask[7] = mask[count / 2 + 5] = 200;
    mask[count - 1] = 255;
    struct statistics all;
    statistics_init(&all, DTYPE_UINT8, (struct rule){0, 9});
    statistics_add_in_parallel(&all, (struct bytes){mask, count});
    cr_assert(all.count == count && all.zero_count == count - 3 && all.outlier_count == 3);
    cr_assert(all.outliers[1] == count / 2 + 5 && all.outliers[2] == count - 1);
    cr_assert(all.lowest_outlier == 200 && all.highest == 255);
}
