#include "journal/symbols.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static const struct journal_module *module_at(const struct journal *journal, uint64_t address,
                                              uint64_t moment) {
    const struct journal_module *found = NULL;
    ARRAY_FOR_EACH(module, journal->modules)
        if (address >= module->start && address < module->end && module->commit < moment &&
            (!found || module->commit > found->commit))
            found = module;
    return found;
}

// A file without a build id cannot be told from a rebuilt one, and is trusted.
static bool is_same_build(Elf *elf, const struct journal_module *module) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE
                             ? elf_getdata(section, NULL)
                             : NULL;
        GElf_Nhdr note;
        size_t name, content;
        for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &content));)
            if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz <= sizeof(module->build_id))
                return note.n_descsz == module->build_id_size &&
                       memcmp((const char *)data->d_buf + content, module->build_id,
                              note.n_descsz) == 0;
    }
    return !module->build_id_size;
}

// A return address lies just past its call, which can be the function's last instruction.
static void name_frames(struct arena *arena, Elf *elf, const char *path, struct host_frame *frames,
                        size_t count) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        bool has_symbols = gelf_getshdr(section, &header) &&
                           (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM);
        Elf_Data *data = has_symbols ? elf_getdata(section, NULL) : NULL;
        GElf_Sym symbol;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            for (struct host_frame *frame = frames;
                 frame < frames + count && GELF_ST_TYPE(symbol.st_info) == STT_FUNC; frame++) {
                bool holds = frame->module == path && !frame->symbol &&
                             frame->offset - 1 - symbol.st_value < symbol.st_size;
                const char *name = holds ? elf_strptr(elf, header.sh_link, symbol.st_name) : NULL;
                if (name)
                    frame->symbol = arena_format(arena, "%s", name);
            }
        }
    }
}

// The path is from an input, so it may name a pipe or a device.
static void read_module(struct arena *arena, const struct journal_module *module,
                        struct host_frame *frames, size_t count) {
    struct stat status;
    int fd = stat(module->path, &status) == 0 && S_ISREG(status.st_mode)
                 ? open(module->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    if (fd < 0)
        return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf && is_same_build(elf, module))
        name_frames(arena, elf, module->path, frames, count);
    elf_end(elf);
    close(fd);
}

size_t resolve_stack(struct arena *arena, const struct journal *journal,
                     const struct journal_stack *stack, uint64_t moment,
                     struct host_frame frames[JOURNAL_STACK_DEPTH]) {
    const struct journal_module *modules[JOURNAL_STACK_DEPTH];
    size_t count = 0;
    for (; count < JOURNAL_STACK_DEPTH && stack->frames[count]; count++) {
        const struct journal_module *module = modules[count] =
            module_at(journal, stack->frames[count], moment);
        frames[count] = (struct host_frame){NULL, module ? module->path : NULL,
                                            stack->frames[count] - (module ? module->bias : 0)};
    }
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (modules[first] != modules[i])
            first++;
        if (first == i && modules[i])
            read_module(arena, modules[i], frames, count);
    }
    return count;
}
