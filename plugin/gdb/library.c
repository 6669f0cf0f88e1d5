#include "library.h"

#include <getopt.h>
#include <unistd.h>

#include "session.h"
#include "workspace.h"

void cuwhy_gdb_run(const char *line, bool reads_through_debugger,
                   const char *(*execute)(const char *command),
                   void (*finish)(const char *output, const char *script, bool has_failed)) {
    CLEANUP(arena_deinit) struct arena arena = {0};
    const char *folder = workspace_path(&arena, getpid());
    workspace_remove(folder);
    struct error *error = workspace_open(folder);
    if (error) {
        finish(arena_format(&arena, "cuwhy: %s\n", error->message), "", true);
        error_destroy(error);
        return;
    }
    // The debugger's own getopt is the same one.
    int index = optind, complains = opterr;
    struct debugger debugger;
    debugger_init(&debugger, getpid(), folder, execute);
    CLEANUP(reply_deinit) struct reply reply = run_session(&debugger, reads_through_debugger, line);
    debugger_deinit(&debugger);
    workspace_remove(folder);
    optind = index;
    opterr = complains;
    finish(text_string(&reply.output), text_string(&reply.script), reply.has_failed);
}
