#include "target/digest.h"

enum {
    LARGEST_KEPT_TENSOR = 64 << 10
};

void digest_deinit(struct digest *digest) {
    free(digest->regions.items);
    free(digest->thread_counts.items);
    free(digest->tensors.items);
}

void footprint_deinit(struct footprint *footprint) {
    digest_deinit(&footprint->digest);
    free(footprint->memory.items);
    free(footprint->sections.items);
    free(footprint->warps.items);
    free(footprint->code.items);
}

static const struct statistics *find_statistics(const struct digest *digest, uint64_t address,
                                                uint64_t count, const struct statistics *fresh) {
    for (size_t i = 0; digest && i < digest->tensors.count; i++) {
        const struct statistics *kept = &digest->tensors.items[i].statistics;
        if (digest->tensors.items[i].address == address && kept->count == count &&
            kept->dtype == fresh->dtype &&
            memcmp(&kept->rule, &fresh->rule, sizeof(kept->rule)) == 0)
            return kept;
    }
    return NULL;
}

static void add_to_statistics(void *statistics, struct bytes bytes) {
    statistics_add_in_parallel(statistics, bytes);
}

enum read_status read_statistics(struct target *target, uint64_t address, uint64_t count,
                                 struct statistics *statistics) {
    unsigned size = dtype_size(statistics->dtype);
    struct footprint *footprint = count > LARGEST_KEPT_TENSOR / size ? target->footprint : NULL;
    const struct statistics *kept = find_statistics(target->digest, address, count, statistics);
    if (footprint)
        footprint->is_paused = true;
    enum read_status status =
        kept ? READ_OK : target_scan(target, address, count, size, add_to_statistics, statistics);
    if (kept)
        *statistics = *kept;
    if (footprint)
        footprint->is_paused = false;
    if (footprint && status == READ_OK &&
        !find_statistics(&footprint->digest, address, count, statistics))
        ARRAY_PUSH(footprint->digest.tensors, (struct tensor_digest){address, *statistics});
    return status;
}
