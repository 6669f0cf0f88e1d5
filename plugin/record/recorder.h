// The process's one journal, for any source of events. Every function is thread-safe, keeps errno,
// and does nothing if there is no journal.
#pragma once

#include "journal_file.h"

#define EXPORTED __attribute__((visibility("default")))

// Makes the journal at its first call. Unless it returns NULL, call recorder_unlock() afterwards.
struct journal_file *recorder_lock(void);
void recorder_unlock(void);
void recorder_set_flag(enum journal_flag flag);

// blocks.c
void record_block(enum block_kind kind, uint64_t address, uint64_t size, int device);
// A free has two steps, because the address can be handed out again before the call returns.
// Without a size it means the block that starts there, and with one every mapping in the range.
uint64_t begin_free(enum block_kind kind, uint64_t address, uint64_t size);
// `stream` is NULL unless the free is asynchronous.
void end_free(uint64_t ticket, bool has_succeeded, const uint64_t *stream);

// stacks.c
enum stack_kind {
    STACK_ALLOC,
    STACK_FREE,
    STACK_LAUNCH,
    STACK_TENSOR
};

// Leaves the stack empty unless $CUWHY_RECORD_STACKS asks for this kind. Call it without the lock.
void take_stack(enum stack_kind kind, struct journal_stack *stack);
