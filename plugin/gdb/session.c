#include "session.h"

#include <ctype.h>
#include <inttypes.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

#include "base/dtype.h"
#include "cli/cli.h"
#include "subject.h"

struct session {
    struct debugger *debugger;
    struct subject subject;
    struct reply reply;
    bool moves_focus;
};

static void set_variable(struct session *session, const char *name, const char *value) {
    text_add(&session->reply.script, "set $cuwhy_%s = %s\n", name, value ? value : "$cuwhy_void");
}

// As an expression. The debugger has no words for NaN and infinity.
static const char *number_expression(struct arena *arena, const struct offender *offender) {
    const char *value = offender && offender->dtype ? offender->value : NULL;
    // A saved report can hold any text, which the debugger would evaluate.
    if (value && (value[strspn(value, "0123456789abcdefinx.+-")] ||
                  !(isdigit((unsigned char)value[*value == '-']) || strstr(value, "inf") ||
                    strcmp(value, "nan") == 0)))
        return NULL;
    if (!value || !dtype_is_float(dtype_named(offender->dtype)))
        return value;
    if (strcmp(value, "nan") == 0)
        return "0.0 / 0.0";
    return strstr(value, "inf") ? (*value == '-' ? "-1.0 / 0.0" : "1.0 / 0.0")
                                : arena_format(arena, "(double)%s", value);
}

static const char *address_expression(struct arena *arena, struct maybe address) {
    return address.known ? arena_format(arena, "0x%" PRIx64, address.value) : NULL;
}

static void move_focus(struct session *session, const struct finding *finding) {
    struct dim3 block = finding->thread.block, thread = finding->thread.thread;
    if (!session->subject.has_focus ||
        session->subject.focused_device != finding->device.index.value)
        text_add(&session->reply.script, "cuda device %" PRIu64 "\n", finding->device.index.value);
    text_add(&session->reply.script, "cuda grid %" PRId64 " block (%u,%u,%u) thread (%u,%u,%u)\n",
             (int64_t)finding->kernel.grid_id, block.x, block.y, block.z, thread.x, thread.y,
             thread.z);
}

static void observe(void *context, const struct report *report) {
    struct session *session = context;
    struct arena *arena = &session->debugger->arena;
    const struct finding *finding =
        report->findings.count ? report->findings.items : &(struct finding){0};
    const struct offender *offender = finding->offenders.items;
    set_variable(session, "address", address_expression(arena, finding->access.address));
    set_variable(session, "value", number_expression(arena, offender));
    set_variable(session, "element",
                 offender ? address_expression(arena, offender->address) : NULL);
    if (!session->moves_focus || !report->findings.count)
        return;
    if (finding->thread.known)
        move_focus(session, finding);
    else
        complain(NULL,
                 error_create("no guilty thread is known, so the focus stays; `cuwhy` says why"));
    session->reply.has_failed = !finding->thread.known;
}

// `cuwhy FILE` names its own input.
static bool names_input(char **words) {
    for (; *words; words++) {
        if (**words != '-')
            return true;
        bool takes_value = strcmp(*words, "--format") == 0 || strcmp(*words, "--output") == 0 ||
                           strcmp(*words, "--color") == 0 || strcmp(*words, "--include") == 0 ||
                           strcmp(*words, "--jobs") == 0;
        words += takes_value && words[1];
    }
    return false;
}

static enum status run_words(struct session *session, bool reads_through_debugger, char **words) {
    static const struct command *const commands[] = {&args_command, &addr_command, &tensor_command};
    const struct command *command = &diagnose_command;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(words[0], commands[i]->name) == 0)
            command = commands[i];
    if (strcmp(words[0], "auto") == 0 && !debugger_shows_failure(session->debugger))
        return STATUS_CLEAN;
    int count = countargv(words);
    char **argv = arena_alloc(&session->debugger->arena, count + 2, sizeof(*argv));
    int argc = 0;
    argv[argc++] = words[0];
    if (command != &diagnose_command || !names_input(words + 1)) {
        struct error *error =
            subject_open(session->debugger, reads_through_debugger, &session->subject);
        if (error)
            return complain(NULL, error);
        if (debugger_has_batch(session->debugger))
            return STATUS_CLEAN;
        console.attached = session->subject.dump.target;
        console.attached_name = argv[argc++] =
            arena_format(&session->debugger->arena, "%s%s",
                         *session->subject.name == '-' ? "./" : "", session->subject.name);
    }
    for (int i = 1; i < count; i++)
        argv[argc++] = words[i];
    return execute_command(command, argc, argv);
}

static bool is_incomplete(void *context) {
    return debugger_has_batch(((struct session *)context)->debugger);
}

// The debugger evaluates the expression, in the user's frame and with its own error messages.
static struct reply evaluate(const char *expression) {
    struct reply reply = {0};
    if (expression[strspn(expression, " ")])
        text_add(&reply.script, "eval \"cuwhy-send addr %%llx\", (unsigned long long)(%s)\n",
                 expression);
    else
        text_add(&reply.output, "usage: cuwhy addr EXPRESSION\n");
    return reply;
}

struct reply run_session(struct debugger *debugger, bool reads_through_debugger, const char *line) {
    line += strspn(line, " ");
    if (starts_with(line, "evaluate"))
        return evaluate(line + strlen("evaluate"));

    char **words = buildargv(*line ? line : "diagnose");
    struct session session = {debugger, .moves_focus = strcmp(words[0], "focus") == 0};
    AUTO_FREE char *printed = NULL;
    size_t size = 0;
    FILE *output = open_memstream(&printed, &size), *nowhere = fopen("/dev/null", "we");
    if (!output || !nowhere)
        out_of_memory();
    struct console before = console;
    console = (struct console){session.moves_focus ? nowhere : output, output, .observe = observe,
                               .is_rehearsal = is_incomplete, .context = &session};
    enum status status = run_words(&session, reads_through_debugger, words);
    session.reply.has_failed |= status == STATUS_TROUBLE;
    console = before;
    subject_close(&session.subject);
    fclose(nowhere);
    fclose(output);
    text_append(&session.reply.output, printed, size);
    freeargv(words);
    return session.reply;
}

void reply_deinit(struct reply *reply) {
    text_deinit(&reply->output);
    text_deinit(&reply->script);
}
