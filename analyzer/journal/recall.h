// What a journal knows about one launch, and about the memory at that time.
#pragma once

#include "base/values.h"
#include "journal/journal.h"

// All zeros recalls nothing.
struct recall {
    const struct journal *journal;
    // The first and the last launch that can be the one in question; NULL if none is recorded.
    const struct journal_launch *first, *last;
    bool has_parameters; // those of `last` are surely the launch's
    bool has_other_gpus;
    const struct journal_block *recent; // a live one, which saves a replay's loop the search
};

// A launch as a dump shows it.
struct launch_facts {
    const char *kernel; // mangled
    struct dim3 grid, block;
    struct bytes parameters; // empty if they are not known
};

struct recall recall_launch(const struct journal *journal, const struct launch_facts *facts);
// Whether the journal would have the launch, were it of the same process, and does not.
bool recall_is_foreign(const struct recall *recall);

// Among the driver's blocks.
struct tenancy recall_block(const struct recall *recall, uint64_t address);
// PyTorch's tensor if that is sure, and otherwise the driver's block.
struct tenancy recall_allocation(const struct recall *recall, uint64_t address);
// Whether the block is on another GPU than the launch.
bool recall_is_elsewhere(const struct recall *recall, const struct journal_block *block);
