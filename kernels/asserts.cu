// Kernels that fail a device-side assert. tests/model/assert_cases.py plants the bad data.
#include <cassert>
#include <cstdint>

__global__ void label_loss(float *loss, const float *log_probs, const int64_t *labels, int rows,
                           int64_t n_classes, int64_t ignore_index) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows; i += gridDim.x * blockDim.x) {
    int64_t label = labels[i];
    if (label == ignore_index) continue;
    assert(label >= 0 && label < n_classes);
    sum -= log_probs[i * n_classes + label];
  }
  atomicAdd(loss, sum);
}

__global__ void lookup(float *out, const float *table, const int *ids, int n, int table_size) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int id = ids[i];
  assert(id >= 0 && id < table_size);
  out[i] = table[id];
}

__global__ void pixel_weights(float *out, const uint8_t *mask, const float *class_weights,
                              int width, int height, int n_classes) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int label = mask[y * width + x];
  assert(label < n_classes);
  out[y * width + x] = class_weights[label];
}

__global__ void bernoulli_variance(float *out, const float *probabilities, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float p = probabilities[i];
  assert(p >= 0.0f && p <= 1.0f);
  out[i] = p * (1.0f - p);
}

struct Batch {
  int length;
  int vocabulary;
  const float *scores;
  const int64_t *tokens;
};

__global__ void score_tokens(float *out, Batch batch) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= batch.length) return;
  int64_t token = batch.tokens[i];
  assert(token >= 0 && token < batch.vocabulary);
  out[i] = batch.scores[token];
}

__device__ __noinline__ float checked_read(const float *table, int slot, int slots) {
  assert(slot >= 0 && slot < slots);
  return table[slot];
}

__global__ void lookup_by_call(float *out, const float *table, const int *ids, int n, int size) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2.0f * checked_read(table, ids[i], size);
}

__device__ __forceinline__ float checked_at(const float *table, int position, int length) {
  assert(position >= 0 && position < length);
  return table[position];
}

__global__ void lookup_inlined(float *out, const float *table, const int *ids, int n, int size) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 3.0f * checked_at(table, ids[i], size);
}

// Each thread checks an id that another warp loaded. Blocks have 64 threads and are full.
__global__ void lookup_reversed(float *out, const float *table, const int *ids, int n, int size) {
  __shared__ int staged[64];
  int i = blockIdx.x * 64 + threadIdx.x;
  staged[threadIdx.x] = i < n ? ids[i] : 0;
  __syncthreads();
  int entry = staged[63 - threadIdx.x];
  assert(entry >= 0 && entry < size);
  out[i] = table[entry];
}

__global__ void scale_heads(float *data, int n, int head_size) {
  assert(head_size % 8 == 0);
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] *= head_size;
}
