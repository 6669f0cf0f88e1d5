// Prints a journal's records, one to a line.
#include <inttypes.h>

#include "journal/journal.h"
#include "tool.h"

static void print_block(const char *table, const struct journal_block *block) {
    printf("%s %" PRIu64 " %" PRIu64 " %" PRIu64 " %u\n", table, block->commit, block->address,
           block->size, block->kind);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    CLEANUP(mapping_destroy) struct bytes file = map_or_exit(argv[1]);
    CLEANUP(journal_deinit) struct journal journal;
    exit_on(journal_read(file, &journal));
    printf("flags %u\n", journal.header.flags);
    ARRAY_FOR_EACH(block, journal.live)
        print_block("live", block);
    ARRAY_FOR_EACH(block, journal.freed)
        print_block("freed", block);
    ARRAY_FOR_EACH(launch, journal.launches) {
        printf("launch %" PRIu64 " %u %u %zu", launch->commit, launch->grid[0], launch->grid[1],
               strlen(launch->name));
        for (size_t at = 0; at < launch->parameter_size; at += 8)
            printf(" %" PRIu64,
                   bytes_number((struct bytes){launch->parameters, launch->parameter_size}, at, 8));
        putchar('\n');
    }
}
