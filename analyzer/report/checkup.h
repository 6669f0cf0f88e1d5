// The answer of `cuwhy doctor`.
#pragma once

#include "finding/checkup.h"
#include "report/formats.h"

void write_checkup_text(FILE *file, const struct checkup *checkup, struct style style);
void write_checkup_json(FILE *file, const struct checkup *checkup);
