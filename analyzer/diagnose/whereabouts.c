#include "diagnose/whereabouts.h"

const char *describe_address(const struct scene *scene, uint64_t address) {
    const struct region *region = target_region_at(scene->target, address);
    if (!address)
        return "null";
    if (!region && scene->target->skipped & SKIP_GLOBAL_MEMORY)
        return "not in the dump, which skips global memory";
    if (!region)
        return "not in the dump";
    if (address == region->start)
        return arena_format(scene->arena, "the start of a region of %s bytes",
                            grouped_digits(region->size).text);
    return arena_format(scene->arena, "%s bytes into a region of %s bytes",
                        grouped_digits(address - region->start).text,
                        grouped_digits(region->size).text);
}
