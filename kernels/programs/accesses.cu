// Makes a bad memory access. Run it with no argument for the list of cases.
#include "../access_forms.cu"
#include "../accesses.cu"
#include "plant.cuh"

static void plant_access(const char *kind, int size, const char *space = "global", const char *class_ = "memory.illegal-address") {
  plant_text("class", class_);
  plant_text("access.kind", kind);
  plant_number("access.size", size);
  plant_text("access.space", space);
}

// The victim goes `index` elements from the pointer in `argument`.
template <typename T> T *missed(T *pointer, int argument, const char *kind, int64_t index = FAR) {
  plant_access(kind, sizeof(T));
  plant_number("access.argument", argument);
  plant_address("access.address", pointer + index);
  plant_thread(VICTIM);
  plant_hint("bad-index");
  return pointer;
}

static int *far_ids(int argument) { return spoiled(below<int>(64), argument, FAR); }

static void gather_from(float *table) {
  gather<<<BLOCKS, THREADS>>>(zeros(), missed(table, 1, "read"), spoiled(below<int64_t>(ROWS), 2, FAR), ITEMS);
}

static void bad_index() { gather_from(zeros()); }

static void pooled() {
  float *table;
  cudaMallocAsync(&table, ROWS * sizeof(float), 0);
  gather_from(table);
}

static void pinned() {
  float *table;
  cudaMallocHost(&table, ROWS * sizeof(float));
  gather_from(table);
}

static void overrun() {
  const int count = 1 << 19; // fills a page of 2 MiB, so the next address is not mapped
  plant_access("write", 4);
  plant_number("access.argument", 0);
  plant_hint("missing-bounds-check");
  fill_ramp<<<count / THREADS + 1, THREADS>>>(zeros(count), 0.5f);
}

static void add_missing_bias(const float *bias, float *values = zeros()) {
  plant_access("read", 4);
  plant_number("access.argument", 2);
  add_bias<<<1, THREADS>>>(values, values, bias, THREADS);
}

static void null_pointer() {
  plant_hint("null-pointer");
  add_missing_bias(nullptr);
}

static void host_pointer() {
  plant_hint("host-pointer");
  add_missing_bias(new float[THREADS]());
}

static void freed() {
  float *values = zeros(), *bias = zeros(1 << 20);
  cudaFree(bias);
  add_missing_bias(bias, values);
}

static void overflow() {
  uint8_t *image;
  const int pitch = 3 << 28;
  cudaMalloc(&image, 4ULL * pitch);
  plant_access("read", 1);
  plant_number("access.argument", 1);
  plant_hint("int32-overflow");
  first_columns<<<4, 32>>>(zeros<int>(), image, pitch);
}

static void misaligned() {
  plant_access("read", 16, "global", "memory.misaligned");
  plant_number("access.argument", 1);
  sum_quads<<<1, THREADS>>>(zeros(), zeros() + 1, THREADS);
}

static void shared_overrun() {
  plant_access("write", 4, "shared");
  stage_tile<<<1, THREADS>>>(zeros(), zeros(), 64);
}

static void shared_index() {
  plant_access("read", 4, "shared");
  plant_thread(VICTIM);
  plant_hint("bad-index");
  shared_lookup<<<BLOCKS, THREADS>>>(zeros<int>(), spoiled(below<int>(64), 1, 54321));
}

static void local_index() {
  plant_access("read", 4, "local");
  plant_thread(VICTIM);
  plant_hint("bad-index");
  private_table<<<BLOCKS, THREADS>>>(zeros<int>(), spoiled(below<int>(64), 1, 54321), ITEMS);
}

static void atomic() { count_keys<<<BLOCKS, THREADS>>>(missed(zeros<int>(), 0, "atomic"), far_ids(1), ITEMS); }

static void wild_pointer() {
  std::vector<const float *> rows(ITEMS, zeros());
  rows[VICTIM] = reinterpret_cast<const float *>(0x123456789000);
  plant_access("read", 4);
  plant_address("access.address", rows[VICTIM] + 3);
  plant_number("offenders.0.index", VICTIM);
  plant_thread(VICTIM);
  pick_column<<<BLOCKS, THREADS>>>(zeros(), on_gpu(rows), ITEMS, 3);
}

static void in_a_loop() {
  const float *table = zeros();
  plant_access("read", 4);
  plant_address("access.address", table + FAR);
  plant_thread(VICTIM % 32);
  plant_hint("bad-index");
  sum_rows<<<1, 32>>>(zeros(), table, far_ids(2), ITEMS);
}

static void store() {
  double *data = missed(zeros<double>(1 << 16), 0, "write", -30000LL * 1000);
  scatter_ones<<<BLOCKS, THREADS>>>({ITEMS, data, spoiled(below<int16_t>(64), 0, -30000)}, 1000);
}

static void in_a_callee() { by_call<<<BLOCKS, THREADS>>>(zeros(), missed(zeros(), 1, "read"), far_ids(2), ITEMS); }
static void predicated() { skip_padding<<<BLOCKS, THREADS>>>(zeros(), missed(zeros(), 1, "read"), far_ids(2), ITEMS); }
static void async_copy() { copy_rows<<<BLOCKS, THREADS>>>(zeros(), missed(zeros<float4>(), 1, "read"), far_ids(2)); }

static void global_array() {
  float *table;
  cudaGetSymbolAddress(reinterpret_cast<void **>(&table), weights);
  plant_access("read", 4);
  plant_address("access.address", table + FAR);
  plant_thread(VICTIM);
  plant_hint("bad-index");
  weigh<<<BLOCKS, THREADS>>>(zeros(), far_ids(1), ITEMS);
}

int main(int argc, char **argv) {
  return run_case(argc, argv, {
    {"bad-index", bad_index}, {"overrun", overrun}, {"null-pointer", null_pointer},
    {"host-pointer", host_pointer}, {"freed", freed}, {"overflow", overflow}, {"misaligned", misaligned},
    {"shared-overrun", shared_overrun}, {"shared-index", shared_index}, {"local-index", local_index},
    {"atomic", atomic}, {"wild-pointer", wild_pointer}, {"in-a-loop", in_a_loop}, {"store", store},
    {"in-a-callee", in_a_callee}, {"predicated", predicated}, {"async-copy", async_copy},
    {"global-array", global_array}, {"pooled", pooled}, {"pinned", pinned},
  });
}
