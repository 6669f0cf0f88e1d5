// statistics_add() on several processors. One alone spends half its time paging a tensor in.
#include <pthread.h>

#include "base/statistics.h"
#include "base/workers.h"

enum {
    MOST_THREADS = 4,
    SMALLEST_SHARE = 16 << 20
};

struct share {
    struct statistics statistics;
    struct bytes elements;
    pthread_t thread;
    bool has_thread;
};

static void *add_share(void *context) {
    struct share *share = context;
    statistics_add(&share->statistics, share->elements);
    return NULL;
}

static void append(struct statistics *all, const struct statistics *next) {
    for (uint64_t i = 0; i < next->outlier_count && all->outlier_count + i < MOST_LISTED_OUTLIERS;
         i++)
        all->outliers[all->outlier_count + i] = all->count + next->outliers[i];
    all->count += next->count;
    all->nan_count += next->nan_count;
    all->exception_count += next->exception_count;
    all->zero_count += next->zero_count;
    all->outlier_count += next->outlier_count;
    all->lowest = MIN(all->lowest, next->lowest);
    all->highest = MAX(all->highest, next->highest);
    all->lowest_outlier = MIN(all->lowest_outlier, next->lowest_outlier);
    all->highest_outlier = MAX(all->highest_outlier, next->highest_outlier);
}

void statistics_add_in_parallel(struct statistics *statistics, struct bytes elements) {
    size_t count = elements.size / SMALLEST_SHARE, processors = count > 1 ? processor_count() : 1;
    count = MAX(MIN(count, MIN(processors, MOST_THREADS)), 1);
    size_t size = elements.size / count / sizeof(uint64_t) * sizeof(uint64_t);
    struct share shares[MOST_THREADS];
    for (size_t i = 0; i < count; i++) {
        statistics_init(&shares[i].statistics, statistics->dtype, statistics->rule);
        shares[i].elements = bytes_slice(elements, i * size, i + 1 < count ? size : SIZE_MAX);
        shares[i].has_thread =
            i && pthread_create(&shares[i].thread, NULL, add_share, &shares[i]) == 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (shares[i].has_thread)
            pthread_join(shares[i].thread, NULL);
        else
            add_share(&shares[i]);
        append(statistics, &shares[i].statistics);
    }
}
