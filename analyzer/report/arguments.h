// The output of `cuwhy args`.
#pragma once

#include "report/formats.h"

// Of the finding, only the kernel is used.
void write_arguments_text(FILE *file, const struct finding *finding, struct style style);
void write_arguments_json(FILE *file, const struct finding *finding);
