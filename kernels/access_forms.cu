// More ways to make a bad access. tests/model/access_forms.py plants the cause.
#include <cstdint>

__device__ __forceinline__ int own_item() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void sum_rows(float *out, const float *table, const int *rows, int n) {
  float sum = 0;
#pragma unroll 1
  for (int i = own_item(); i < n; i += gridDim.x * blockDim.x) {
    float term = table[rows[i]];
    sum += term;
  }
  out[own_item()] = sum;
}

__global__ void paged(float *out, const float *cache, const int *pages, const int *slots, int n) {
  int i = own_item();
  if (i >= n) return;
  float cached = cache[(int64_t)pages[i / 16] * 64 + slots[i]];
  out[i] = cached * 2;
}

struct View {
  int length;
  double *data;
  const int16_t *places;
};

__global__ void scatter_ones(View view, int64_t stride) {
  int i = own_item();
  if (i < view.length) view.data[view.places[i] * stride] = 1.0;
}

__device__ __noinline__ float fetch(const float *table, int slot) {
  float fetched = table[slot];
  return fetched + 1;
}

__global__ void by_call(float *out, const float *table, const int *slots, int n) {
  int i = own_item();
  if (i < n) out[i] = fetch(table, slots[i]);
}

__global__ void either(float *out, const float *near, const float *far, const int *slots, int n) {
  int i = own_item();
  if (i >= n) return;
  const float *source = i % 2 ? near : far;
  float chosen = source[slots[i]];
  out[i] = chosen * 3;
}

__global__ void skip_padding(float *out, const float *table, const int *slots, int n) {
  int i = own_item();
  if (i >= n) return;
  int slot = slots[i];
  float kept = 0;
  if (slot >= 0) kept = table[slot];
  out[i] = kept * 3;
}

__global__ void neighbours_slot(float *out, const float *table, const int *slots) {
  int theirs = __shfl_xor_sync(0xffffffff, slots[own_item()], 1);
  float borrowed = table[theirs];
  out[own_item()] = borrowed * theirs;
}

__device__ float weights[256];

__global__ void weigh(float *out, const int *codes, int n) {
  int i = own_item();
  if (i >= n) return;
  float weight = weights[codes[i]];
  out[i] = weight * 2;
}

__global__ void private_table(int *out, const int *picks, int n) {
  int i = own_item();
  if (i >= n) return;
  int scratch[64];
#pragma unroll 1
  for (int k = 0; k < 64; k++) scratch[k] = k * i;
  int own = scratch[picks[i]];
  out[i] = own + 1;
}

__global__ void shared_lookup(int *out, const int *picks) {
  __shared__ int tile[128];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  int entry = tile[picks[own_item()]];
  out[own_item()] = entry + 1;
}

__global__ void differences(float *out, const float *in, int n) {
  int i = own_item();
  if (i >= n) return;
  float previous = in[i - 1];
  out[i] = previous * 2;
}

__global__ void odd_pitch(float *out, const char *in, int pitch) {
  float2 pair = *reinterpret_cast<const float2 *>(in + own_item() * pitch);
  out[own_item()] = pair.x + pair.y;
}

__global__ void copy_rows(float *out, const float4 *table, const int *rows) {
#if __CUDA_ARCH__ >= 800
  __shared__ float4 tile[128];
  unsigned target = __cvta_generic_to_shared(&tile[threadIdx.x]);
  const float4 *row = table + rows[own_item()];
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target), "l"(row));
  asm volatile("cp.async.wait_all;" ::: "memory");
  out[own_item()] = tile[threadIdx.x].x;
#endif
}

struct alignas(64) TensorMap {
  uint64_t opaque[16];
};

__device__ __forceinline__ void store_tile(const TensorMap *map, int x) {
#if __CUDA_ARCH__ >= 900
  __shared__ alignas(128) float tile[256];
  unsigned source = __cvta_generic_to_shared(tile);
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {%1}], [%2];" ::"l"(map), "r"(x), "r"(source) : "memory");
#endif
}

__global__ void map_by_value(int x, const __grid_constant__ TensorMap first, const __grid_constant__ TensorMap second) {
  if (threadIdx.x == 0) store_tile(&second, x);
}

__global__ void map_by_pointer(int x, const TensorMap *first, const TensorMap *second) {
  if (threadIdx.x == 0) store_tile(second + blockIdx.x, x);
}

// The index is gone from memory, and soon from the registers.
__global__ void consume_slots(float *out, const float *table, int *slots, int next) {
  float consumed = table[slots[own_item()]];
  slots[own_item()] = next;
  out[own_item()] = consumed * 2;
}

// Its parameters have no types in its name, and the index's upper word is only shifted.
extern "C" __global__ void untyped_rows(float *out, const float *table, const int64_t *rows) {
  float quarter = table[rows[own_item()] * 4 + (threadIdx.x & 3)];
  out[own_item()] = quarter * 2;
}
