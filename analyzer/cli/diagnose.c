// cuwhy diagnose
#include "diagnose/diagnose.h"

#include "cli/cli.h"
#include "cli/open_dump.h"
#include "cli/output.h"
#include "input/dump_name.h"

enum {
    OPTION_OUTPUT = FIRST_OWN_OPTION,
    MOST_OUTPUTS = 32
};

struct extra_output {
    report_writer *write;
    const char *path;
};

static report_writer *writer_or_exit(const char *name) {
    report_writer *write = report_writer_named(name);
    if (!write)
        leave(usage_error(&diagnose_command, "unknown format %s; there are %s", name,
                          REPORT_FORMAT_NAMES));
    return write;
}

static struct extra_output parse_output(char *text) {
    char *equals = strchr(text, '=');
    if (!equals || !equals[1])
        leave(
            usage_error(&diagnose_command, "--output takes FORMAT=FILE, such as json=report.json"));
    *equals = '\0';
    return (struct extra_output){writer_or_exit(text), equals + 1};
}

static bool read_input(const char *path, struct report *report) {
    struct report_input input = {.path = arena_printable(&report->arena, path)};
    CLEANUP(close_dump) struct open_dump dump;
    struct error *error = open_dump(path, &dump);
    if (dump.mapping.data || dump.target)
        input.kind = dump.target && dump.target->lacks_extents ? "debugger" : "dump";
    if (!error) {
        input.is_truncated = dump.target->lost_bytes;
        error = diagnose(
            dump.target,
            &(struct provenance){input.path, occurrence_from_name(&report->arena, path)}, report);
    }
    if (error) {
        input.error = arena_printable(&report->arena, error->message);
        complain(path, error);
    }
    ARRAY_PUSH(report->inputs, input);
    return !input.error;
}

static struct error *write_output(const struct extra_output *extra, const struct report *report,
                                  struct style style, char **inputs) {
    struct output output;
    TRY(output_open(extra->path, inputs, report->inputs.count, &output));
    style.has_colour = false;
    extra->write(output.file, report, style);
    return output_finish(&output);
}

static enum status run(int argc, char **argv) {
    static const struct option options[] = {
        COMMON_OPTIONS, {"output", required_argument, NULL, OPTION_OUTPUT}, {0}};
    struct common_options common = default_options();
    struct extra_output extras[MOST_OUTPUTS];
    size_t extra_count = 0;
    while (next_option(&diagnose_command, argc, argv, options, &common) == OPTION_OUTPUT) {
        if (extra_count == MOST_OUTPUTS)
            return usage_error(&diagnose_command, "--output can be given %d times at most",
                               MOST_OUTPUTS);
        extras[extra_count++] = parse_output(optarg);
    }
    report_writer *write = writer_or_exit(common.format);
    if (optind == argc)
        return usage_error(&diagnose_command,
                           "no input; name a GPU core dump, or - for standard input");

    CLEANUP(report_deinit) struct report report = {0};
    bool is_troubled = false;
    for (int i = optind; i < argc; i++)
        is_troubled |= !read_input(argv[i], &report);
    if (console.observe)
        console.observe(console.context, &report);
    write(console.out, &report, common.style);
    fflush(console.out);
    for (size_t i = 0; i < extra_count; i++) {
        struct error *error = write_output(&extras[i], &report, common.style, argv + optind);
        if (error)
            is_troubled = complain(extras[i].path, error);
    }
    return report.findings.count ? STATUS_FINDING : is_troubled ? STATUS_TROUBLE : STATUS_CLEAN;
}

const struct command diagnose_command = {
    "diagnose",
    "[diagnose] [OPTION]... DUMP...",
    "Say why a CUDA job failed, from its GPU core dumps.",
    "A DUMP may be compressed with gzip or zstd; - is standard input.\n\n"
    "      --format FORMAT       text (the default) or json\n"
    "      --output FORMAT=FILE  also write this format to a file; can be repeated\n" COMMON_HELP
    "\nExit status: 1 if there is a finding; otherwise 2 after any error; otherwise 0.\n",
    run,
};
