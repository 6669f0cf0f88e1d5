// What the code alone says about a call: its callee and its constant arguments.
#pragma once

#include "sass/program.h"

// Where __assertfail takes its arguments.
enum assert_register {
    ASSERT_MESSAGE = SLOT_R0 + 4,
    ASSERT_FILE = SLOT_R0 + 6,
    ASSERT_LINE = SLOT_R0 + 8,
    ASSERT_FUNCTION = SLOT_R0 + 10,
};

// `calls` has the call itself first, then those that led to its function. True if the register
// (with the next one, for 2 words) holds the same constant on every path to the call.
bool call_argument(const struct position *calls, size_t call_count, unsigned slot, unsigned words,
                   uint64_t *value);
bool call_target(struct position call, uint64_t *address);

// The undefined symbol behind a callee's address, such as "vprintf", or NULL.
const char *external_function_at(struct program *program, uint64_t address);
