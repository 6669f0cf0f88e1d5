// A stand-in for as much of libcudart as PyTorch's allocator calls. The rest is filled in with
// functions that only succeed.
#include <cuda_runtime_api.h>
#include <string.h>

cudaError_t cudaGetDeviceCount(int *count) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    memset(prop, 0, sizeof(prop->name));
    return device ? cudaErrorInvalidDevice : cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                  enum cudaStreamCaptureStatus *pCaptureStatus) {
    (void)stream;
    *pCaptureStatus = cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    static size_t next = 0x7e0000000000;
    *devPtr = (void *)next; // NOLINT(performance-no-int-to-ptr)
    next += size;
    return cudaSuccess;
}
