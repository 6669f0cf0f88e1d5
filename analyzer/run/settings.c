#include "run/settings.h"

#include <limits.h>
#include <unistd.h>

// All five, because fewer have given a broken dump.
#define LIGHT_FLAGS                                                                                \
    "skip_nonrelocated_elf_images,skip_global_memory,skip_shared_memory,skip_local_memory,skip_"   \
    "constbank_memory"
#define FULL_FLAGS "skip_nonrelocated_elf_images"

static void suggest(struct settings *settings, const char *name, const char *value) {
    if (!getenv(name))
        ARRAY_PUSH(settings->list, (struct setting){name, value});
}

static void plan_recorder(struct arena *arena, const struct wishes *wishes,
                          struct settings *settings) {
    const char *injected = getenv("CUDA_INJECTION64_PATH"), *preloaded = getenv("LD_PRELOAD") ?: "";
    suggest(settings, "CUWHY_RECORD_DIR", wishes->folder);
    if (!wishes->records_only_tensors)
        suggest(settings, "CUDA_INJECTION64_PATH", wishes->recorder);
    if (!wishes->records_only_tensors && injected && strcmp(injected, wishes->recorder) != 0)
        ARRAY_PUSH(settings->warnings,
                   "CUDA_INJECTION64_PATH is taken, so only PyTorch's tensors are recorded");
    if (strpbrk(wishes->recorder, " :"))
        ARRAY_PUSH(settings->warnings, "the recorder's path has a space or a colon, so it cannot "
                                       "be preloaded, and PyTorch's tensors are not recorded");
    else if (!strstr(preloaded, wishes->recorder))
        ARRAY_PUSH(
            settings->list,
            (struct setting){"LD_PRELOAD", arena_format(arena, "%s%s%s", preloaded,
                                                        *preloaded ? ":" : "", wishes->recorder)});
}

struct settings plan_settings(struct arena *arena, const struct wishes *wishes) {
    struct settings settings = {0};
    suggest(&settings, "CUDA_ENABLE_COREDUMP_ON_EXCEPTION", "1");
    suggest(&settings, "CUDA_COREDUMP_FILE",
            arena_format(arena, "%s/core.%%h.%%p.nvcudmp", wishes->folder));
    suggest(&settings, "CUDA_COREDUMP_GENERATION_FLAGS",
            wishes->level == DUMP_LIGHT ? LIGHT_FLAGS : FULL_FLAGS);
    // The abort after a dump would otherwise lose Python's stack, and what it has buffered.
    suggest(&settings, "PYTHONFAULTHANDLER", "1");
    suggest(&settings, "PYTHONUNBUFFERED", "1");
    if (wishes->is_blocking)
        suggest(&settings, "CUDA_LAUNCH_BLOCKING", "1");
    if (wishes->has_timeout) {
        suggest(&settings, "CUDA_ENABLE_USER_TRIGGERED_COREDUMP", "1");
        suggest(&settings, "CUDA_COREDUMP_PIPE",
                arena_format(arena, "%s/pipe.%%h.%%p", wishes->folder));
    }
    if (wishes->recorder)
        plan_recorder(arena, wishes, &settings);
    if (strcmp(getenv("CUDA_ENABLE_COREDUMP_ON_EXCEPTION") ?: "1", "1") != 0)
        ARRAY_PUSH(settings.warnings, "CUDA_ENABLE_COREDUMP_ON_EXCEPTION is set to something other "
                                      "than 1, so no dump is written");
    if (wishes->is_blocking && strcmp(getenv("CUDA_LAUNCH_BLOCKING") ?: "1", "1") != 0)
        ARRAY_PUSH(settings.warnings,
                   "CUDA_LAUNCH_BLOCKING is set already, so --blocking has no effect");
    return settings;
}

void settings_deinit(struct settings *settings) {
    free(settings->list.items);
    free((void *)settings->warnings.items);
}

const char *glob_of_pattern(struct arena *arena, const char *pattern) {
    AUTO_TEXT glob = {0};
    char host[HOST_NAME_MAX + 1] = "*";
    gethostname(host, HOST_NAME_MAX);
    for (; *pattern; pattern++) {
        if (*pattern == '%' && pattern[1])
            text_add(&glob, "%s", *++pattern == 'h' ? host : "*");
        else
            text_add(&glob, "%s%c", strchr("*?[\\", *pattern) ? "\\" : "", *pattern);
    }
    return arena_format(arena, "%s", text_string(&glob));
}
