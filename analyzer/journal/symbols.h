// Names for the addresses of a recorded stack, from the files that the job had loaded.
#pragma once

#include "journal/journal.h"

struct host_frame {
    const char *symbol; // as in the file; NULL if that is gone, has been rebuilt or is stripped
    const char *module; // its path; NULL if the address is in no file
    uint64_t offset;    // the address as the file has it
};

// `moment` is the commit word of the stack's record. Returns the number of frames.
size_t resolve_stack(struct arena *arena, const struct journal *journal,
                     const struct journal_stack *stack, uint64_t moment,
                     struct host_frame frames[JOURNAL_STACK_DEPTH]);
