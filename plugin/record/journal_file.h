// The mapped file. Its functions need the recorder's lock.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "journal/format.h"

struct journal_file {
    struct journal_header *header; // NULL unless it is open
    uint64_t clock;                // the last commit word
};

// In $CUWHY_RECORD_DIR. Warns and returns false if it cannot.
bool journal_file_create(struct journal_file *file);
void *journal_slot(const struct journal_file *file, enum journal_table_kind table, size_t index);
// The ring's oldest slot, emptied.
void *journal_claim(struct journal_file *file, enum journal_table_kind ring);
// A process that is killed leaves each record either whole or not committed.
void journal_commit(struct journal_file *file, void *record);
void journal_retract(void *record);

// Prints the process's first warning, and no other. It needs no lock.
void warn_once(const char *format, ...) __attribute__((format(printf, 1, 2)));
