// Which lane of a faulting warp is guilty. The hardware marks them all.
#pragma once

#include "diagnose/pass.h"

struct culprit {
    bool is_found;
    struct pass pass;       // the guilty lane's; otherwise any that was replayed, for its pointer
    size_t lane_count;      // of those that are as suspect
    const char *assumption; // what the choice rests on, or NULL
    struct remains remains[WARP_SIZE];
};

void find_culprit(const struct access_site *site, const struct warp *warp, struct culprit *culprit);
