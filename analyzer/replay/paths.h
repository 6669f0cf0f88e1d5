// Which of a replay's paths runs next, and how loops are brought to an end.
#pragma once

#include "replay/replay.h"

// Whether a path that is here can no longer avoid the goal.
bool leads_to_goal(const struct replay *replay, struct position position);
// Moves the path that has to run first to the end of the list, merging those that have met.
void paths_schedule(struct replay *replay);
// Notes that a branch at `position` on something unknown may go to `target` (nowhere for an exit).
void paths_note_guess(struct replay *replay, struct position position, struct position target);
// The running path starts a loop's next iteration. False if that can show nothing new.
bool paths_repeat_loop(struct replay *replay);
