#include "cli/cli.h"

#include <setjmp.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

struct console console;
static jmp_buf command_end;

enum status execute_command(const struct command *command, int argc, char **argv) {
    optind = 0; // makes getopt start afresh
    switch (setjmp(command_end)) {
    case 0:
        return command->run(argc, argv);
    case 1 + STATUS_CLEAN:
        return STATUS_CLEAN;
    default:
        return STATUS_TROUBLE;
    }
}

void leave(enum status status) {
    longjmp(command_end, 1 + (int)status);
}

static void say(const char *subject, const char *message) {
    AUTO_TEXT line = {0};
    if (subject)
        text_add_printable(&line, subject);
    text_add(&line, "%s", subject ? ": " : "");
    text_add_printable(&line, message);
    fprintf(console.err, "cuwhy: %s\n", line.data);
}

enum status complain(const char *subject, struct error *error) {
    say(subject, error->message);
    error_destroy(error);
    return STATUS_TROUBLE;
}

enum status print_usage(const struct command *command) {
    fprintf(console.out, "usage: cuwhy %s\n\n%s\n\n%s", command->synopsis, command->summary,
            command->help);
    return STATUS_CLEAN;
}

enum status usage_error(const struct command *command, const char *format, ...) {
    AUTO_TEXT message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&message, format, arguments);
    va_end(arguments);
    say(NULL, text_string(&message));
    fprintf(console.err, "usage: cuwhy %s\n`cuwhy %s%s--help` says more.\n", command->synopsis,
            command == &diagnose_command ? "" : command->name,
            command == &diagnose_command ? "" : " ");
    return STATUS_TROUBLE;
}

struct common_options default_options(void) {
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool has_colour = isatty(fileno(console.out)) && !(no_colour && *no_colour) &&
                      !(terminal && strcmp(terminal, "dumb") == 0);
    return (struct common_options){"text", {.has_colour = has_colour}};
}

static bool parse_colour(const struct command *command, const char *when) {
    if (strcmp(when, "auto") == 0)
        return default_options().style.has_colour;
    if (strcmp(when, "always") != 0 && strcmp(when, "never") != 0)
        leave(usage_error(command, "--color takes auto, always or never"));
    return strcmp(when, "always") == 0;
}

int next_option(const struct command *command, int argc, char **argv, const struct option *options,
                struct common_options *common) {
    const char *own = command->short_options ?: "";
    char letters[16];
    snprintf(letters, sizeof(letters), "%s:hv%s", *own == '+' ? "+" : "", own + (*own == '+'));
    for (opterr = 0;;) {
        int option = getopt_long(argc, argv, letters, options, NULL);
        switch (option) {
        case OPTION_FORMAT:
            common->format = optarg;
            break;
        case OPTION_COLOR:
            common->style.has_colour = parse_colour(command, optarg);
            break;
        case 'v':
            common->style.is_verbose = true;
            break;
        case 'h':
            leave(print_usage(command));
        case ':':
            leave(usage_error(command, "%s needs a value", argv[optind - 1]));
        case '?':
            leave(optopt > 0 && optopt < OPTION_FORMAT
                      ? usage_error(command, "unknown option -%c", optopt)
                      : usage_error(command, "unknown option %s", argv[optind - 1]));
        default:
            return option;
        }
    }
}

bool wants_json(const struct command *command, const struct common_options *common) {
    if (strcmp(common->format, "json") != 0 && strcmp(common->format, "text") != 0)
        leave(usage_error(command, "--format takes text or json"));
    return strcmp(common->format, "json") == 0;
}
