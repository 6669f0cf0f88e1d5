// JSON for what may be unknown, which becomes null. Also the parts that several outputs share.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "finding/finding.h"

json_t *json_text(const char *string);
json_t *json_count(struct maybe number);
json_t *json_address(struct maybe address);
json_t *json_offset(struct maybe offset);
json_t *json_region(struct maybe start, struct maybe size);
json_t *json_dim3(bool is_known, struct dim3 value);
json_t *json_host_stack(const struct host_stack *stack);
json_t *json_allocation(const struct allocation *allocation);
json_t *json_kernel(const struct finding *finding);
json_t *json_tensor(const struct tensor *tensor);
// Writes and releases the value.
void json_write(FILE *file, json_t *value);
