#include "diagnose/scene.h"

#include "diagnose/arguments.h"

static struct bytes find_image(const struct scene *scene, struct maybe pc) {
    struct target *target = scene->target;
    struct module_image module;
    for (size_t i = 0; scene->grid && target->operations->module(target, scene->device, i, &module);
         i++)
        if (module.id == scene->grid->module && image_has_code_at(module.image, scene->grid->entry))
            return module.image;
    struct maybe address = scene->grid ? just(scene->grid->entry) : pc;
    for (size_t i = 0;
         address.known && target->operations->module(target, scene->device, i, &module); i++)
        if (image_has_code_at(module.image, address.value))
            return module.image;
    return (struct bytes){0};
}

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
    struct bytes image = find_image(scene, incident->pc);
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
    finding->kernel.python = scene->known ? scene->known->python : NULL;
    for (size_t i = 0; i < scene->kernel.parameters.count; i++)
        ARRAY_PUSH(finding->kernel.arguments, scene->arguments[i]);
}
