// `cuwhy gdb-bridge ACTION PID`, which the scripts in gdbscripts/ call. Not for users.
#pragma once

int run_bridge(int argc, char **argv);
