// source_lines CUBIN: section and offset of each instruction, then FILE:LINE from the innermost
// inlined call outward, separated by tabs.
#include "base/text.h"
#include "cubin/lines.h"
#include "sass/instruction.h"
#include "tool.h"

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    struct cubin *cubin;
    exit_on(cubin_open(map_or_exit(argv[1]), &cubin));
    for (const struct cubin_section *section = cubin->sections;
         section < cubin->sections + cubin->section_count; section++) {
        for (size_t offset = 0; section->is_code && offset < section->bytes.size;
             offset += INSTRUCTION_SIZE) {
            struct source_line lines[MOST_INLINED_CALLS];
            size_t count = cubin_source_lines(cubin, section, offset, lines);
            printf("%s\t%zu", section->name, offset);
            for (size_t i = 0; i < count; i++)
                printf("\t%s:%u", file_name_of(lines[i].file), lines[i].line);
            putchar('\n');
        }
    }
    cubin_close(cubin);
    return 0;
}
