// Chooses the command.
#include <signal.h>
#include <string.h>

#include "cli/cli.h"
#include "config.h"
#include "gdb/bridge.h"

static const struct command *const commands[] = {
    &diagnose_command, &run_command, &args_command,    &addr_command,  &tensor_command,
    &shrink_command,   &gdb_command, &explain_command, &doctor_command};

static void print_help(FILE *file) {
    fputs("cuwhy says why a CUDA job failed.\n\n", file);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(file, "  cuwhy %s\n      %s\n", commands[i]->synopsis, commands[i]->summary);
    fprintf(file, "\n%s\n`cuwhy COMMAND --help` describes the other commands.\n",
            diagnose_command.help);
}

static enum status run(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return STATUS_TROUBLE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return STATUS_CLEAN;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts(PACKAGE_STRING);
        return STATUS_CLEAN;
    }
    if (strcmp(argv[1], "gdb-bridge") == 0)
        return run_bridge(argc - 1, argv + 1);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i]->name) == 0)
            return execute_command(commands[i], argc - 1, argv + 1);
    return execute_command(&diagnose_command, argc, argv);
}

int main(int argc, char **argv) {
    console = (struct console){stdout, stderr};
    signal(SIGCHLD, SIG_DFL); // if it is ignored, children leave no status
    enum status status = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("standard output", error_from_errno("cannot write"));
        if (status == STATUS_CLEAN)
            status = STATUS_TROUBLE;
    }
    return status;
}
