#include "report/explanation.h"

#include "report/json_values.h"
#include "report/page.h"

enum {
    MOST_IN_FULL = 2
};

static void write_in_full(struct page *page, const struct explanation *explanation) {
    page_print(page, INK_STRONG, "%s", explanation->title);
    page_print(page, INK_PLAIN, "\n");
    page_paragraph(page, explanation->is_failure ? INK_ALARM : INK_PLAIN, explanation->meaning);
    page_print(page, INK_PLAIN, "\n");
    if (explanation->name)
        page_row(page, "name", "%s%s%s", explanation->name, explanation->driver_name ? ", " : "",
                 explanation->driver_name ?: "");
    if (explanation->message)
        page_line(page, "message", "%s", explanation->message);
    if (explanation->history)
        page_row(page, "number", "%s", explanation->history);
    page_row(page, "class", "%s",
             explanation->is_failure ? class_name(explanation->class) : "no failure");
    ARRAY_FOR_EACH(hint, explanation->hints)
        page_paragraph(page, INK_ADVICE, hint->text);
}

void write_explanations_text(FILE *file, const struct explanations *explanations,
                             struct style style) {
    CLEANUP(page_deinit) struct page page = {file, style};
    for (size_t i = 0; i < explanations->list.count; i++) {
        const struct explanation *explanation = &explanations->list.items[i];
        fputs(i && (i <= MOST_IN_FULL || style.is_verbose) ? "\n" : "", file);
        if (i < MOST_IN_FULL || style.is_verbose)
            write_in_full(&page, explanation);
        else
            page_row(&page, i == MOST_IN_FULL ? "or" : "", "%s%s%s: %s", explanation->title,
                     explanation->name ? ", " : "", explanation->name ?: "", explanation->meaning);
    }
}

void write_explanations_json(FILE *file, const struct explanations *explanations) {
    json_t *list = json_array();
    ARRAY_FOR_EACH(item, explanations->list) {
        json_t *hints = json_array();
        ARRAY_FOR_EACH(hint, item->hints)
            json_array_append_new(hints,
                                  json_pack("{s:s, s:s}", "id", hint->id, "text", hint->text));
        json_array_append_new(list,
                              json_pack("{s:s, s:s?, s:s?, s:o, s:o, s:s?, s:s, s:s?, s:b, s:o}",
                                        "title", item->title, "name", item->name, "driver_name",
                                        item->driver_name, "number", json_count(item->number),
                                        "old_number", json_count(item->old_number), "message",
                                        item->message, "meaning", item->meaning, "class",
                                        item->is_failure ? class_name(item->class) : NULL, "sticky",
                                        item->is_sticky, "hints", hints));
    }
    json_write(file, json_pack("{s:i, s:o}", "schema", 1, "explanations", list));
}
