// What a lane's saved registers still show of its last pass over a faulting instruction.
#pragma once

#include "diagnose/access_site.h"
#include "sass/intact.h"

struct remains {
    struct thread thread;
    struct register_file own, uniform;
    struct intact intact;
    bool is_excluded; // its guard was false at its only pass
    struct maybe address;
    enum space space;
    bool assumes_unfinished; // the load would have overwritten its own address, had it finished
};

// For each lane of a warp that can have made the access. Returns their number.
size_t read_remains(const struct access_site *site, const struct warp *warp,
                    struct remains remains[WARP_SIZE]);
// Whether the address in the registers is a bad one.
bool remains_look_guilty(const struct access_site *site, const struct remains *remains);
// The word in a slot, if it is intact.
struct maybe remaining_word(const struct remains *remains, unsigned slot);
