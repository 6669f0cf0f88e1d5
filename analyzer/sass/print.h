// Instructions as text, in nvdisasm's notation.
#pragma once

#include "sass/instruction.h"

// An instruction that is not exact gets only its name, or "?".
void instruction_print(const struct instruction *instruction, struct text *text);
