#include "report/address.h"

#include <inttypes.h>

#include "report/journal_rows.h"
#include "report/json_values.h"
#include "report/page.h"

static void write_region(struct page *page, const char *label, struct span_facts region,
                         uint64_t address) {
    if (!region.start.known)
        return;
    uint64_t start = region.start.value, end = start + region.size.value;
    const char *distance = "";
    if (address < start)
        distance = arena_format(&page->arena, ", starts %s bytes later",
                                grouped_digits(start - address).text);
    if (address >= end)
        distance = arena_format(&page->arena, ", ends %s bytes earlier",
                                grouped_digits(address - end).text);
    page_row(page, label, "0x%" PRIx64 "..0x%" PRIx64 "%s", start, end, distance);
}

void write_address_text(FILE *file, const struct address_facts *facts, struct style style) {
    CLEANUP(page_deinit) struct page page = {file, style};
    page_print(&page, INK_STRONG, "0x%" PRIx64, facts->address);
    page_print(&page, INK_PLAIN, ": %s\n", facts->description);
    if (facts->source.file)
        page_row(&page, "source", "%s:%" PRIu64, facts->source.file, facts->source.line.value);
    if (facts->symbol && strcmp(facts->kind, "code") != 0)
        page_row(&page, "variable", "%s", facts->symbol);
    write_allocation(&page, "memory", &facts->allocation);
    write_region(&page, "region", facts->region, facts->address);
    write_region(&page, "below", facts->below, facts->address);
    write_region(&page, "above", facts->above, facts->address);
    if (!facts->argument.known)
        return;
    bool is_before = (int64_t)facts->offset.value < 0;
    page_row(&page, "nearest", "%s %c %s",
             offender_tensor_label(&page.arena,
                                   &(struct offender){.argument = facts->argument,
                                                      .name = facts->name,
                                                      .member_offset = facts->member_offset}),
             is_before ? '-' : '+',
             grouped_digits(is_before ? -facts->offset.value : facts->offset.value).text);
}

void write_address_json(FILE *file, const struct address_facts *facts) {
    json_t *object = json_object();
    json_object_set_new(object, "address", json_address(just(facts->address)));
    json_object_set_new(object, "kind", json_text(facts->kind));
    json_object_set_new(object, "description", json_text(facts->description));
    json_object_set_new(object, "region", json_region(facts->region.start, facts->region.size));
    json_object_set_new(object, "below", json_region(facts->below.start, facts->below.size));
    json_object_set_new(object, "above", json_region(facts->above.start, facts->above.size));
    json_object_set_new(object, "allocation", json_allocation(&facts->allocation));
    json_object_set_new(object, "symbol", json_text(facts->symbol));
    json_object_set_new(object, "file", json_text(facts->source.file));
    json_object_set_new(object, "line", json_count(facts->source.line));
    json_object_set_new(object, "argument", json_count(facts->argument));
    json_object_set_new(object, "parameter_offset", json_count(facts->parameter_offset));
    json_object_set_new(object, "member_offset", json_count(facts->member_offset));
    json_object_set_new(object, "name", json_text(facts->name));
    json_object_set_new(object, "offset", json_offset(facts->offset));
    json_write(file, json_pack("{s:o}", "address", object));
}
