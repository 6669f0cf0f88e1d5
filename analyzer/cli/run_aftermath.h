// What `cuwhy run` does once its job has ended.
#pragma once

#include "cli/run_options.h"
#include "run/job.h"

// Diagnoses what the job has left, writes the report, and removes what is not to be kept. `report`
// comes with the findings of the job's output. Returns the exit status.
int conclude_run(const struct run_options *options, const struct job *job, struct report *report);
