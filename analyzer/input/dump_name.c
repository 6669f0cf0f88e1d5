#include "input/dump_name.h"

#include <regex.h>

#include "base/text.h"

#define HOST_AND_PID(separator) "([[:alnum:]][-._[:alnum:]]*)" separator "([0-9]{1,9})"
#define COMPRESSED "(\\.gz|\\.zst)?$"

struct occurrence occurrence_from_name(struct arena *arena, const char *path) {
    static const char *const patterns[] = {
        "^core_[0-9]+_" HOST_AND_PID("_") "\\.nvcudmp" COMPRESSED,
        "^core\\.cuda\\." HOST_AND_PID("\\.") COMPRESSED,
        "^core\\." HOST_AND_PID("\\.") "\\.nvcudmp" COMPRESSED,
    };
    const char *name = file_name_of(path);
    struct occurrence occurrence = {0};
    for (size_t i = 0; i < COUNT_OF(patterns) && !occurrence.host && starts_with(name, "core");
         i++) {
        regex_t pattern;
        regmatch_t parts[3];
        if (regcomp(&pattern, patterns[i], REG_EXTENDED) != 0)
            out_of_memory();
        if (regexec(&pattern, name, COUNT_OF(parts), parts, 0) == 0) {
            occurrence.host =
                arena_format(arena, "%.*s", parts[1].rm_eo - parts[1].rm_so, name + parts[1].rm_so);
            occurrence.pid = just(strtoul(name + parts[2].rm_so, NULL, 10));
        }
        regfree(&pattern);
    }
    return occurrence;
}
