#include "report/tensor.h"

#include <inttypes.h>

#include "report/json_values.h"
#include "report/page.h"

enum {
    LONGEST_BAR = 40
};

static struct digits format_rank(const struct statistics *statistics, uint64_t rank) {
    return dtype_format(statistics->dtype, dtype_at_rank(statistics->dtype, rank));
}

static const char *bin_label(struct page *page, enum dtype dtype, const struct bin *bin) {
    if (bin->lowest == bin->highest)
        return arena_format(&page->arena, "%s", dtype_format(dtype, bin->lowest).text);
    if (dtype_is_float(dtype))
        return arena_format(&page->arena, "%.4g .. %.4g", dtype_to_double(dtype, bin->lowest),
                            dtype_to_double(dtype, bin->highest));
    return arena_format(&page->arena, "%s .. %s", dtype_format(dtype, bin->lowest).text,
                        dtype_format(dtype, bin->highest).text);
}

static void write_histogram(struct page *page, const struct tensor_summary *summary) {
    uint64_t fullest = 1;
    int width = 0;
    for (size_t i = 0; i < summary->bin_count; i++) {
        fullest = MAX(fullest, summary->bins[i].count);
        width =
            MAX(width, (int)strlen(bin_label(page, summary->statistics.dtype, &summary->bins[i])));
    }
    for (size_t i = 0; i < summary->bin_count; i++) {
        const struct bin *bin = &summary->bins[i];
        page_print(page, INK_PLAIN, "%s  %*s  %*s%s", i ? "" : "\n", width,
                   bin_label(page, summary->statistics.dtype, bin),
                   (int)strlen(grouped_digits(fullest).text), grouped_digits(bin->count).text,
                   bin->count ? "  " : "");
        // Rounded up, so that a single stray value shows.
        char bar[LONGEST_BAR + 1] = {0};
        memset(bar, '#', (bin->count * LONGEST_BAR + fullest - 1) / fullest);
        page_print(page, bin->count ? INK_ADVICE : INK_PLAIN, "%s", bar);
        page_print(page, INK_PLAIN, "\n");
    }
}

void write_tensor_text(FILE *file, const struct tensor_summary *summary, struct style style) {
    CLEANUP(page_deinit) struct page page = {file, style};
    const struct statistics *statistics = &summary->statistics;
    page_print(&page, INK_STRONG, "%s", summary->label);
    page_print(&page, INK_PLAIN, ": %s at 0x%" PRIx64 "\n\n",
               tensor_type_label(&page.arena, dtype_name(statistics->dtype), &summary->tensor),
               summary->tensor.address.value);
    if (statistics->lowest <= statistics->highest)
        page_row(&page, "range", "%s .. %s", format_rank(statistics, statistics->lowest).text,
                 format_rank(statistics, statistics->highest).text);
    if (dtype_is_float(statistics->dtype)) {
        page_row(&page, "NaN", "%s", grouped_digits(statistics->nan_count).text);
        page_row(&page, "infinite", "%s", grouped_digits(summary->infinite_count).text);
    }
    write_histogram(&page, summary);
}

void write_tensor_json(FILE *file, const struct tensor_summary *summary) {
    const struct statistics *statistics = &summary->statistics;
    enum dtype dtype = statistics->dtype;
    struct digits lowest = format_rank(statistics, statistics->lowest),
                  highest = format_rank(statistics, statistics->highest);
    struct tensor tensor = summary->tensor;
    tensor.minimum = statistics->lowest <= statistics->highest ? lowest.text : NULL;
    tensor.maximum = tensor.minimum ? highest.text : NULL;
    tensor.nan_count = just(statistics->nan_count);
    json_t *object = json_tensor(&tensor), *bins = json_array();
    for (const struct bin *bin = summary->bins; bin < summary->bins + summary->bin_count; bin++)
        json_array_append_new(bins, json_pack("{s:s, s:s, s:I}", "min",
                                              dtype_format(dtype, bin->lowest).text, "max",
                                              dtype_format(dtype, bin->highest).text, "count",
                                              (json_int_t)bin->count));
    json_object_set_new(object, "name", json_text(summary->label));
    json_object_set_new(object, "dtype", json_text(dtype_name(dtype)));
    json_object_set_new(object, "infinite_count", json_count(just(summary->infinite_count)));
    json_object_set_new(object, "histogram", bins);
    json_write(file, json_pack("{s:o}", "tensor", object));
}
