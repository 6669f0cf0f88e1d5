// python_calls: for each mangled kernel name on standard input, its Python calls or "?".
#include "knowledge/python_calls.h"
#include "cubin/names.h"
#include "tool.h"

int main(void) {
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        CLEANUP(arena_deinit) struct arena arena = {0};
        line[strcspn(line, "\n")] = '\0';
        struct function_name name = function_name_of(&arena, line);
        puts(python_calls_of(name.stem, name.full) ?: "?");
    }
    return 0;
}
