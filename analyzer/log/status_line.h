// Finding a status of CUDA or a library in a line: by its name, its message or its number.
#pragma once

#include "knowledge/statuses.h"
#include "log/passage.h"

// Words after which a bare number is a status of this family.
struct number_lead {
    const char *phrase;
    const struct status_family *family;
};

// Ends with no phrase.
extern const struct number_lead number_leads[];

// The match is a family's prefix.
bool read_status_name(const struct passage *passage, struct finding *finding);
// The match is this status's message.
bool read_status_message(const struct passage *passage, struct known_status status,
                         struct finding *finding);
// The match is a lead.
bool read_status_number(const struct passage *passage, const struct status_family *family,
                        struct finding *finding);
