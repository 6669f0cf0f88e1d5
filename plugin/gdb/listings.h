// Reading what cuda-gdb prints.
#pragma once

#include "target/target.h"

struct focus {
    uint64_t kernel, grid, device, sm, warp, lane;
    struct dim3 block, thread;
};

// `cuda kernel grid block thread device sm warp lane`; false if the focus is on the host.
bool parse_focus(const char *text, struct focus *focus);
// `info cuda devices`
struct device parse_device(struct arena *arena, const char *text, uint32_t index);
// `info cuda kernels`
bool parse_grid(const char *text, uint64_t kernel, struct grid *grid);
// `info cuda lanes`. Also sets the warp's masks.
size_t parse_lanes(const char *text, struct warp *warp, struct lane lanes[WARP_SIZE]);
// `info registers`
void parse_registers(const char *text, struct register_file *own, struct register_file *uniform);
struct maybe parse_error_pc(const char *text);
// `backtrace`: the addresses other than the lane's own.
size_t parse_backtrace(const char *text, uint64_t pc, uint64_t *addresses, size_t most);
// `info program`: the CUDA exception that stopped it, or 0.
uint32_t parse_stop_reason(const char *text);

const char *next_line(const char *line); // NULL after the last
