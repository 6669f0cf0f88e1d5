// The outputs of `cuwhy tensor`.
#pragma once

#include "finding/tensor_summary.h"
#include "report/formats.h"

void write_tensor_text(FILE *file, const struct tensor_summary *summary, struct style style);
void write_tensor_json(FILE *file, const struct tensor_summary *summary);

// NumPy's format: the header, then the elements in any number of pieces. NumPy has no bfloat16, so
// that is widened to float32.
void write_npy_header(FILE *file, const struct tensor_summary *summary);
void write_npy_elements(FILE *file, enum dtype dtype, struct bytes elements);
