#include "finding/signature.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

uint64_t hash_string(uint64_t hash, const char *string) {
    return string ? hash_bytes(hash, string, strlen(string) + 1) : hash_bytes(hash, "", 1);
}

// Line numbers, folders and template arguments change with a rebuild. An assert's class depends on
// how much the input holds, so its text stands for it.
const char *finding_signature(struct arena *arena, const struct finding *finding) {
    bool is_assert = class_is_assert(finding->class);
    uint64_t hash = hash_string(HASH_START, is_assert ? "assert" : class_name(finding->class));
    hash = hash_string(hash, finding->kernel.stem);
    hash = hash_string(hash, finding->assertion.condition);
    hash = hash_string(hash, file_name_of(finding->assertion.file));
    if (!is_assert) {
        hash = hash_string(hash, finding->access.kind);
        hash = hash_bytes(hash, &finding->access.size.value, sizeof(finding->access.size.value));
    }
    // Without a kernel, only the message tells two failures of one class apart.
    if (!is_assert && !finding->kernel.stem && finding->kind)
        hash = hash_string(hash, finding->kind);
    return arena_format(arena, "v1:%016" PRIx64, hash);
}
