#include "cli/progress.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/cli.h"

#define PATIENCE 0.5
#define FRAME_TIME 0.1

struct progress progress_start(size_t total) {
    bool is_watched = isatty(fileno(console.err)) && strcmp(getenv("TERM") ?: "", "dumb") != 0;
    return (struct progress){total, is_watched ? clock_now() + PATIENCE : INFINITY};
}

void progress_show(struct progress *progress, size_t done) {
    static const char bar[] = "##############################";
    if (done >= progress->total || clock_now() < progress->due)
        return;
    int width = sizeof(bar) - 1;
    fprintf(console.err, "\r[%-*.*s] %zu of %zu files", width,
            (int)(width * done / progress->total), bar, done, progress->total);
    progress->due = clock_now() + FRAME_TIME;
    progress->is_drawn = true;
}

void progress_clear(struct progress *progress) {
    if (progress->is_drawn)
        fputs("\r\033[K", console.err);
    progress->is_drawn = false;
}
