// Failures that show what the driver does; kernels/open_points.py reads their dumps. They plant
// marks that nothing else would put into a register.
#include "plant.cuh"

#include <cassert>

constexpr int MARKS = 6;

__global__ void keep_marks(unsigned *out, const volatile unsigned *marks, int is_fine) {
  unsigned kept[MARKS];
#pragma unroll
  for (int i = 0; i < MARKS; i++) kept[i] = marks[i];
#line 7777
  assert(is_fine);
#line 17
#pragma unroll
  for (int i = 0; i < MARKS; i++) out[i] = kept[i];
}

// Each load's result replaces its own address. The second address is the mark.
__global__ void load_over_mark(uint64_t *out, uint64_t link, int hops) {
  link += 8 * threadIdx.x;
#pragma unroll 1
  for (int i = 0; i < hops; i++) link = *reinterpret_cast<const uint64_t *>(link);
  *out = link;
}

static void plant_probe(const char *name, const void *address) { printf("probe %s %p\n", name, address); }

static void failed_assert() {
  std::vector<unsigned> marks;
  for (unsigned i = 0; i < MARKS; i++) marks.push_back(0xC0DE0000 + i);
  void *pinned;
  cudaMallocHost(&pinned, 4096);
  plant_probe("small", zeros<char>(1000));
  plant_probe("pinned", pinned);
  plant_text("class", "assert.other");
  keep_marks<<<1, 1>>>(zeros<unsigned>(), on_gpu(marks), 0);
}

static void failed_load() {
  plant_text("class", "memory.illegal-address");
  plant_text("perhaps", "wild-pointer");
  load_over_mark<<<1, 1>>>(zeros<uint64_t>(), uint64_t(on_gpu(std::vector<uint64_t>{0x3000FEEDFAC8})), 2);
}

int main(int argc, char **argv) { return run_case(argc, argv, {{"assert", failed_assert}, {"load", failed_load}}); }
