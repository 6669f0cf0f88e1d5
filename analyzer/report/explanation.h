// The answer of `cuwhy explain`.
#pragma once

#include "finding/explanation.h"
#include "report/formats.h"

void write_explanations_text(FILE *file, const struct explanations *explanations,
                             struct style style);
void write_explanations_json(FILE *file, const struct explanations *explanations);
