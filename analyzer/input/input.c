#include "input/input.h"

#include <elf.h>
#include <stddef.h>

#include "journal/format.h"

const char EMPTY_DUMP[] = "the file is empty, or cut at its very start; the job may have been "
                          "killed before the driver wrote its dump";

static struct error *check_gpu_dump(struct bytes start, enum input_kind *kind) {
    // The type and the machine lie at the same place in 32-bit files.
    uint64_t type = bytes_number(start, offsetof(Elf64_Ehdr, e_type), 2),
             machine = bytes_number(start, offsetof(Elf64_Ehdr, e_machine), 2);
    if (start.size < offsetof(Elf64_Ehdr, e_version))
        return error_create("the file is cut inside its ELF header");
    if (machine != EM_CUDA || type != ET_CORE)
        *kind = INPUT_FOREIGN;
    if (machine != EM_CUDA && type == ET_CORE)
        return error_create(
            "this is the core file of a host process, not a GPU dump. The GPU's is a separate "
            "file, core_TIME_HOST_PID.nvcudmp "
            "by default, and is written only with CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1");
    if (machine != EM_CUDA)
        return error_create("this is a program or library for the host, not a GPU dump");
    if (type != ET_CORE)
        return error_create("this is compiled GPU code (a cubin), not a GPU dump");
    if (start.data[EI_CLASS] != ELFCLASS64 || start.data[EI_DATA] != ELFDATA2LSB)
        return error_create("the dump is damaged: it is not a 64-bit little-endian ELF file");
    return NULL;
}

// Text may hold any stray bytes, and zeros as UTF-16 or a rotated log does. Other control
// characters are rare in it, and make up a tenth of random bytes.
static bool looks_like_text(struct bytes start) {
    static const char *const archives[] = {"PK\3\4", "\3757zXZ", "BZh91AY", "\223NUMPY"};
    for (size_t i = 0; i < COUNT_OF(archives); i++)
        if (has_prefix(start, archives[i]))
            return false;
    size_t controls = 0;
    for (size_t i = 0; i < start.size; i++)
        controls += start.data[i] &&
                    (start.data[i] < '\a' || (start.data[i] > '\r' && start.data[i] < '\033'));
    uint64_t mark = bytes_number(start, 0, 2);
    return mark == 0xfeff || mark == 0xfffe || controls <= 8 + start.size / 25;
}

// Another program may have sorted its keys, and the first of them can fill the block.
static bool looks_like_report(struct bytes start) {
    start = skip_spaces(start);
    struct bytes key = skip_spaces(bytes_slice(start, 1, SIZE_MAX));
    if (!has_prefix(start, "{"))
        return false;
    if (has_prefix(key, "\"schema\"") || has_prefix(key, "\"inputs\""))
        return contains(key, "\"inputs\"") && contains(key, "\"schema\"") &&
               (contains(key, "\"findings\"") || contains(key, "\"path\""));
    return has_prefix(key, "\"findings\"") &&
           (contains(key, "\"v1:") || contains(key, "\"schema\""));
}

static struct error *identify(struct input_file *input) {
    TRY(stream_peek(input->stream, &input->start));
    struct bytes start = input->start;
    bool is_elf = start.size && memcmp(start.data, ELFMAG, MIN(start.size, SELFMAG)) == 0;
    input->kind = is_elf                             ? INPUT_DUMP
                  : has_prefix(start, JOURNAL_MAGIC) ? INPUT_JOURNAL
                  : looks_like_report(start)         ? INPUT_REPORT
                  : looks_like_text(start)           ? INPUT_LOG
                                                     : INPUT_OTHER;
    return is_elf ? check_gpu_dump(start, &input->kind) : NULL;
}

struct error *input_open(const char *path, struct input_file *input) {
    *input = (struct input_file){INPUT_OTHER};
    TRY(stream_open(path, &input->stream));
    struct error *error = identify(input);
    if (error)
        input_close(input);
    return error;
}

void input_close(struct input_file *input) {
    if (input->stream)
        stream_close(input->stream);
    input->stream = NULL;
    input->start = (struct bytes){0};
}
