// cuwhy diagnose
#include <string.h>

#include "cli/batch.h"
#include "cli/read_input.h"
#include "cli/reporting.h"

enum {
    OPTION_TEE = FIRST_OPTION_AFTER_REPORTING,
    OPTION_INCLUDE,
    OPTION_JOBS,
    MOST_INCLUDES = 64
};

struct request {
    struct reporting reporting;
    bool is_teed;
    size_t jobs, include_count;
    const char *includes[MOST_INCLUDES];
};

static struct request parse(int argc, char **argv) {
    static const struct option options[] = {REPORTING_OPTIONS,
                                            {"tee", no_argument, NULL, OPTION_TEE},
                                            {"include", required_argument, NULL, OPTION_INCLUDE},
                                            {"jobs", required_argument, NULL, OPTION_JOBS},
                                            {0}};
    struct request request = {{default_options()}};
    for (int option; (option = next_option_after_reporting(&diagnose_command, argc, argv, options,
                                                           &request.reporting)) != -1;) {
        char *end;
        if (option == OPTION_TEE)
            request.is_teed = true;
        else if (option == OPTION_INCLUDE && request.include_count < MOST_INCLUDES)
            request.includes[request.include_count++] = optarg;
        else if (option == OPTION_INCLUDE)
            leave(usage_error(&diagnose_command, "--include can be given %d times at most",
                              MOST_INCLUDES));
        else if ((request.jobs = strtoul(optarg, &end, 10)) < 1 || request.jobs > MOST_JOBS || *end)
            leave(usage_error(&diagnose_command, "--jobs takes a number from 1 to %d", MOST_JOBS));
    }
    if (optind == argc)
        leave(usage_error(
            &diagnose_command,
            "no input; name a GPU core dump, a log or a folder, or - for standard input"));
    if (request.is_teed && strcmp(argv[optind], "-") != 0)
        leave(usage_error(&diagnose_command,
                          "--tee copies standard input, so the first input has to be -"));
    return request;
}

static void list_inputs(const struct request *request, char **paths, size_t count,
                        struct listing *listing) {
    for (size_t i = 0; i < request->include_count; i++)
        ARRAY_PUSH(listing->includes, request->includes[i]);
    // What an earlier run wrote there is about to be replaced.
    for (size_t i = 0; i < request->reporting.output_count; i++)
        listing_exclude_report(listing, request->reporting.outputs[i].path);
    for (size_t i = request->is_teed; i < count; i++)
        listing_add(listing, paths[i]);
}

static enum status run(int argc, char **argv) {
    struct request request = parse(argc, argv);
    CLEANUP(report_deinit) struct report report = {0};
    CLEANUP(listing_deinit) struct listing listing = {0};
    if (request.is_teed)
        read_teed_input(&report);
    list_inputs(&request, argv + optind, argc - optind, &listing);
    diagnose_listing(&listing, request.jobs, &report);

    bool is_troubled = false;
    ARRAY_FOR_EACH(input, report.inputs)
        is_troubled |= input->error != NULL;
    if (!report.findings.count && !is_troubled && !request.is_teed)
        fputs("cuwhy: no CUDA failure was found\n", console.err);
    if (console.observe)
        console.observe(console.context, &report);
    AUTO_FREE char **paths = alloc_zeroed(listing.inputs.count + 1, sizeof(*paths));
    for (size_t i = 0; i < listing.inputs.count; i++)
        paths[i] = (char *)listing.inputs.items[i].path;
    paths[listing.inputs.count] = argv[optind];
    is_troubled |=
        !write_reports(&request.reporting, &report, console.out, paths, listing.inputs.count + 1);
    return report.findings.count ? STATUS_FINDING : is_troubled ? STATUS_TROUBLE : STATUS_CLEAN;
}

const struct command diagnose_command = {
    "diagnose",
    "[diagnose] [OPTION]... INPUT...",
    "Say why a CUDA job failed, from its GPU core dumps and its logs.",
    "An INPUT is a dump, a log, a journal, an earlier JSON report, or a folder of those.\n"
    "It may be compressed with gzip or zstd; - is standard input.\n\n"
    "      --tee                 copy standard input to standard output as it arrives\n"
    "      --include PATTERN     in folders, read only such files; can be repeated\n"
    "      --jobs N              read so many files at once\n" REPORTING_HELP
    "\nExit status: 1 if there is a finding; otherwise 2 after any error; otherwise 0.\n",
    run,
};
