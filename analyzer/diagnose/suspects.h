// The elements that made a thread fail an assert: those that it would have passed with other
// values.
#pragma once

#include "diagnose/elements.h"
#include "diagnose/range.h"
#include "knowledge/assert_class.h"

enum {
    MOST_SUSPECTS = 4
};

struct suspect {
    struct element element;
    struct limits limits;
    uint64_t harmless; // a value that would have passed
    bool is_unproven;  // nothing could be tried, but it is the only element that the check looks at
};

struct suspects {
    bool is_refuted; // by the registers
    enum subject subject;
    bool relates_elements; // the check computes with several elements of one tensor
    size_t count;
    struct suspect items[MOST_SUSPECTS]; // the likeliest first
};

struct suspects find_suspects(const struct scene *scene, const struct arrivals *arrivals,
                              const struct arrival *arrival);
// Takes the element's place out of what is claimed.
void suspect_forget_place(struct suspect *suspect);
