#include "base/statistics.h"

enum {
    BLOCK_ELEMENTS = 1024
};

struct rule rule_for_any(enum dtype dtype) {
    return (struct rule){dtype_lowest_rank(dtype), dtype_highest_rank(dtype)};
}

static bool is_exception(const struct rule *rule, uint64_t rank) {
    for (size_t i = 0; i < rule->exception_count; i++)
        if (rule->exceptions[i] == rank)
            return true;
    return false;
}

bool rule_allows(const struct rule *rule, uint64_t rank) {
    return (rank >= rule->lowest && rank <= rule->highest) || is_exception(rule, rank);
}

void statistics_init(struct statistics *statistics, enum dtype dtype, struct rule rule) {
    *statistics = (struct statistics){
        .dtype = dtype, .rule = rule, .lowest = UINT64_MAX, .lowest_outlier = UINT64_MAX};
}

// What dtype_rank() does, without a call for each element.
struct ranking {
    uint64_t sign, flip, flip_if_negative;
    uint64_t zero, lowest_number, highest_number;
};

static struct ranking ranking_of(enum dtype dtype) {
    uint64_t all = low_bits(8 * dtype_size(dtype)), zero = dtype_rank(dtype, 0);
    return (struct ranking){(all >> 1) + 1,
                            zero,
                            dtype_rank(dtype, all) ^ all,
                            zero,
                            dtype_lowest_rank(dtype),
                            dtype_highest_rank(dtype)};
}

static inline __attribute__((always_inline)) uint64_t
rank_at(const struct ranking *ranking, const uint8_t *data, size_t index, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, data + index * size, size);
    return bits ^ (bits & ranking->sign ? ranking->flip_if_negative : ranking->flip);
}

static void add_one(struct statistics *statistics, const struct ranking *ranking, uint64_t rank) {
    uint64_t index = statistics->count++;
    if (is_exception(&statistics->rule, rank)) {
        statistics->exception_count++;
        return;
    }
    if (rank < statistics->rule.lowest || rank > statistics->rule.highest) {
        if (statistics->outlier_count < MOST_LISTED_OUTLIERS)
            statistics->outliers[statistics->outlier_count] = index;
        statistics->outlier_count++;
        statistics->lowest_outlier = MIN(statistics->lowest_outlier, rank);
        statistics->highest_outlier = MAX(statistics->highest_outlier, rank);
    }
    statistics->zero_count += rank == ranking->zero;
    if (rank < ranking->lowest_number || rank > ranking->highest_number) {
        statistics->nan_count++;
        return;
    }
    statistics->lowest = MIN(statistics->lowest, rank);
    statistics->highest = MAX(statistics->highest, rank);
}

// Most blocks hold nothing unusual, which a loop without branches shows.
static inline __attribute__((always_inline)) void add_block(struct statistics *statistics,
                                                            const struct ranking *ranking,
                                                            const uint8_t *data, size_t count,
                                                            size_t size) {
    uint64_t lowest = UINT64_MAX, highest = 0, zeros = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t rank = rank_at(ranking, data, i, size);
        lowest = MIN(lowest, rank);
        highest = MAX(highest, rank);
        zeros += rank == ranking->zero;
    }
    if (lowest < MAX(statistics->rule.lowest, ranking->lowest_number) ||
        highest > MIN(statistics->rule.highest, ranking->highest_number)) {
        for (size_t i = 0; i < count; i++)
            add_one(statistics, ranking, rank_at(ranking, data, i, size));
        return;
    }
    statistics->count += count;
    statistics->zero_count += zeros;
    statistics->lowest = MIN(statistics->lowest, lowest);
    statistics->highest = MAX(statistics->highest, highest);
}

void statistics_add(struct statistics *statistics, struct bytes elements) {
    struct ranking ranking = ranking_of(statistics->dtype);
    size_t size = dtype_size(statistics->dtype), total = elements.size / size;
    for (size_t done = 0; done < total; done += BLOCK_ELEMENTS) {
        const uint8_t *data = elements.data + done * size;
        size_t count = MIN(total - done, BLOCK_ELEMENTS);
        switch (size) { // a constant size lets the compiler load each element in one go
        case 1:
            add_block(statistics, &ranking, data, count, 1);
            break;
        case 2:
            add_block(statistics, &ranking, data, count, 2);
            break;
        case 4:
            add_block(statistics, &ranking, data, count, 4);
            break;
        default:
            add_block(statistics, &ranking, data, count, 8);
        }
    }
}
