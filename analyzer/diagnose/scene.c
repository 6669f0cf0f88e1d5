#include "diagnose/scene.h"

#include "diagnose/arguments.h"
#include "diagnose/module.h"
#include "knowledge/addresses.h"
#include "knowledge/python_calls.h"

static void consult_journal(struct scene *scene) {
    const struct grid *grid = scene->grid;
    bool has_parameters = grid->parameter_status == READ_OK;
    scene->recall = recall_launch(
        scene->recall.journal,
        &(struct launch_facts){scene->kernel.symbol->name, grid->blocks, grid->threads,
                               has_parameters ? grid->parameters : (struct bytes){0}});
    const struct journal_launch *launch = scene->recall.last;
    if (has_parameters || !scene->recall.has_parameters ||
        launch->parameter_size != scene->kernel.parameter_size)
        return;
    struct grid *supplied = arena_alloc(scene->arena, 1, sizeof(*supplied));
    *supplied = *grid;
    supplied->parameters = (struct bytes){launch->parameters, launch->parameter_size};
    supplied->parameter_status = READ_OK;
    scene->grid = supplied;
}

void scene_init(struct scene *scene, struct target *target, const struct journal *journal,
                struct arena *arena, const struct incident *incident) {
    *scene = (struct scene){.target = target,
                            .arena = arena,
                            .device = incident->device,
                            .grid = incident->grid,
                            .dumped_grid = incident->grid,
                            .recall = {journal}};
    struct bytes image = find_module_image(target, scene->device, scene->grid, incident->pc);
    if (!image.size)
        return;
    struct error *error = cubin_open(image, &scene->cubin);
    if (error) { // reported as lost code
        error_destroy(error);
        scene->cubin = NULL;
        return;
    }
    const struct cubin_section *entry =
        cubin_code_at(scene->cubin, scene->grid ? scene->grid->entry : incident->pc.value);
    const struct symbol *symbol = entry ? cubin_kernel_in(scene->cubin, entry) : NULL;
    program_init(&scene->program, scene->cubin, symbol ? symbol->name : "");
    if (!symbol)
        return;
    kernel_init(&scene->kernel, scene->cubin, symbol);
    scene->name = function_name_of(arena, symbol->name);
    scene->variables = cubin_debug_parameters(arena, scene->cubin, symbol->name);
    if (journal && scene->grid)
        consult_journal(scene);
    read_arguments(scene);
}

void scene_deinit(struct scene *scene) {
    if (!scene->cubin)
        return;
    kernel_deinit(&scene->kernel);
    program_deinit(&scene->program);
    cubin_close(scene->cubin);
}

bool scene_fits(const struct scene *scene, const struct incident *incident) {
    return scene->grid && scene->dumped_grid == incident->grid;
}

bool scene_holds(const struct scene *scene, uint64_t address) {
    if (target_holds(scene->target, address))
        return true;
    struct tenancy tenancy = recall_block(&scene->recall, address);
    return tenancy.block && !tenancy.was_freed;
}

static bool is_near_area(const struct host_area *area, uint64_t start, uint64_t size) {
    // Freed GPU memory can lie as far from the rest as a GPU's memory is large.
    static const uint64_t reach = UINT64_C(256) << 30;
    return start < area->end + reach && start + size + reach > area->start;
}

const char *scene_host_area(const struct scene *scene, uint64_t address) {
    struct target *target = scene->target;
    const struct host_area *area = host_area_of(address);
    struct bytes view;
    if (!area ||
        target->operations->view(target, NULL, SPACE_GLOBAL, address, 1, &view) != READ_ABSENT ||
        recall_block(&scene->recall, address).block ||
        (scene->grid && is_near_area(area, scene->grid->entry, 0)))
        return NULL;
    size_t count;
    const struct region *regions = target->operations->regions(target, &count);
    for (size_t i = 0; i < count; i++)
        if (is_near_area(area, regions[i].start, regions[i].size))
            return NULL;
    return area->name;
}

void scene_describe(const struct scene *scene, struct finding *finding) {
    finding->device.index = just(scene->device->index);
    finding->device.arch = just(scene->device->arch);
    finding->device.name = arena_printable(scene->arena, scene->device->name);
    if (scene->grid) {
        finding->kernel.has_dimensions = true;
        finding->kernel.grid_id = scene->grid->id;
        finding->kernel.grid = scene->grid->blocks;
        finding->kernel.block = scene->grid->threads;
    }
    if (!scene->kernel.symbol)
        return;
    finding->kernel.mangled = arena_printable(scene->arena, scene->kernel.symbol->name);
    finding->kernel.name = scene->name.full;
    finding->kernel.brief = scene->name.brief;
    finding->kernel.stem = scene->name.stem;
    if (scene->grid != scene->dumped_grid)
        finding_assume(
            finding,
            "The arguments are from the journal's launch of this kernel with these dimensions.");
    finding->kernel.python = python_calls_of(scene->name.stem, scene->name.full);
    for (size_t i = 0; i < scene->kernel.parameters.count; i++)
        ARRAY_PUSH(finding->kernel.arguments, scene->arguments[i]);
}
