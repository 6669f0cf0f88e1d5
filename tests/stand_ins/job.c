// A stand-in job. Each argument is one step, such as "alloc 0x7f0000000000 4096".
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stand_in.h"

#define POINTER(type, number)                                                                      \
    ((type)(number)) // NOLINT(performance-no-int-to-ptr,bugprone-macro-parentheses)

static char *word(void) {
    return strtok(NULL, " ");
}

static uint64_t number(void) {
    return strtoull(word() ?: "0", NULL, 0);
}

// Stacks have to name these two.
__attribute__((noinline)) static void make_buffer(CUdeviceptr address, size_t size) {
    if (cuMemAlloc(&address, size) != CUDA_SUCCESS)
        abort();
}

__attribute__((noinline)) static void release_buffer(CUdeviceptr address) {
    if (cuMemFree(address) != CUDA_SUCCESS)
        puts("the free failed");
}

// NAME GRID BLOCK HEX OFFSET:SIZE..., with three numbers for each dimension.
static void launch(bool is_packed) {
    static struct stand_in_kernel kernels[256], *next = kernels;
    struct stand_in_kernel *kernel = next++;
    kernel->name = word();
    unsigned sizes[6];
    for (size_t i = 0; i < 6; i++)
        sizes[i] = number();
    uint8_t bytes[4096];
    size_t size = 0;
    for (const char *hex = word(); hex[2 * size]; size++)
        bytes[size] = strtoul((char[]){hex[2 * size], hex[2 * size + 1], 0}, NULL, 16);
    void *parameters[64];
    for (char *field; (field = word()); kernel->count++) {
        kernel->offsets[kernel->count] = strtoul(field, &field, 0);
        kernel->sizes[kernel->count] = strtoul(field + 1, NULL, 0);
        parameters[kernel->count] = bytes + kernel->offsets[kernel->count];
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, bytes, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     NULL};
    if (is_packed)
        cuLaunchKernelEx(
            &(CUlaunchConfig){sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5]},
            (CUfunction)kernel, NULL, extra);
    else
        cuLaunchKernel((CUfunction)kernel, sizes[0], sizes[1], sizes[2], sizes[3], sizes[4],
                       sizes[5], 0, NULL, parameters, NULL);
}

// As PyTorch's allocator does. A negative size is a free.
static void report_tensor(uint64_t address, int64_t size) {
    void (*report)(uint64_t, int64_t, size_t, size_t, uint16_t) = (__typeof__(report))dlsym(
        RTLD_DEFAULT, "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE");
    if (report)
        report(address, size, 0, 0, 1);
}

// As the driver does, with a model dump.
static void dump(const char *source) {
    char host[HOST_NAME_MAX + 1] = "", *path;
    size_t size;
    FILE *name = open_memstream(&path, &size);
    gethostname(host, HOST_NAME_MAX);
    for (const char *at = getenv("CUDA_COREDUMP_FILE") ?: "core"; *at; at++) {
        if (*at != '%')
            fputc(*at, name);
        else if (*++at == 'h')
            fputs(host, name);
        else
            fprintf(name, "%d", getpid());
    }
    fclose(name);
    FILE *from = fopen(source, "r"), *to = fopen(path, "w");
    for (int byte; from && to && (byte = getc_unlocked(from)) != EOF;)
        putc_unlocked(byte, to);
    fflush(NULL);
    abort();
}

static void take_step(const char *verb) {
#define IS(name) (strcmp(verb, name) == 0)
    if (IS("launch") || IS("packed")) {
        launch(IS("packed"));
        return;
    }
    if (IS("dump"))
        dump(word());
    if (IS("say")) {
        fprintf(stderr, "%s\n", strtok(NULL, ""));
        return;
    }
    CUdeviceptr first = number();
    uint64_t second = number();
    if (IS("alloc"))
        make_buffer(first, second);
    else if (IS("free"))
        release_buffer(first);
    else if (IS("pin"))
        cuMemHostAlloc((void **)&first, second, 0);
    else if (IS("alloc-async"))
        cuMemAllocAsync(&first, second, NULL);
    else if (IS("free-async"))
        cuMemFreeAsync(first, POINTER(CUstream, second));
    else if (IS("map"))
        cuMemMap(first, second, 0, 0, 0);
    else if (IS("unmap"))
        cuMemUnmap(first, second);
    else if (IS("tensor"))
        report_tensor(first, (int64_t)second);
    else if (IS("graph"))
        cuGraphLaunch(NULL, NULL);
    else if (IS("device"))
        stand_in_use_device((int)first);
    else if (IS("fail-next"))
        stand_in_fail_next();
    else if (IS("break-cupti"))
        stand_in_deliver(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR,
                         &(CUpti_StateData){0});
    else if (IS("exit"))
        exit((int)first);
    else
        abort();
}

// "fork" runs the next step in a child.
int main(int argc, char **argv) {
    if (cuInit(0) != CUDA_SUCCESS)
        return 3;
    for (int i = 1; i < argc; i++) {
        errno = EDOM;
        if (strcmp(argv[i], "fork") != 0) {
            take_step(strtok(argv[i], " "));
            if (errno != EDOM)
                puts("errno has changed");
        } else if (i++, fork() == 0) {
            take_step(strtok(argv[i], " "));
            _exit(0);
        } else {
            wait(NULL);
        }
    }
    puts("done");
}
