// Shrinking a dump, for `shrink` and `run`.
#pragma once

#include "cli/journals.h"

struct shrunk_facts {
    uint64_t size, original_size;
    uint64_t dropped_warps, dropped_modules, dropped_memory;
    bool has_journal;
};

// Writes nothing unless the result gives the same findings, both alone and with its journal, if
// that is among `journals`.
MUST_CHECK struct error *shrink_dump(const char *path, const journal_index *journals,
                                     const char *destination, struct shrunk_facts *facts);
