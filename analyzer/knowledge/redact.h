// Taking the values of tensors out of a report, for --redact.
#pragma once

#include "finding/report.h"

void redact_report(struct report *report);
