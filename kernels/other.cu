// Kernels that stop for a reason other than an assert or an access. See tests/model/other_cases.py.

__global__ void trap_on_negative(int *out, const int *in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (in[i] < 0) __trap();
  out[i] = in[i] + 1;
}

__device__ __noinline__ int chain_length(const int *parents, int node) {
  if (node < 0) return 0;
  return 3 * chain_length(parents, parents[node]) + node;
}

__global__ void walk_to_root(int *out, const int *parents, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = chain_length(parents, i);
}

__global__ void wait_for_flag(int *out, const volatile int *flag) {
  while (*flag == 0) {
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

__global__ void axpy(float *y, const float *x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
