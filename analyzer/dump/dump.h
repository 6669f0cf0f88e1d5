// The target interface over a GPU core dump.
#pragma once

#include "base/error.h"
#include "target/target.h"

// `file` starts with a GPU dump's ELF identification, and must outlive the target.
MUST_CHECK struct error *dump_open(struct bytes file, struct target **target);
