// What the commands share: exit statuses, messages and options.
#pragma once

#include <getopt.h>

#include "base/error.h"
#include "report/formats.h"

enum status {
    STATUS_CLEAN,
    STATUS_FINDING,
    STATUS_TROUBLE
};

struct command {
    const char *name, *synopsis, *summary;
    const char *help; // what follows the usage line
    enum status (*run)(int argc, char **argv);
    const char *short_options; // as for getopt, beyond -h and -v; "+" stops at the first operand
};

extern const struct command diagnose_command, args_command, addr_command, tensor_command,
    gdb_command, explain_command, doctor_command, shrink_command, run_command;

// Where commands write and what they read. The debugger's extension, which runs them inside another
// program, changes it.
struct console {
    FILE *out, *err;
    struct target *attached; // stands in for the input named `attached_name`; or NULL
    const char *attached_name;
    void (*observe)(void *context, const struct report *report); // or NULL
    bool (*is_rehearsal)(
        void *context); // then the result is incomplete, and no file is written; or NULL
    void *context;
};

extern struct console console;

// Runs a command to its end, or to a call of leave().
enum status execute_command(const struct command *command, int argc, char **argv);
_Noreturn void leave(enum status status);

// Prints "cuwhy: SUBJECT: message" and destroys the error. `subject` may be NULL.
enum status complain(const char *subject, struct error *error);
enum status print_usage(const struct command *command);
enum status usage_error(const struct command *command, const char *format, ...) PRINTF_LIKE(2);

// What every command takes.
struct common_options {
    const char *format;
    struct style style;
};

enum {
    OPTION_FORMAT = 256,
    OPTION_COLOR,
    FIRST_OWN_OPTION
};

// clang-format off
#define COMMON_OPTIONS \
    {"format", required_argument, NULL, OPTION_FORMAT}, {"color", required_argument, NULL, OPTION_COLOR}, \
    {"verbose", no_argument, NULL, 'v'}, {"help", no_argument, NULL, 'h'}
#define COMMON_HELP \
    "      --color WHEN          auto (the default; honours NO_COLOR), always or never\n" \
    "  -v, --verbose             show whole names and paths, and more detail\n" \
    "  -h, --help                show this text\n"
// clang-format on

struct common_options default_options(void);
// The next of the command's own options, or -1. Leaves after --help or wrong usage.
int next_option(const struct command *command, int argc, char **argv, const struct option *options,
                struct common_options *common);
// For the commands that write only text and JSON. Leaves for another format.
bool wants_json(const struct command *command, const struct common_options *common);
