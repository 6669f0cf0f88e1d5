// The section that `cuwhy shrink` adds to a dump. docs/shrinking.md describes it.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "target/digest.h"

#define DIGEST_SECTION_NAME ".cuwhy.shrunk"

// Appends the section's bytes.
void write_digest(const struct digest *digest, struct text *section);
// `digest` needs digest_deinit() even after an error. Its host points into `section`.
MUST_CHECK struct error *read_digest(struct bytes section, struct digest *digest);
