// What the saved registers say about the elements that an assert looked at.
#pragma once

#include "diagnose/elements.h"
#include "diagnose/prober.h"

// Sets each element's basis, and the value of those that memory lacks but a register has kept.
// False if the registers show that the thread did not come this way, or read something else.
bool consult_registers(struct prober *prober, element_list *elements);
