// disassemble ARCH FILE: one line for each instruction in raw machine code. A line starts with "?"
// unless the decoder claims to know the whole instruction.
#include <stdio.h>

#include "sass/decoder.h"
#include "sass/print.h"
#include "tool.h"

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    struct bytes code = map_or_exit(argv[2]);
    struct decoder *decoder = decoder_create(strtoul(argv[1], NULL, 10));
    for (size_t offset = 0; offset + INSTRUCTION_SIZE <= code.size; offset += INSTRUCTION_SIZE) {
        struct instruction instruction;
        AUTO_TEXT text = {0};
        decode(decoder, code, offset, &instruction);
        instruction_print(&instruction, &text);
        printf("%s%s\n", instruction.is_exact ? "" : "? ", text.data);
    }
    decoder_destroy(decoder);
    return 0;
}
