// The arithmetic on PyTorch's out-of-memory message, and its lists of architectures.
#include <ctype.h>

#include "log/passage.h"

#define GIB (1024.0 * 1024 * 1024)
#define UNKNOWN (-1.0)

// In bytes, or UNKNOWN.
struct memory_figures {
    double request, total, free, allocated, cached, own, allowed;
};

static double read_size(const char *text) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    struct maybe whole, fraction;
    const char *rest = read_number(text, 10, &whole);
    if (!rest)
        return UNKNOWN;
    // Not strtod(), which follows the locale of a debugger that has loaded us.
    double size = (double)whole.value, scale = 1;
    const char *end = *rest == '.' ? read_number(rest + 1, 10, &fraction) : NULL;
    for (const char *digit = rest + 1; end && digit < end; digit++)
        scale *= 10;
    if (end)
        size += (double)fraction.value / scale;
    for (size_t i = 0; i < COUNT_OF(units); i++, size *= 1024)
        if (skip_word(end ?: rest, units[i]))
            return size;
    return UNKNOWN;
}

// The size that stands just before `words`.
static double size_before(const char *text, const char *words) {
    const char *at = strstr(text, words);
    for (int word = 0; at && word < 2; word++) {
        while (at > text && at[-1] == ' ')
            at--;
        while (at > text && (isalnum((unsigned char)at[-1]) || at[-1] == '.'))
            at--;
    }
    return read_size(at);
}

static double either(double first, double second) {
    return first >= 0 ? first : second;
}

static struct memory_figures read_figures(const char *text) {
    struct memory_figures figures = {
        .request = read_size(after_word(text, "Tried to allocate")),
        .total = either(size_before(text, " total capacity;"),
                        read_size(after_word(after_word(text, "total capac"), " of"))),
        .free = either(size_before(text, " is free"), size_before(text, " free;")),
        .allocated =
            either(size_before(text, " is allocated by"), size_before(text, " already allocated")),
        .cached = either(size_before(text, " is reserved by"), size_before(text, " cached)")),
        .own = read_size(after_word(text, "this process has")),
        .allowed = size_before(text, " allowed;"),
    };
    double reserved = size_before(text, " reserved in total");
    if (figures.allocated >= 0 && reserved >= figures.allocated)
        figures.cached = reserved - figures.allocated;
    return figures;
}

static const char *size_text(struct arena *arena, double bytes) {
    return bytes >= GIB ? arena_format(arena, "%.2f GiB", bytes / GIB)
                        : arena_format(arena, "%.0f MiB", bytes / (1024 * 1024));
}

static void lead_with_hint(struct finding *finding, const char *id, const char *text) {
    ARRAY_PUSH(finding->hints, (struct hint){0});
    memmove(finding->hints.items + 1, finding->hints.items,
            (finding->hints.count - 1) * sizeof(struct hint));
    finding->hints.items[0] = (struct hint){id, text};
}

// A context and its libraries take up to about 2 GiB beside PyTorch's allocator.
static void explain_figures(struct arena *arena, const struct memory_figures *figures,
                            struct finding *finding) {
    double outside = MAX(figures->total - figures->free - figures->allocated - figures->cached, 0);
    ARRAY_PUSH(
        finding->details,
        (struct detail){
            "memory",
            arena_format(arena,
                         "%s in all: %s in tensors, %s cached by PyTorch, %s outside it, %s free",
                         size_text(arena, figures->total), size_text(arena, figures->allocated),
                         size_text(arena, figures->cached), size_text(arena, outside),
                         size_text(arena, figures->free))});
    bool has_own = figures->own >= 0 && figures->own <= figures->total; // WSL reports exabytes
    double others = has_own ? figures->total - figures->free - figures->own : outside;
    if (figures->request > figures->total) {
        finding->hints.count = 0;
        lead_with_hint(finding, "request-too-large",
                       "This one tensor is larger than the whole GPU, so freeing memory cannot "
                       "help. Look at its shape: "
                       "an accidental broadcast, or attention over a very long input.");
    } else if (figures->allowed >= 0) {
        lead_with_hint(
            finding, "memory-capped",
            arena_format(arena, "The process is capped at %s by set_per_process_memory_fraction.",
                         size_text(arena, figures->allowed)));
    } else if (figures->free > figures->request + figures->total / 8) {
        lead_with_hint(finding, "memory-not-short",
                       "The GPU had room for this, so something else refused it. On Windows and "
                       "WSL, look at the host's own memory and page file.");
    } else if (outside > MAX(figures->total / 4, 2 * GIB) &&
               outside + figures->free > figures->request) {
        lead_with_hint(
            finding, "memory-held-elsewhere",
            arena_format(
                arena,
                "%s are held outside PyTorch's allocator, %s. nvidia-smi lists who holds what.",
                size_text(arena, outside),
                !has_own               ? "by another process or another library"
                : others > outside / 2 ? "mostly by other processes"
                                       : "mostly by other libraries in this process"));
    } else if (figures->cached > figures->request && figures->cached > figures->total / 10) {
        lead_with_hint(finding, "fragmentation",
                       arena_format(arena,
                                    "PyTorch has %s cached, but in pieces that are each too small. "
                                    "Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.",
                                    size_text(arena, figures->cached)));
    }
}

bool read_memory_figures(const struct passage *passage, struct finding *finding) {
    struct arena *arena = passage->arena;
    const char *next = strstr(passage->end, "out of memory"),
               *text =
                   trimmed_copy(arena, passage->end, next ?: passage->end + strlen(passage->end))
                       ?: "";
    struct memory_figures figures = read_figures(text);
    if (figures.request < 0)
        return true;
    read_number(after_word(text, "GPU "), 10, &finding->device.index);
    finding->summary = arena_format(arena, "the GPU ran out of memory on a request for %s",
                                    size_text(arena, figures.request));
    if (figures.free >= 0)
        finding->summary = arena_format(arena, "%s, with %s free", finding->summary,
                                        size_text(arena, figures.free));
    if (figures.total > 0 && figures.free >= 0 && figures.allocated >= 0 && figures.cached >= 0)
        explain_figures(arena, &figures, finding);
    return true;
}

// "... with CUDA capability sm_86 is not compatible ... supports CUDA capabilities sm_37 sm_50."
bool read_architectures(const struct passage *passage, struct finding *finding) {
    const char *list = after_word(passage->end, "supports CUDA capabilities");
    read_number(after_word(passage->text, "capability sm_"), 10, &finding->device.arch);
    if (list && list[strspn(list, " .")])
        ARRAY_PUSH(finding->details,
                   (struct detail){"built", arena_format(passage->arena, "for %s",
                                                         trimmed_copy(passage->arena, list,
                                                                      strchrnul(list, '.'))
                                                             ?: "nothing")});
    return true;
}
