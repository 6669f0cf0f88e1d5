// Finding a status of CUDA or a library in a line: by its name, its message or its number.
#pragma once

#include "knowledge/statuses.h"
#include "log/passage.h"

// Words after which a bare number is a status of this family.
struct number_lead {
    const char *phrase;
    const struct status_family *family;
    bool follows_call; // the words count only after the name of a CUDA function
    bool is_from_driver;
};

// Ends with no phrase.
extern const struct number_lead number_leads[];

// The match is a family's prefix.
bool read_status_name(const struct passage *passage, struct finding *finding);
// The match is this status's message.
bool read_status_message(const struct passage *passage, struct known_status status,
                         struct finding *finding);
// The match is a lead.
bool read_status_number(const struct passage *passage, const struct number_lead *lead,
                        struct finding *finding);
