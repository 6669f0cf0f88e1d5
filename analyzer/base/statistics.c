#include "base/statistics.h"

enum {
    BLOCK_ELEMENTS = 1024,
    VECTOR_SIZE = 32,
    PREFETCH_DISTANCE = 2048 // the processor's own stops at each page
};

#define ALWAYS_INLINE inline __attribute__((always_inline))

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

static uint64_t rank_at(const struct ranking *ranking, const uint8_t *data, size_t index,
                        size_t size) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= (uint64_t)data[index * size + i] << 8 * i;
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

// What some of a block's elements come to.
struct span {
    uint64_t count, zero_count, lowest, highest;
};

enum scope {
    ALL_BUT_EXCEPTIONS,
    OUTLIERS,
    ONLY_COUNT // the outliers and all zeros; the compiler then drops the rest
};

// Defines a function that sums up a block. Processors compare signed numbers faster, so ranks are
// shifted down by half their range. No lane counts to 128.
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define DEFINE_SPAN_OF(name, type)                                                                 \
    static ALWAYS_INLINE struct span name(const struct rule *rule, const struct ranking *ranking,  \
                                          const uint8_t *data, enum scope scope) {                 \
        typedef type vector __attribute__((vector_size(VECTOR_SIZE)));                             \
        const uint64_t sign = ranking->sign;                                                       \
        const type top = sign - 1, flip = ranking->flip ^ sign,                                    \
                   flip_more = ranking->flip ^ ranking->flip_if_negative;                          \
        const type floor = rule->lowest ^ sign, ceiling = MIN(rule->highest, 2 * sign - 1) ^ sign; \
        vector lowest = (vector){0} + top, highest = ~lowest, counts = {0}, zeros = {0}, bits;     \
        for (size_t at = 0; at < BLOCK_ELEMENTS * sizeof(type); at += VECTOR_SIZE) {               \
            __builtin_prefetch(data + at + PREFETCH_DISTANCE);                                     \
            memcpy(&bits, data + at, VECTOR_SIZE);                                                 \
            vector ranks = bits ^ flip ^ ((bits < 0) & flip_more);                                 \
            vector taken =                                                                         \
                scope == ALL_BUT_EXCEPTIONS ? ~(vector){0} : (ranks < floor) | (ranks > ceiling);  \
            for (size_t i = 0; scope != ONLY_COUNT && i < rule->exception_count; i++)              \
                taken &= ranks != (type)(rule->exceptions[i] ^ sign);                              \
            counts -= taken;                                                                       \
            zeros -= scope == ONLY_COUNT ? bits == 0 : (bits == 0) & taken;                        \
            lowest ^= (lowest ^ ranks) & (ranks < lowest) & taken;                                 \
            highest ^= (highest ^ ranks) & (ranks > highest) & taken;                              \
        }                                                                                          \
        struct span span = {.lowest = UINT64_MAX};                                                 \
        for (size_t i = 0; i < VECTOR_SIZE / sizeof(type); i++) {                                  \
            span.count += counts[i];                                                               \
            span.zero_count += zeros[i];                                                           \
            span.lowest = MIN(span.lowest, (uint64_t)lowest[i] + sign);                            \
            span.highest = MAX(span.highest, (uint64_t)highest[i] + sign);                         \
        }                                                                                          \
        return span;                                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_SPAN_OF(span_of_8, int8_t)
DEFINE_SPAN_OF(span_of_16, int16_t)
DEFINE_SPAN_OF(span_of_32, int32_t)
DEFINE_SPAN_OF(span_of_64, int64_t)

static ALWAYS_INLINE struct span span_of(const struct rule *rule, const struct ranking *ranking,
                                         const uint8_t *data, size_t size, enum scope scope) {
    return size == 1   ? span_of_8(rule, ranking, data, scope)
           : size == 2 ? span_of_16(rule, ranking, data, scope)
           : size == 4 ? span_of_32(rule, ranking, data, scope)
                       : span_of_64(rule, ranking, data, scope);
}

// Most blocks hold only allowed values from the range that has been seen. Returns false for others.
static ALWAYS_INLINE bool add_usual_block(struct statistics *statistics,
                                          const struct ranking *ranking, const uint8_t *data,
                                          size_t size) {
    const struct rule *rule = &statistics->rule;
    struct rule usual = {MAX(rule->lowest, statistics->lowest),
                         MIN(rule->highest, statistics->highest)};
    for (size_t i = 0; i < rule->exception_count; i++)
        if (rule_allows(&usual, rule->exceptions[i]))
            return false;
    struct span unusual = span_of(&usual, ranking, data, size, ONLY_COUNT);
    if (unusual.count || usual.lowest > usual.highest)
        return false;
    statistics->count += BLOCK_ELEMENTS;
    statistics->zero_count += unusual.zero_count;
    return true;
}

// Returns false, with nothing added, for a block that has a NaN or an outlier that is to be listed.
static ALWAYS_INLINE bool add_block(struct statistics *statistics, const struct ranking *ranking,
                                    const uint8_t *data, size_t size) {
    const struct rule *rule = &statistics->rule;
    struct span all = span_of(rule, ranking, data, size, ALL_BUT_EXCEPTIONS);
    if (!all.count || all.lowest < ranking->lowest_number || all.highest > ranking->highest_number)
        return false;
    if (all.lowest < rule->lowest || all.highest > rule->highest) {
        if (statistics->outlier_count < MOST_LISTED_OUTLIERS)
            return false;
        struct span outliers = span_of(rule, ranking, data, size, OUTLIERS);
        statistics->outlier_count += outliers.count;
        statistics->lowest_outlier = MIN(statistics->lowest_outlier, outliers.lowest);
        statistics->highest_outlier = MAX(statistics->highest_outlier, outliers.highest);
    }
    statistics->count += BLOCK_ELEMENTS;
    statistics->exception_count += BLOCK_ELEMENTS - all.count;
    statistics->zero_count += all.zero_count;
    statistics->lowest = MIN(statistics->lowest, all.lowest);
    statistics->highest = MAX(statistics->highest, all.highest);
    return true;
}

static ALWAYS_INLINE void add_all(struct statistics *statistics, struct bytes elements) {
    struct ranking ranking = ranking_of(statistics->dtype);
    size_t size = dtype_size(statistics->dtype), total = elements.size / size;
    for (size_t done = 0; done < total; done += BLOCK_ELEMENTS) {
        const uint8_t *data = elements.data + done * size;
        size_t count = MIN(total - done, BLOCK_ELEMENTS);
        if (count == BLOCK_ELEMENTS && (add_usual_block(statistics, &ranking, data, size) ||
                                        add_block(statistics, &ranking, data, size)))
            continue;
        for (size_t i = 0; i < count; i++)
            add_one(statistics, &ranking, rank_at(&ranking, data, i, size));
    }
}

#ifdef __x86_64__
// The instructions that every x86-64 has cannot compare 64-bit lanes.
__attribute__((target("avx2"))) static void add_all_with_avx2(struct statistics *statistics,
                                                              struct bytes elements) {
    add_all(statistics, elements);
}
#endif

void statistics_add(struct statistics *statistics, struct bytes elements) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        add_all_with_avx2(statistics, elements);
        return;
    }
#endif
    add_all(statistics, elements);
}
