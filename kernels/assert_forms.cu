// The many ways to write an assert on loaded data. tests/model/form_cases.py plants the bad data.
#include <cassert>
#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ __forceinline__ int own_item() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <typename Index>
__global__ void typed_index(float *out, const float *table, const Index *ids, int n, int rows) {
  int i = own_item();
  if (i >= n) return;
  Index id = ids[i];
  assert(id + 1 > 0 && id < rows);
  out[i] = table[id];
}
template __global__ void typed_index(float *, const float *, const int8_t *, int, int);
template __global__ void typed_index(float *, const float *, const int16_t *, int, int);
template __global__ void typed_index(float *, const float *, const uint16_t *, int, int);
template __global__ void typed_index(float *, const float *, const int64_t *, int, int);

template <typename Index>
__global__ void unsigned_index(float *out, const float *table, const Index *ids, int n, Index rows) {
  int i = own_item();
  if (i >= n) return;
  Index key = ids[i];
  assert(key < rows);
  out[i] = table[key];
}
template __global__ void unsigned_index(float *, const float *, const uint32_t *, int, uint32_t);
template __global__ void unsigned_index(float *, const float *, const uint64_t *, int, uint64_t);

template <typename Real, typename Wide>
__global__ void typed_real(Wide *out, const Real *in, int n, Wide limit) {
  int i = own_item();
  if (i >= n) return;
  Wide x = static_cast<Wide>(in[i]);
  assert(x >= 0 && x <= limit);
  out[i] = x * limit;
}
template __global__ void typed_real(double *, const double *, int, double);
template __global__ void typed_real(float *, const __half *, int, float);
template __global__ void typed_real(float *, const __nv_bfloat16 *, int, float);

// A closure hides its members' types.
template <typename Body> __global__ void for_each(int n, Body body) {
  if (own_item() < n) body(own_item());
}

template <typename Element> struct CheckBelow {
  float *out;
  const Element *in;
  float limit;
  __device__ void operator()(int i) const {
    float level = static_cast<float>(in[i]);
    assert(level < limit);
    out[i] = level;
  }
};
template __global__ void for_each(int, CheckBelow<float>);
template __global__ void for_each(int, CheckBelow<__half>);
template __global__ void for_each(int, CheckBelow<__nv_bfloat16>);
template __global__ void for_each(int, CheckBelow<int16_t>);

__global__ void four_at_once(float *out, const float *table, const int *ids, int quads, int rows) {
  int i = own_item();
  if (i >= quads) return;
  int4 q = reinterpret_cast<const int4 *>(ids)[i];
  assert(max(max(q.x, q.y), max(q.z, q.w)) < rows);
  out[i] = table[q.x] + table[q.y] + table[q.z] + table[q.w];
}

__global__ void packed_bytes(float *out, const float *table, const uint8_t *ids, int quads, int rows) {
  int i = own_item();
  if (i >= quads) return;
  uint32_t word = reinterpret_cast<const uint32_t *>(ids)[i];
  float sum = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    int code = word >> shift & 255;
    assert(code < rows);
    sum += table[code];
  }
  out[i] = sum;
}

__global__ void loaded_limit(int *out, const int *lengths, const int *positions, int n) {
  int i = own_item();
  if (i >= n) return;
  int length = lengths[i / 8], position = positions[i];
  assert(position >= 0 && position < length);
  out[i] = length - position;
}

__global__ void permuted(float *out, const float *table, const int *ids, const int *order, int n, int rows) {
  int i = own_item();
  if (i >= n) return;
  int picked = ids[order[i]];
  assert(picked >= 0 && picked < rows);
  out[i] = table[picked];
}

__global__ void masked(float *out, const float *table, const int *ids, const uint8_t *mask, int n, int rows) {
  int i = own_item();
  if (i >= n) return;
  int kept = ids[i];
  if (!mask[i]) return;
  assert(kept >= 0 && kept < rows);
  out[i] = table[kept];
}

__global__ void inclusive(int *out, const int *levels, int n) {
  int i = own_item();
  if (i >= n) return;
  int percent = levels[i];
  assert(percent >= 0 && percent <= 100);
  out[i] = percent * 3;
}

__global__ void shifted(float *out, const float *table, const int *ids, int n, int rows, int base) {
  int i = own_item();
  if (i >= n) return;
  int row = 2 * ids[i] + base;
  assert(row >= 0 && row < rows);
  out[i] = table[row];
}

__global__ void aligned_only(int *out, const int *offsets, int n) {
  int i = own_item();
  if (i >= n) return;
  int offset = offsets[i];
  assert(offset % 8 == 0);
  out[i] = offset / 8;
}

// Only the low half of each index is loaded.
__global__ void narrowed(float *out, const float *table, const int64_t *ids, int n, unsigned rows) {
  int i = own_item();
  if (i >= n) return;
  unsigned low = ids[i];
  assert(low < rows);
  out[i] = table[low];
}

__global__ void row_per_block(float *out, const float *table, const int *ids, int width, int rows) {
  float sum = 0;
  for (int column = threadIdx.x; column < width; column += blockDim.x) {
    int cell = ids[blockIdx.x * width + column];
    assert(cell >= 0 && cell < rows);
    sum += table[cell];
  }
  out[own_item()] = sum;
}

__global__ void finite_only(float *out, const float *in, int n) {
  int i = own_item();
  if (i >= n) return;
  float activation = in[i];
  assert(isfinite(activation));
  out[i] = activation * activation;
}

__global__ void both_bad(int *out, const int *xs, const int *ys, int n, int side) {
  int i = own_item();
  if (i >= n) return;
  unsigned x = xs[i], y = ys[i];
  assert((x < side) & (y < side));
  out[y * side + x] = 1;
}

__global__ void too_many_threads(float *out, int n) {
  int item = own_item();
  assert(item < n);
  out[item] = 0;
}

// The checked value is another lane's.
__global__ void from_neighbour(float *out, const float *table, const int *ids, int rows) {
  int theirs = __shfl_xor_sync(0xffffffff, ids[own_item()], 1);
  assert(theirs >= 0 && theirs < rows);
  out[own_item()] = table[theirs];
}

// For sm_75, the compiler ends each pass with votes that wait for the warp to converge.
__global__ void warp_total(float *out, const float *table, const int64_t *ids, int n, int rows) {
  float sum = 0;
#pragma unroll 8
  for (int i = own_item(); i < n; i += 64) {
    int64_t entry = ids[i];
    assert(entry >= 0 && entry < rows);
    sum += table[entry];
  }
  for (int offset = 16; offset; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}
