#include "input/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <search.h>

#include "base/text.h"
#include "input/dump_name.h"

enum {
    DEEPEST_FOLDER = 100,
    LONGEST_HEADING = 2048
};

struct identity {
    uint64_t device, inode;
};

static int compare_identities(const void *left, const void *right) {
    return memcmp(left, right, sizeof(struct identity));
}

// Links can lead to one file twice, and to a folder inside itself.
static bool is_first_visit(struct listing *listing, const struct stat *status) {
    struct identity *identity = arena_alloc(&listing->arena, 1, sizeof(*identity));
    *identity = (struct identity){status->st_dev, status->st_ino};
    struct identity **found = tsearch(identity, &listing->seen, compare_identities);
    if (!found)
        out_of_memory();
    return *found == identity;
}

// `words` has a space before and after each.
static bool is_among(const char *word, const char *words) {
    for (const char *at = words; *word && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[strlen(word)] == ' ')
            return true;
    return false;
}

// They quote errors without reporting them.
static bool is_source_name(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot &&
           is_among(dot + 1,
                    " c cc cpp cxx cu cuh h hh hpp inl ptx py pyi pyx rs go java jl js ts lua m "
                    "f90 sh bash sbatch cmake am ac mk md rst tex patch diff toml yaml yml sarif ");
}

// Text, Markdown, annotations, JUnit or SARIF that cuwhy wrote.
static bool is_own_output(struct bytes start) {
    struct bytes head = bytes_slice(start, 0, LONGEST_HEADING);
    const uint8_t *newline = head.size ? memchr(head.data, '\n', head.size) : NULL;
    bool is_text = newline &&
                   has_prefix(bytes_slice(head, newline - head.data, SIZE_MAX), "\n\n  ") &&
                   (contains(head, "\n  basis    ") || contains(head, "\n  kernel   ") ||
                    contains(head, "\n  log      "));
    return is_text || has_prefix(head, "## cuwhy") ||
           (has_prefix(head, "::error ") && contains(head, "title=CUDA ")) ||
           contains(head, "<testsuites name=\"cuwhy\"") || contains(head, "\"name\": \"cuwhy\"");
}

static bool is_included(const struct listing *listing, const char *relative) {
    ARRAY_FOR_EACH(pattern, listing->includes)
        if (fnmatch(*pattern, strchr(*pattern, '/') ? relative : file_name_of(relative), 0) == 0)
            return true;
    return !listing->includes.count;
}

static void add(struct listing *listing, struct listed_input input, struct error *error) {
    input.path = arena_format(&listing->arena, "%s", input.path);
    input.error = error ? arena_format(&listing->arena, "%s", error->message) : NULL;
    error_destroy(error);
    ARRAY_PUSH(listing->inputs, input);
}

static void add_found_file(struct listing *listing, const char *path) {
    CLEANUP(input_close) struct input_file file;
    struct error *error = input_open(path, &file);
    bool is_no_log = is_own_output(file.start) || has_prefix(file.start, "#!") ||
                     (is_source_name(file_name_of(path)) && !listing->includes.count);
    if (!error && file.kind != INPUT_DUMP && is_named_as_dump(path))
        error = error_create(
            "%s", !file.start.size ? EMPTY_DUMP
                                   : "this has the name of a GPU dump, but does not start as one");
    if (file.kind == INPUT_FOREIGN ||
        (!error && (file.kind == INPUT_OTHER || (file.kind == INPUT_LOG && is_no_log))))
        error_destroy(error);
    else
        add(listing, (struct listed_input){path, file.kind}, error);
}

static int is_worth_a_look(const struct dirent *entry) {
    return !is_among(entry->d_name,
                     " . .. .git .hg .svn __pycache__ site-packages dist-packages node_modules ");
}

static int compare_names(const struct dirent **left, const struct dirent **right) {
    return strcmp((*left)->d_name, (*right)->d_name);
}

static void add_folder(struct listing *listing, const char *folder, size_t root_length, int depth);

static void add_entry(struct listing *listing, const char *path, size_t root_length, int depth) {
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno != ENOENT && errno != ELOOP) // a link that leads nowhere
            add(listing, (struct listed_input){path, INPUT_OTHER}, error_from_errno("cannot open"));
    } else if (S_ISDIR(status.st_mode)) {
        if (is_first_visit(listing, &status))
            add_folder(listing, path, root_length, depth + 1);
    } else if (S_ISREG(status.st_mode) && is_included(listing, path + root_length) &&
               is_first_visit(listing, &status)) {
        add_found_file(listing, path);
    }
}

static void add_folder(struct listing *listing, const char *folder, size_t root_length, int depth) {
    AUTO_FREE struct dirent **entries = NULL;
    int count =
        depth > DEEPEST_FOLDER ? -1 : scandir(folder, &entries, is_worth_a_look, compare_names);
    if (count < 0)
        add(listing, (struct listed_input){folder, INPUT_OTHER},
            depth > DEEPEST_FOLDER
                ? error_create("it lies deeper than the limit of %d folders", DEEPEST_FOLDER)
                : error_from_errno("cannot list"));
    for (int i = 0; i < count; i++) {
        AUTO_TEXT path = {0};
        text_add(&path, "%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
        root_length = root_length ?: path.length;
        text_add(&path, "%s", entries[i]->d_name);
        add_entry(listing, path.data, root_length, depth);
        free(entries[i]);
    }
}

// A pipe can be read only once, so its kind is told later.
void listing_add(struct listing *listing, const char *path) {
    struct stat status;
    bool exists = strcmp(path, "-") != 0 && stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        if (is_first_visit(listing, &status))
            add_folder(listing, path, 0, 0);
        return;
    }
    CLEANUP(input_close) struct input_file file = {INPUT_OTHER};
    struct error *error =
        exists && S_ISREG(status.st_mode) && status.st_size ? input_open(path, &file) : NULL;
    add(listing, (struct listed_input){path, file.kind, .is_named = true}, error);
}

void listing_exclude_report(struct listing *listing, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    CLEANUP(input_close) struct input_file file;
    error_destroy(input_open(path, &file));
    if (file.kind == INPUT_REPORT || (file.stream && !file.start.size))
        is_first_visit(listing, &status);
}

static void keep(void *identity) {
    (void)identity;
}

void listing_deinit(struct listing *listing) {
    tdestroy(listing->seen, keep);
    free((void *)listing->includes.items);
    free(listing->inputs.items);
    arena_deinit(&listing->arena);
}
