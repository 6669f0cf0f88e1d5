// cuwhy diagnose
#include <string.h>

#include "cli/cli.h"
#include "cli/output.h"
#include "cli/read_input.h"
#include "knowledge/causes.h"

enum {
    OPTION_OUTPUT = FIRST_OWN_OPTION,
    OPTION_TEE,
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

static struct error *write_output(const struct extra_output *extra, const struct report *report,
                                  struct style style, char **inputs) {
    struct output output;
    TRY(output_open(extra->path, inputs, report->inputs.count, &output));
    style.has_colour = false;
    extra->write(output.file, report, style);
    return output_finish(&output);
}

static enum status run(int argc, char **argv) {
    static const struct option options[] = {COMMON_OPTIONS,
                                            {"output", required_argument, NULL, OPTION_OUTPUT},
                                            {"tee", no_argument, NULL, OPTION_TEE},
                                            {0}};
    struct common_options common = default_options();
    struct extra_output extras[MOST_OUTPUTS];
    size_t extra_count = 0;
    bool is_teed = false;
    for (int option;
         (option = next_option(&diagnose_command, argc, argv, options, &common)) != -1;) {
        if (option == OPTION_TEE) {
            is_teed = true;
            continue;
        }
        if (extra_count == MOST_OUTPUTS)
            return usage_error(&diagnose_command, "--output can be given %d times at most",
                               MOST_OUTPUTS);
        extras[extra_count++] = parse_output(optarg);
    }
    report_writer *write = writer_or_exit(common.format);
    if (optind == argc)
        return usage_error(&diagnose_command,
                           "no input; name a GPU core dump or a log, or - for standard input");
    if (is_teed && strcmp(argv[optind], "-") != 0)
        return usage_error(&diagnose_command,
                           "--tee copies standard input, so the first input has to be -");

    CLEANUP(report_deinit) struct report report = {0};
    bool is_troubled = false;
    for (int i = optind; i < argc; i++)
        is_troubled |= !read_input(argv[i], is_teed && i == optind, &report);
    link_causes(&report);
    if (!report.findings.count && !is_troubled && !is_teed)
        fputs("cuwhy: no CUDA failure was found\n", console.err);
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
    "[diagnose] [OPTION]... INPUT...",
    "Say why a CUDA job failed, from its GPU core dumps and its logs.",
    "An INPUT may be compressed with gzip or zstd; - is standard input.\n\n"
    "      --tee                 copy standard input to standard output as it arrives\n"
    "      --format FORMAT       text (the default) or json\n"
    "      --output FORMAT=FILE  also write this format to a file; can be repeated\n" COMMON_HELP
    "\nExit status: 1 if there is a finding; otherwise 2 after any error; otherwise 0.\n",
    run,
};
