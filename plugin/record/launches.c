#include "launches.h"

#include <dlfcn.h>
#include <string.h>

enum {
    MOST_PARAMETERS = 126,
    CACHED_LAYOUTS = 1024
};

struct layout {
    CUfunction function;
    bool is_known;
    uint16_t count;
    struct {
        uint16_t offset, size;
    } parameters[MOST_PARAMETERS];
};

typedef CUresult parameter_query(CUfunction function, size_t index, size_t *offset, size_t *size);

// A launch takes a CUfunction or a CUkernel, and each has its own query.
static parameter_query *queries[2];
static struct layout layouts[CACHED_LAYOUTS]; // under the recorder's lock

bool find_driver(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    queries[0] = driver ? dlsym(driver, "cuKernelGetParamInfo") : NULL;
    queries[1] = driver ? dlsym(driver, "cuFuncGetParamInfo") : NULL;
    return driver;
}

// The driver answers "invalid value" past the last parameter, and may do so for the wrong kind of
// handle too.
static struct layout query_layout(CUfunction function) {
    struct layout layout = {function};
    for (size_t i = 0; i < sizeof(queries) / sizeof(*queries) && !layout.count; i++) {
        if (!queries[i])
            continue;
        size_t offset, size;
        CUresult result;
        while ((result = queries[i](function, layout.count, &offset, &size)) == CUDA_SUCCESS) {
            if (layout.count == MOST_PARAMETERS || offset + size > JOURNAL_PARAMETER_SIZE)
                return (struct layout){function};
            layout.parameters[layout.count].offset = offset;
            layout.parameters[layout.count++].size = size;
        }
        layout.is_known = layout.count && result == CUDA_ERROR_INVALID_VALUE;
    }
    return layout;
}

static void copy_packed(void **extra, struct journal_launch *launch) {
    const void *buffer = NULL;
    const size_t *size = NULL;
    for (; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) // NOLINT(performance-no-int-to-ptr)
            buffer = extra[1];
        else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) // NOLINT(performance-no-int-to-ptr)
            size = extra[1];
    }
    if (!buffer || !size || *size > JOURNAL_PARAMETER_SIZE)
        return;
    memcpy(launch->parameters, buffer, *size);
    launch->parameter_size = *size;
    launch->flags |= LAUNCH_HAS_PARAMETERS;
}

static void copy_parameters(const struct launch_event *event, const struct layout *layout,
                            struct journal_launch *launch) {
    for (size_t i = 0; layout->is_known && i < layout->count; i++) {
        size_t offset = layout->parameters[i].offset, size = layout->parameters[i].size;
        if (size == 8 && offset / 8 < 64)
            launch->whole_words |= UINT64_C(1) << offset / 8;
        if (!event->parameters)
            continue;
        if (offset < launch->parameter_size || !event->parameters[i]) {
            launch->flags = 0;
            return;
        }
        memset(launch->parameters + launch->parameter_size, 0, offset - launch->parameter_size);
        memcpy(launch->parameters + offset, event->parameters[i], size);
        launch->parameter_size = offset + size;
        launch->flags = LAUNCH_HAS_PARAMETERS;
    }
    if (!event->parameters)
        copy_packed(event->extra, launch);
}

// Returns with the lock held, like recorder_lock(). The driver is asked without it.
static struct journal_file *lock_with_layout(CUfunction function, struct layout *cached) {
    struct journal_file *file = recorder_lock();
    if (!file || !function || cached->function == function)
        return file;
    recorder_unlock();
    struct layout layout = query_layout(function);
    file = recorder_lock();
    if (file)
        *cached = layout;
    return file;
}

void record_launch(const struct launch_event *event) {
    struct journal_stack stack = {0};
    take_stack(STACK_LAUNCH, &stack);
    struct layout *layout =
        &layouts[((uint64_t)event->function * UINT64_C(0x9e3779b97f4a7c15) >> 32) % CACHED_LAYOUTS];
    struct journal_file *file = lock_with_layout(event->function, layout);
    if (!file)
        return;
    struct journal_launch *launch = journal_claim(file, TABLE_LAUNCHES);
    launch->stream = event->stream;
    launch->device = event->device;
    launch->whole_words = launch->parameter_size = 0;
    launch->flags = event->function ? 0 : LAUNCH_IS_GRAPH;
    launch->stack = stack;
    memcpy(launch->grid, event->grid, sizeof(launch->grid));
    memcpy(launch->block, event->block, sizeof(launch->block));
    size_t length = strnlen(event->name ?: "", sizeof(launch->name) - 1);
    memcpy(launch->name, event->name ?: "", length);
    launch->name[length] = '\0';
    if (event->function)
        copy_parameters(event, layout, launch);
    journal_commit(file, launch);
    recorder_unlock();
}

void forget_layouts(void) {
    if (!recorder_lock())
        return;
    for (size_t i = 0; i < CACHED_LAYOUTS; i++)
        if (layouts[i].function) // leaves untouched pages alone
            layouts[i].function = NULL;
    recorder_unlock();
}
