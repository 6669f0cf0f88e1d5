#include "cli/read_input.h"

#include <signal.h>

#include "cli/cli.h"
#include "cli/open_dump.h"
#include "diagnose/diagnose.h"
#include "input/dump_name.h"
#include "log/log.h"

static struct error *diagnose_target(struct target *target, const char *path,
                                     struct report_input *input, struct report *report) {
    input->is_truncated = target->lost_bytes;
    return diagnose(target,
                    &(struct provenance){input->path, occurrence_from_name(&report->arena, path)},
                    report);
}

static void ignore_once(int signal) {
    (void)signal;
}

static struct error *read_teed(struct report_input *input, struct report *report) {
    // Ctrl-C also reaches the job, whose last words are still to come.
    sigaction(SIGINT,
              &(struct sigaction){.sa_handler = ignore_once, .sa_flags = SA_RESETHAND | SA_RESTART},
              NULL);
    CLEANUP(input_close) struct input_file file = {INPUT_LOG};
    input->kind = "log";
    TRY(stream_open_teed(&file.stream));
    struct error *error = diagnose_log(file.stream, input->path, report);
    error_destroy(stream_drain(file.stream));
    if (report->findings.count)
        fputs(stream_ends_mid_line(file.stream) ? "\n\n" : "\n", console.out);
    return error;
}

static struct error *read_file(const char *path, struct report_input *input,
                               struct report *report) {
    if (console.attached && strcmp(path, console.attached_name) == 0) {
        input->kind = console.attached->lacks_extents ? "debugger" : "dump";
        return diagnose_target(console.attached, path, input, report);
    }
    CLEANUP(input_close) struct input_file file;
    TRY(input_open(path, &file));
    if (file.kind == INPUT_OTHER)
        return error_create("this is neither a GPU dump nor text; only gzip and zstd are unpacked");
    input->kind = file.kind == INPUT_LOG ? "log" : "dump";
    if (file.kind == INPUT_LOG)
        return diagnose_log(file.stream, input->path, report);
    CLEANUP(close_dump) struct open_dump dump;
    TRY(open_dump_stream(file.stream, &dump));
    return diagnose_target(dump.target, path, input, report);
}

bool read_input(const char *path, bool is_teed, struct report *report) {
    struct report_input input = {.path = arena_printable(&report->arena, path)};
    struct error *error = is_teed ? read_teed(&input, report) : read_file(path, &input, report);
    if (error) {
        input.error = arena_printable(&report->arena, error->message);
        complain(path, error);
    }
    ARRAY_PUSH(report->inputs, input);
    return !input.error;
}
