// From a stopped GPU to findings.
#pragma once

#include "base/error.h"
#include "finding/report.h"
#include "journal/journal.h"
#include "target/target.h"

// Where a target came from.
struct provenance {
    const char *path;
    struct occurrence occurrence;  // its host, rank and pid, as far as they are known
    const struct journal *journal; // of that process, or NULL
    bool is_journal_unproven;
};

// Adds what is assumed about the journal.
void assume_provenance(const struct provenance *provenance, struct finding *finding);

enum journal_fit {
    JOURNAL_IS_FOREIGN,
    JOURNAL_IS_SILENT, // nothing speaks for or against it
    JOURNAL_HAS_KERNEL,
    JOURNAL_HAS_LAUNCH, // with the same parameters
};

// Whether the journal can be that of the target's process, going by their contents.
enum journal_fit fit_of_journal(struct target *target, const struct journal *journal);

MUST_CHECK struct error *diagnose(struct target *target, const struct provenance *provenance,
                                  struct report *report);
