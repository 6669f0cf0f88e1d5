// The Python calls behind PyTorch's kernels. A name is enough for this, whatever the arguments are.
#pragma once

// NULL if the kernel is not known to be PyTorch's. `stem` is the bare identifier in `demangled`.
const char *python_calls_of(const char *stem, const char *demangled);
