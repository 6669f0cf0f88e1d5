// The recorder's file; docs/journal.md describes it. The recorder and the reader share this header.
// Fields are only ever added at the end of a struct, and readers step by the sizes in the file.
#pragma once

#include <stdint.h>

#define JOURNAL_MAGIC "\177CUWHYJ\n"

enum {
    JOURNAL_VERSION = 1,
    JOURNAL_HEADER_SIZE = 4096,
    JOURNAL_STACK_DEPTH = 24,
    JOURNAL_NAME_SIZE = 2560, // PyTorch's longest has 2,301 bytes
    JOURNAL_PARAMETER_SIZE = 4096,
};

enum journal_table_kind {
    TABLE_MODULES,
    TABLE_LIVE,
    TABLE_FREED,    // a ring
    TABLE_LAUNCHES, // a ring
    TABLE_COUNT
};

enum journal_flag {
    JOURNAL_LOST_BLOCKS = 1,    // the table of live blocks was full
    JOURNAL_LOST_CALLBACKS = 2, // CUPTI was missing, taken or broken
    JOURNAL_LAUNCHES_BLOCK = 4, // CUDA_LAUNCH_BLOCKING=1
    JOURNAL_HAS_TENSORS = 8,    // PyTorch's allocator has called the hook
};

struct journal_table {
    uint64_t offset;
    uint32_t slot_size, slot_count;
    uint64_t written; // records ever put into it
};

struct journal_header {
    char magic[8];
    uint32_t version, flags;
    uint64_t pid, start_time; // in seconds since 1970
    int64_t rank;             // or -1
    char host[72];
    struct journal_table tables[TABLE_COUNT];
};

// Every record starts with its commit word: 0 while the slot is empty or being written, and
// otherwise the record's place in the order of all the process's events, from 1.

// Return addresses, innermost first, up to the first 0.
struct journal_stack {
    uint64_t frames[JOURNAL_STACK_DEPTH];
};

struct journal_module {
    uint64_t commit;
    uint64_t start, end, bias; // of its code; `bias` was added to the file's addresses
    uint8_t build_id_size, build_id[31];
    char path[448];
};

enum block_kind {
    BLOCK_DEVICE,
    BLOCK_MANAGED,
    BLOCK_PINNED,
    BLOCK_POOLED,   // cuMemAllocAsync
    BLOCK_RESERVED, // addresses without memory
    BLOCK_MAPPED,   // memory behind reserved addresses
    BLOCK_IMPORTED, // another process's
    BLOCK_TENSOR,   // PyTorch's, inside one of the others; its size is rounded up
    BLOCK_KIND_COUNT
};

struct journal_block {
    uint64_t commit;
    uint64_t address, size;
    uint64_t made_at;     // the commit word that it had while it lived
    uint64_t free_stream; // of an asynchronous free
    uint16_t kind;
    uint16_t is_freed_in_stream;
    int32_t device; // or -1
    struct journal_stack maker, freer;
};

enum launch_flag {
    LAUNCH_IS_GRAPH = 1,
    LAUNCH_HAS_PARAMETERS = 2
};

struct journal_launch {
    uint64_t commit;
    uint64_t stream;
    uint64_t whole_words; // bit N: the 8 bytes at 8 * N are a parameter of their own
    uint32_t grid[3], block[3];
    int32_t device; // or -1
    uint16_t flags, parameter_size;
    struct journal_stack stack;
    char name[JOURNAL_NAME_SIZE]; // mangled; it may be cut
    uint8_t parameters[JOURNAL_PARAMETER_SIZE];
};
