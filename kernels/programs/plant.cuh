// What the programs share. Each case plants one mistake, and prints the right answer as lines of
// `planted FIELD JSON`, in the words of cuwhy's JSON report.
#pragma once

#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

constexpr int ITEMS = 512, THREADS = 128, BLOCKS = ITEMS / THREADS;
constexpr int VICTIM = 165; // thread 37 of block 1
constexpr int ROWS = 1000, FAR = 1234567890;

template <typename T> T *on_gpu(const std::vector<T> &values) {
  T *pointer = nullptr;
  cudaMalloc(&pointer, values.size() * sizeof(T));
  cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return pointer;
}

template <typename T = float> T *zeros(size_t count = ROWS) { return on_gpu(std::vector<T>(count)); }

// Valid values below `limit`, in no simple order.
template <typename T> std::vector<T> below(int limit, size_t count = ITEMS) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; i++) values[i] = static_cast<T>((i * 7919 + 13) % limit);
  return values;
}

inline void plant_number(const char *field, int64_t value) { printf("planted %s %" PRId64 "\n", field, value); }
inline void plant_text(const char *field, const std::string &value) { printf("planted %s \"%s\"\n", field, value.c_str()); }
inline void plant_address(const char *field, const void *address) { printf("planted %s \"0x%" PRIxPTR "\"\n", field, (uintptr_t)address); }
inline void plant_hint(const char *id) { plant_text("hint", id); }

inline void plant_thread(int item) {
  printf("planted thread.block [%d,0,0]\nplanted thread.thread [%d,0,0]\n", item / THREADS, item % THREADS);
}

// Uploads `values` with one bad element, as the kernel's argument number `argument`.
template <typename T> T *spoiled(std::vector<T> values, int argument, double bad, int index = VICTIM) {
  values[index] = static_cast<T>(bad);
  T *pointer = on_gpu(values);
  plant_number("offenders.0.argument", argument);
  plant_number("offenders.0.index", index);
  plant_address("offenders.0.address", pointer + index);
  printf("planted offenders.0.value \"%.17g\"\n", bad);
  return pointer;
}

struct Case {
  const char *name;
  void (*run)();
};

// With no argument, lists the cases.
inline int run_case(int argc, char **argv, const std::vector<Case> &cases) {
  setvbuf(stdout, nullptr, _IOLBF, 0); // a dump ends the process without flushing
  for (const Case &each : cases) {
    if (argc < 2) puts(each.name);
    if (argc < 2 || strcmp(argv[1], each.name) != 0) continue;
    each.run();
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess) error = cudaDeviceSynchronize();
    if (error != cudaSuccess) fprintf(stderr, "CUDA error %d: %s\n", error, cudaGetErrorString(error));
    return error != cudaSuccess;
  }
  if (argc > 1) fprintf(stderr, "there is no case named %s\n", argv[1]);
  return argc > 1 ? 2 : 0;
}
