// Kernels that make a bad memory access. tests/model/access_cases.py plants the cause.
#include <cstdint>

__global__ void gather(float *out, const float *table, const int64_t *rows, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int64_t row = rows[i];
  float picked = table[row];
  out[i] = picked * 0.5f;
}

__global__ void fill_ramp(float *out, float step) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = step * i;
}

__global__ void add_bias(float *out, const float *in, const float *bias, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float shift = bias[i];
  out[i] = in[i] + shift;
}

// One block per row. The product row * pitch wraps in an image of more than 2 GiB.
__global__ void first_columns(int *out, const uint8_t *image, int pitch) {
  int row = blockIdx.x, column = threadIdx.x;
  int at = row * pitch + column;
  int pixel = image[at];
  out[row * blockDim.x + column] = pixel;
}

__global__ void sum_quads(float *out, const float *in, int quads) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= quads) return;
  float4 quad = reinterpret_cast<const float4 *>(in)[i];
  out[i] = quad.x + quad.y + quad.z + quad.w;
}

__global__ void stage_tile(float *out, const float *in, int stride) {
  __shared__ float tile[1024];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = in[i];
  tile[threadIdx.x * stride] = value;
  __syncthreads();
  out[i] = tile[threadIdx.x];
}

__global__ void count_keys(int *counts, const int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[keys[i]], 1);
}

__global__ void pick_column(float *out, const float *const *rows, int n, int column) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float *start = rows[i];
  float cell = start[column];
  out[i] = cell + 1.0f;
}
