// The code and the launch in which an incident happened.
#pragma once

#include "cubin/debug_info.h"
#include "cubin/names.h"
#include "diagnose/survey.h"
#include "journal/recall.h"
#include "knowledge/kernels.h"
#include "replay/launch.h"

struct scene {
    struct target *target;
    struct arena *arena; // for what goes into a finding
    const struct device *device;
    const struct grid *grid;        // or NULL
    const struct grid *dumped_grid; // the same, unless a journal has supplied the parameters
    struct recall recall;
    struct cubin *cubin; // NULL if the code is lost; then nothing below is set
    struct program program;
    struct kernel kernel; // without a symbol if it is not known; then nothing below is set
    struct function_name name;
    struct debug_variables variables;
    const struct known_kernel *known; // or NULL
    struct argument *arguments;       // one for each of kernel.parameters
};

// `journal` is that of the target's process, or NULL.
void scene_init(struct scene *scene, struct target *target, const struct journal *journal,
                struct arena *arena, const struct incident *incident);
void scene_deinit(struct scene *scene);
// Whether another incident can use the same scene.
bool scene_fits(const struct scene *scene, const struct incident *incident);

// Whether the dump or a journal shows live global memory at `address`.
bool scene_holds(const struct scene *scene, uint64_t address);

// "heap" or "stack" if `address` is very likely that part of the host's memory: it lies there, the
// target would hold it if it were the GPU's, and the GPU has nothing near. Otherwise NULL.
const char *scene_host_area(const struct scene *scene, uint64_t address);

static inline bool scene_can_replay(const struct scene *scene) {
    return scene->grid && scene->kernel.symbol && decoder_supports(scene->cubin->arch);
}

static inline struct launch scene_launch(struct scene *scene, const struct thread *thread) {
    struct launch launch = {scene->target, &scene->program, &scene->kernel, *thread};
    launch.thread.warp.grid = scene->grid;
    return launch;
}

// Fills in the finding's device and kernel.
void scene_describe(const struct scene *scene, struct finding *finding);
