#include "diagnose/whereabouts.h"

#include <inttypes.h>

#include "diagnose/arguments.h"
#include "diagnose/recorded.h"
#include "diagnose/stack.h"
#include "knowledge/addresses.h"

// Says what it can of an address that is in no region.
static void describe_absent(const struct scene *scene, struct address_facts *facts) {
    uint64_t address = facts->address;
    const char *host_area = scene_host_area(scene, address);
    facts->kind = "unknown";
    facts->description =
        scene->target->lacks_extents ? "nothing that the debugger can read" : "not in the dump";
    if (address_is_near_null(address)) {
        facts->kind = "null";
        facts->description = address ? "near null" : "null";
    } else if (address_is_impossible(address)) {
        facts->kind = "impossible";
        facts->description = "wider than any GPU address";
    } else if (host_area) {
        facts->kind = "host";
        facts->description =
            arena_format(scene->arena, "no GPU memory, and where the host has its %s", host_area);
    } else if (scene->target->skipped & SKIP_GLOBAL_MEMORY) {
        facts->description = "not in the dump, which skips global memory";
    } else if (scene->target->lost_bytes) {
        facts->description = "not in the dump, which is cut";
    }
}

static const char *describe_place(const struct scene *scene, const char *what, uint64_t offset,
                                  uint64_t size) {
    if (!offset)
        return arena_format(scene->arena, "the start of %s of %s bytes", what,
                            grouped_digits(size).text);
    return arena_format(scene->arena, "%s bytes into %s of %s bytes", grouped_digits(offset).text,
                        what, grouped_digits(size).text);
}

const char *describe_address(const struct scene *scene, uint64_t address) {
    static const char *const owners[2][2] = {{"an allocation", "a freed allocation"},
                                             {"a tensor", "a freed tensor"}};
    struct tenancy tenancy = recall_allocation(&scene->recall, address);
    if (tenancy.block)
        return describe_place(scene, owners[tenancy.block->kind == BLOCK_TENSOR][tenancy.was_freed],
                              address - tenancy.block->address, tenancy.block->size);
    const struct region *region = target_region_at(scene->target, address);
    struct address_facts facts = {address};
    if (!region && target_holds(scene->target, address))
        return "global memory";
    if (!region) {
        describe_absent(scene, &facts);
        return facts.description;
    }
    return describe_place(scene, "a region", address - region->start, region->size);
}

static void find_neighbours(struct target *target, struct address_facts *facts) {
    size_t count;
    const struct region *regions = target->operations->regions(target, &count);
    for (const struct region *region = regions;
         count && region < regions + count && !facts->above.start.known; region++)
        *(region->start < facts->address ? &facts->below : &facts->above) =
            (struct span_facts){just(region->start), just(region->size)};
}

// In a pool, an address belongs to the last pointer at or before it.
static void find_argument(const struct scene *scene, const struct region *own,
                          struct address_facts *facts) {
    uint64_t nearest = UINT64_MAX;
    for (uint32_t offset = 0; offset < scene->kernel.parameter_size; offset += 8) {
        struct maybe pointer = parameter_bits(scene, offset, 8);
        const struct region *region =
            pointer.known ? target_region_at(scene->target, pointer.value) : NULL;
        struct parameter_facts parameter = parameter_at(scene, offset);
        uint64_t distance = facts->address - pointer.value;
        if (!own && (int64_t)distance < 0)
            distance = -distance;
        bool is_candidate = own ? region == own && pointer.value <= facts->address
                                : pointer.value && (parameter.dtype == DTYPE_POINTER ||
                                                    target_holds(scene->target, pointer.value));
        if (!is_candidate || parameter.argument < 0 || distance >= nearest)
            continue;
        nearest = distance;
        facts->argument = just(parameter.argument);
        facts->parameter_offset = just(offset);
        facts->offset = just(facts->address - pointer.value);
        facts->name = parameter.name;
        facts->member_offset = parameter.member_offset;
    }
}

static bool find_code(struct scene *scene, struct address_facts *facts) {
    struct scene owner;
    scene_init(&owner, scene->target, NULL, scene->arena,
               &(struct incident){.device = scene->device, .pc = just(facts->address)});
    struct stack stack =
        read_stack(&owner, NULL, facts->address / INSTRUCTION_SIZE * INSTRUCTION_SIZE);
    if (stack.count) {
        const struct symbol *function = position_function(stack.positions[0]);
        facts->kind = "code";
        facts->symbol = function ? function_name_of(scene->arena, function->name).brief : NULL;
        facts->description = function
                                 ? arena_format(scene->arena, "code, 0x%" PRIx64 " bytes into %s",
                                                facts->address - function->address, facts->symbol)
                                 : "code";
        facts->source = innermost_frame(&owner, &stack);
    }
    scene_deinit(&owner);
    return stack.count;
}

static void find_variable(const struct scene *scene, struct address_facts *facts) {
    for (size_t i = 0; scene->cubin && i < scene->cubin->symbol_count; i++) {
        const struct symbol *symbol = &scene->cubin->symbols[i];
        if (symbol->section && symbol->section->is_loaded && !symbol->is_function &&
            facts->address - symbol->address < symbol->size)
            facts->symbol = function_name_of(scene->arena, symbol->name).full;
    }
}

static bool find_window(const struct scene *scene, struct address_facts *facts) {
    if (!scene->grid)
        return false;
    const uint64_t windows[] = {
        [SPACE_SHARED] = scene->grid->shared_window, [SPACE_LOCAL] = scene->grid->local_window};
    for (enum space space = SPACE_SHARED; space <= SPACE_LOCAL; space++) {
        if (!windows[space] || facts->address - windows[space] >= WINDOW_SIZE)
            continue;
        facts->kind = space_name(space);
        facts->description = arena_format(scene->arena, "%s memory, at 0x%" PRIx64 " of a %s own",
                                          facts->kind, facts->address - windows[space],
                                          space == SPACE_SHARED ? "block's" : "thread's");
    }
    return facts->kind;
}

struct address_facts locate_address(struct scene *scene, uint64_t address) {
    struct address_facts facts = {address};
    if (find_code(scene, &facts) || find_window(scene, &facts))
        return facts;
    const struct region *region = target_region_at(scene->target, address);
    find_variable(scene, &facts);
    if (target_holds(scene->target, address)) {
        facts.kind = "global";
        facts.description = describe_address(scene, address);
        if (region)
            facts.region = (struct span_facts){just(region->start), just(region->size)};
    } else {
        describe_absent(scene, &facts);
        find_neighbours(scene->target, &facts);
    }
    struct tenancy tenancy = recall_allocation(&scene->recall, address);
    if (tenancy.block) {
        facts.kind = tenancy.was_freed ? "freed" : "global";
        facts.description = describe_address(scene, address);
        facts.allocation = allocation_of(scene->arena, scene->recall.journal, tenancy);
    }
    if (!facts.symbol && !address_is_near_null(address))
        find_argument(scene, region, &facts);
    return facts;
}
