#include "log/log.h"

#include "log/plain.h"
#include "log/reading.h"
#include "log/tally.h"

struct scanner {
    struct report *report;
    struct phrases phrases;
    uint16_t state;
    struct plainer plainer;
    struct window window;
    struct tally tally;
};

static void read_own_line(struct scanner *scanner) {
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct arena *kept = &scanner->report->arena;
    struct finding finding;
    if (!read_line(&scanner->phrases, &scanner->window, &scratch, &finding))
        return;
    bool is_new = !tally_repeat(&scanner->tally, kept, &finding);
    finding_deinit(&finding);
    if (is_new && read_line(&scanner->phrases, &scanner->window, kept, &finding))
        tally_add(&scanner->tally, &finding);
}

static void take_plain_piece(void *context, struct piece piece) {
    struct scanner *scanner = context;
    window_add(
        &scanner->window, piece,
        matcher_touches(scanner->phrases.matcher, &scanner->state, piece.text, piece.length));
    if (window_line(&scanner->window, 0)->has_match)
        read_own_line(scanner);
}

static void take_piece(void *context, struct piece piece) {
    make_plain(&((struct scanner *)context)->plainer, piece);
}

static void scanner_init(struct scanner *scanner, struct report *report) {
    *scanner = (struct scanner){report, .plainer = {take_plain_piece, scanner}};
    phrases_init(&scanner->phrases);
}

static void scanner_finish(struct scanner *scanner, const char *path) {
    for (int i = 0; i < LINES_AFTER; i++)
        take_plain_piece(scanner, (struct piece){""});
    tally_finish(&scanner->tally, path, scanner->report);
    window_deinit(&scanner->window);
    plainer_deinit(&scanner->plainer);
    phrases_deinit(&scanner->phrases);
}

struct error *diagnose_log(struct stream *stream, const char *path, struct report *report) {
    struct scanner scanner;
    scanner_init(&scanner, report);
    struct error *error = read_lines(stream, take_piece, &scanner);
    scanner_finish(&scanner, path);
    return error;
}

void diagnose_text(const char *text, const char *path, struct report *report) {
    struct scanner scanner;
    scanner_init(&scanner, report);
    for (uint64_t line = 1; *text; line++) {
        size_t length = strcspn(text, "\n");
        take_piece(&scanner, (struct piece){text, length, line});
        text += length + !!text[length];
    }
    scanner_finish(&scanner, path);
}
