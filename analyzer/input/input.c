#include "input/input.h"

#include <elf.h>
#include <stddef.h>

static struct error *check_gpu_dump(struct bytes start) {
    // The type and the machine lie at the same place in 32-bit files.
    uint64_t type = bytes_number(start, offsetof(Elf64_Ehdr, e_type), 2),
             machine = bytes_number(start, offsetof(Elf64_Ehdr, e_machine), 2);
    if (start.size < offsetof(Elf64_Ehdr, e_version))
        return error_create("the file is cut inside its ELF header");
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
        if (start.size >= strlen(archives[i]) &&
            memcmp(start.data, archives[i], strlen(archives[i])) == 0)
            return false;
    size_t controls = 0;
    for (size_t i = 0; i < start.size; i++)
        controls += start.data[i] &&
                    (start.data[i] < '\a' || (start.data[i] > '\r' && start.data[i] < '\033'));
    uint64_t mark = bytes_number(start, 0, 2);
    return mark == 0xfeff || mark == 0xfffe || controls <= 8 + start.size / 25;
}

static struct error *identify(struct input_file *input) {
    struct bytes start;
    TRY(stream_peek(input->stream, &start));
    bool is_elf = start.size && memcmp(start.data, ELFMAG, MIN(start.size, SELFMAG)) == 0;
    input->kind = is_elf ? INPUT_DUMP : looks_like_text(start) ? INPUT_LOG : INPUT_OTHER;
    return is_elf ? check_gpu_dump(start) : NULL;
}

struct error *input_open(const char *path, struct input_file *input) {
    *input = (struct input_file){0};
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
}
