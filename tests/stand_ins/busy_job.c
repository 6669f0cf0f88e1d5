// A stand-in job whose threads allocate, launch and free until it is killed. Each counts its
// finished rounds in the file that is its first argument. With a second argument, one thread is
// timed.
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "stand_in.h"

enum {
    THREADS = 8,
    LIVE_ROUNDS = 3,
    WORDS = 24,
    NAME_LENGTH = 200
};

static uint64_t *finished;
static char name[NAME_LENGTH + 1];
static struct stand_in_kernel kernel = {name, 2, {0, 8}, {8, 8UL * (WORDS - 1)}};

static uint64_t address_of(uint64_t thread, uint64_t round) {
    return (thread + 1) << 44 | round << 12;
}

static void launch(uint64_t thread, uint64_t round) {
    uint64_t words[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        words[i] = address_of(thread, round) + i;
    cuLaunchKernel((CUfunction)&kernel, thread, round, 1, 1, 1, 1, 0, NULL,
                   (void *[]){words, words + 1}, NULL);
}

static void *work(void *counter) {
    uint64_t thread = (uint64_t *)counter - finished;
    for (uint64_t round = 0; round < UINT32_MAX; round++) {
        cuMemAlloc(&(CUdeviceptr){address_of(thread, round)}, 1 + round % 4096);
        launch(thread, round);
        if (round >= LIVE_ROUNDS)
            cuMemFree(address_of(thread, round - LIVE_ROUNDS));
        __atomic_store_n(&finished[thread], round + 1, __ATOMIC_RELEASE);
    }
    return NULL;
}

static void print_nanoseconds(uint64_t count) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (uint64_t round = 0; round < count; round++)
        launch(0, round);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.0f\n",
           ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
               (double)count);
}

int main(int argc, char **argv) {
    for (size_t i = 0; i < NAME_LENGTH; i++)
        name[i] = 'k';
    if (argc < 2 || cuInit(0) != CUDA_SUCCESS)
        return 2;
    if (argc > 2) {
        print_nanoseconds(strtoull(argv[2], NULL, 10));
        return 0;
    }
    finished = mmap(NULL, THREADS * sizeof(*finished), PROT_READ | PROT_WRITE, MAP_SHARED,
                    open(argv[1], O_RDWR), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&(pthread_t){0}, NULL, work, &finished[i]);
    pause();
}
