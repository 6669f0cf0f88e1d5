// The only file that uses libdwarf. It runs in a child process with a time limit: distributions
// ship a version from 2021, and many of its crashes on damaged input were fixed only later.
#include "cubin/debug_info.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mapping.h"
#include "base/text.h"
#include "config.h"

#if defined HAVE_LIBDWARF_H
#include <dwarf.h>
#include <libdwarf.h>
#elif defined HAVE_LIBDWARF_2_LIBDWARF_H
#include <libdwarf-2/dwarf.h>
#include <libdwarf-2/libdwarf.h>
#elif defined HAVE_LIBDWARF_0_LIBDWARF_H
#include <libdwarf-0/dwarf.h>
#include <libdwarf-0/libdwarf.h>
#else
#include <libdwarf/dwarf.h>
#include <libdwarf/libdwarf.h>
#endif

enum {
    MOST_VARIABLES = 512,
    LONGEST_TEXT = 256,
    DEEPEST_NESTING = 12,
    TIME_LIMIT_SECONDS = 10
};

struct record {
    uint32_t argument, offset;
    bool is_member;
    char name[LONGEST_TEXT], type[LONGEST_TEXT];
};

// Shared with the child.
struct results {
    bool is_complete;
    size_t count;
    struct record records[MOST_VARIABLES];
};

// The child exits without freeing anything.
struct search {
    Dwarf_Debug dwarf;
    Dwarf_Error error;
    const char *kernel;
    struct results *results;
};

static Dwarf_Half tag_of(struct search *search, Dwarf_Die die) {
    Dwarf_Half tag = 0;
    return die && dwarf_tag(die, &tag, &search->error) == DW_DLV_OK ? tag : 0;
}

static Dwarf_Die child_of(struct search *search, Dwarf_Die die) {
    Dwarf_Die child;
    return dwarf_child(die, &child, &search->error) == DW_DLV_OK ? child : NULL;
}

// With NULL, the root of the current unit.
static Dwarf_Die sibling_of(struct search *search, Dwarf_Die die) {
    Dwarf_Die sibling;
    return dwarf_siblingof_b(search->dwarf, die, true, &sibling, &search->error) == DW_DLV_OK
               ? sibling
               : NULL;
}

static Dwarf_Attribute attribute_of(struct search *search, Dwarf_Die die, Dwarf_Half name) {
    Dwarf_Attribute attribute;
    return dwarf_attr(die, name, &attribute, &search->error) == DW_DLV_OK ? attribute : NULL;
}

static const char *string_of(struct search *search, Dwarf_Die die, Dwarf_Half name) {
    Dwarf_Attribute attribute = attribute_of(search, die, name);
    char *string;
    return attribute && dwarf_formstring(attribute, &string, &search->error) == DW_DLV_OK ? string
                                                                                          : "";
}

static Dwarf_Die type_of(struct search *search, Dwarf_Die die) {
    Dwarf_Attribute attribute = attribute_of(search, die, DW_AT_type);
    Dwarf_Off offset;
    Dwarf_Die type;
    bool is_found = attribute &&
                    dwarf_global_formref(attribute, &offset, &search->error) == DW_DLV_OK &&
                    dwarf_offdie_b(search->dwarf, offset, true, &type, &search->error) == DW_DLV_OK;
    return is_found ? type : NULL;
}

static bool is_alias(Dwarf_Half tag) {
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type;
}

static void spell_type(struct search *search, Dwarf_Die type, int depth, struct text *text) {
    Dwarf_Half tag = tag_of(search, type);
    if (depth < DEEPEST_NESTING && (is_alias(tag) || tag == DW_TAG_pointer_type)) {
        spell_type(search, type_of(search, type), depth + 1, text);
        text_add(text, "%s",
                 tag == DW_TAG_pointer_type ? "*"
                 : tag == DW_TAG_const_type ? " const"
                                            : "");
    } else {
        text_add(text, "%s", type ? string_of(search, type, DW_AT_name) : "void");
    }
}

static bool member_offset(struct search *search, Dwarf_Die member, uint32_t *offset) {
    Dwarf_Attribute attribute = attribute_of(search, member, DW_AT_data_member_location);
    Dwarf_Block *block;
    Dwarf_Unsigned number = 0;
    if (!attribute)
        return false;
    if (dwarf_formblock(attribute, &block, &search->error) == DW_DLV_OK) {
        struct cursor expression = {.rest = {block->bl_data, block->bl_len}};
        if (cursor_number(&expression, 1) != DW_OP_plus_uconst)
            return false;
        number = cursor_uleb(&expression);
    } else if (dwarf_formudata(attribute, &number, &search->error) != DW_DLV_OK) {
        return false;
    }
    *offset = number;
    return true;
}

// `record` comes with the variable's place, and the name of what holds it.
static void add_variable(struct search *search, Dwarf_Die variable, struct record record,
                         int depth) {
    if (search->results->count == MOST_VARIABLES)
        return;
    Dwarf_Die type = type_of(search, variable);
    AUTO_TEXT name = {0};
    AUTO_TEXT spelling = {0};
    const char *own_name = string_of(search, variable, DW_AT_name);
    text_add(&name, "%s%s%s", record.name, *record.name && *own_name ? "." : "", own_name);
    spell_type(search, type, 0, &spelling);
    snprintf(record.name, sizeof(record.name), "%s", text_string(&name));
    snprintf(record.type, sizeof(record.type), "%s", text_string(&spelling));
    search->results->records[search->results->count++] = record;

    for (int aliases = 0; is_alias(tag_of(search, type)) && aliases < DEEPEST_NESTING; aliases++)
        type = type_of(search, type);
    Dwarf_Half tag = tag_of(search, type);
    if (depth == DEEPEST_NESTING || (tag != DW_TAG_structure_type && tag != DW_TAG_class_type))
        return;
    for (Dwarf_Die member = child_of(search, type); member; member = sibling_of(search, member)) {
        struct record inner = record;
        if (!member_offset(search, member, &inner.offset))
            continue;
        inner.offset += record.offset;
        inner.is_member = true;
        add_variable(search, member, inner, depth + 1);
    }
}

static bool is_the_kernel(struct search *search, Dwarf_Die function) {
    static const Dwarf_Half names[] = {DW_AT_MIPS_linkage_name, DW_AT_linkage_name, DW_AT_name};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(string_of(search, function, names[i]), search->kernel) == 0)
            return true;
    return false;
}

static bool search_scope(struct search *search, Dwarf_Die scope, int depth) {
    for (Dwarf_Die die = child_of(search, scope); die; die = sibling_of(search, die)) {
        Dwarf_Half tag = tag_of(search, die);
        if (tag == DW_TAG_namespace && depth < DEEPEST_NESTING &&
            search_scope(search, die, depth + 1))
            return true;
        if (tag != DW_TAG_subprogram || !is_the_kernel(search, die))
            continue;
        uint32_t argument = 0;
        for (Dwarf_Die child = child_of(search, die); child; child = sibling_of(search, child))
            if (tag_of(search, child) == DW_TAG_formal_parameter)
                add_variable(search, child, (struct record){.argument = argument++}, 0);
        if (argument)
            return true;
    }
    return false;
}

static bool open_dwarf(struct search *search, struct bytes image) {
    int fd = memfd_create("cubin", 0);
    if (fd < 0 || !write_fully(fd, image))
        return false;
    // libdwarf does not know CUDA's relocations, and none of them matters here.
    dwarf_set_reloc_application(0);
#ifdef DW_LIBDWARF_VERSION_MAJOR
    return dwarf_init_b(fd, DW_GROUPNUMBER_ANY, NULL, NULL, &search->dwarf, &search->error) ==
           DW_DLV_OK;
#else
    return dwarf_init_b(fd, DW_DLC_READ, DW_GROUPNUMBER_ANY, NULL, NULL, &search->dwarf,
                        &search->error) == DW_DLV_OK;
#endif
}

static bool next_unit(struct search *search) {
    Dwarf_Unsigned next;
    return dwarf_next_cu_header_d(search->dwarf, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                  NULL, &next, NULL, &search->error) == DW_DLV_OK;
}

static _Noreturn void run_child(struct bytes image, const char *kernel, struct results *results) {
    struct search search = {.kernel = kernel, .results = results};
    // libdwarf prints complaints, and a crash here is not worth a core file.
    int silence = open("/dev/null", O_WRONLY);
    dup2(silence, STDOUT_FILENO);
    dup2(silence, STDERR_FILENO);
    prctl(PR_SET_DUMPABLE, 0);
    signal(SIGALRM, SIG_DFL);
    alarm(TIME_LIMIT_SECONDS);
    for (bool is_open = open_dwarf(&search, image); is_open && next_unit(&search);) {
        Dwarf_Die root = sibling_of(&search, NULL);
        if (root && search_scope(&search, root, 0))
            break;
    }
    results->is_complete = true;
    _exit(0);
}

static const char *copy_text(struct arena *arena, char text[LONGEST_TEXT]) {
    text[LONGEST_TEXT - 1] = '\0';
    return *text ? arena_printable(arena, text) : NULL;
}

struct debug_variables cubin_debug_parameters(struct arena *arena, const struct cubin *cubin,
                                              const char *kernel) {
    struct debug_variables variables = {0};
    if (!cubin_section_named(cubin, ".debug_info", ""))
        return variables;
    struct results *results =
        mmap(NULL, sizeof(*results), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (results == MAP_FAILED)
        return variables;
    pid_t child = fork();
    if (child == 0)
        run_child(cubin->image, kernel, results);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    variables.count = results->is_complete ? MIN(results->count, MOST_VARIABLES) : 0;
    variables.items = arena_alloc(arena, variables.count, sizeof(*variables.items));
    for (size_t i = 0; i < variables.count; i++) {
        struct record *record = &results->records[i];
        variables.items[i] =
            (struct debug_variable){record->argument, record->offset, record->is_member,
                                    copy_text(arena, record->name), copy_text(arena, record->type)};
    }
    munmap(results, sizeof(*results));
    return variables;
}
