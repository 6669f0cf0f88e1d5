// Changes one section of an ELF file in place, because a byte more or less would shift all the
// others.
#include <elf.h>

#include "base/alloc.h"
#include "dump/format.h"
#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

// Empty if the section that it draws does not fit the aim.
static struct bytes draw_section(struct bytes file, enum aim aim, unsigned *seed) {
    Elf64_Ehdr elf;
    Elf64_Shdr header, names = {0};
    if (!bytes_copy(file, 0, sizeof(elf), &elf) || !elf.e_shnum)
        return file;
    struct bytes row = bytes_slice(file, elf.e_shoff + rand_r(seed) % elf.e_shnum * sizeof(header),
                                   sizeof(header));
    if (!bytes_copy(row, 0, sizeof(header), &header))
        return file;
    bytes_copy(file, elf.e_shoff + elf.e_shstrndx * sizeof(header), sizeof(names), &names);
    struct bytes content = bytes_slice(file, header.sh_offset, header.sh_size);
    uint32_t kind = header.sh_type - SECTION_TYPE_BASE;
    if (aim == AIM_AT_SECTIONS)
        return rand_r(seed) % 3 ? content : row;
    if (aim == AIM_AT_LINES)
        return contains(bytes_slice(file, names.sh_offset + header.sh_name, 20), "debug_")
                   ? content
                   : (struct bytes){0};
    for (int try = 0; kind == SECTION_RELOCATED_IMAGE && content.size < file.size && try < 100;
         try++) {
        struct bytes code = draw_section(content, aim, seed);
        if (code.size)
            return code;
    }
    bool is_state = kind == SECTION_PARAMETERS || kind == SECTION_GLOBAL ||
                    (kind == SECTION_REGISTERS && rand_r(seed) % 32 == 0);
    return (is_state && rand_r(seed) % 8 == 0) || (header.sh_flags & SHF_EXECINSTR)
               ? content
               : (struct bytes){0};
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    enum aim aim = chosen_target()->aim;
    for (int try = 0; aim && try < 2000 && seed % 16; try++) {
        unsigned state = seed + try;
        struct bytes part = draw_section((struct bytes){data, size}, aim, &state);
        if (!part.size)
            continue;
        size_t wanted = 16UL << rand_r(&state) % 8, window = MIN(part.size, wanted);
        LLVMFuzzerMutate((uint8_t *)part.data + rand_r(&state) % (part.size - window + 1) / 16 * 16,
                         window, window);
        return size;
    }
    return LLVMFuzzerMutate(data, size, most);
}
