// A dump file as a target.
#pragma once

#include "diagnose/scene.h"
#include "input/input.h"

struct open_dump {
    struct bytes mapping;
    struct target *target;
};

// Needs close_dump() even after an error.
MUST_CHECK struct error *open_dump(const char *path, struct open_dump *dump);
MUST_CHECK struct error *open_dump_stream(struct stream *stream, struct open_dump *dump);
void close_dump(struct open_dump *dump);
// The host, pid and rank: as a shrunk dump has kept them, or from the file's name.
struct occurrence process_of_dump(struct arena *arena, const struct target *target,
                                  const char *path);

// For the commands that ask about the kernel that failed, or that was running if none did.
struct dumped_kernel {
    struct open_dump dump;
    struct arena arena;
    struct scene scene;
};

// These likewise need close_kernel() after an error. The first is content with a dump that has no
// kernel.
MUST_CHECK struct error *open_scene(const char *path, struct dumped_kernel *kernel);
MUST_CHECK struct error *open_kernel(const char *path, struct dumped_kernel *kernel);
void close_kernel(struct dumped_kernel *kernel);
