// The output of `cuwhy addr`.
#pragma once

#include "finding/address_facts.h"
#include "report/formats.h"

void write_address_text(FILE *file, const struct address_facts *facts, struct style style);
void write_address_json(FILE *file, const struct address_facts *facts);
