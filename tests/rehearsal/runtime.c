// A stand-in for cudart, just enough for stock PyTorch to believe in one H100. Device memory is
// host memory at device-like addresses, and each launch goes to a callback. Calls that are not here
// succeed and do nothing.
// NOLINTBEGIN(bugprone-reserved-identifier,misc-unused-parameters,readability-*)
#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct kernel {
    const void *stub, *fatbin;
    const char *name;
};
struct configuration {
    dim3 grid, block;
    size_t shared;
    void *stream;
};

static struct kernel kernels[1 << 17];
static size_t kernel_count;
static __thread struct configuration pushed;
static int has_failed;
int is_capturing;
// gpu.py sets these. The first two return whether a kernel failed.
int (*on_launch)(const char *name, const void *fatbin, const struct configuration *,
                 void **arguments);
int (*on_graph_launch)(void);
void (*on_capture)(void);
uint64_t regions[4096][2], region_count; // start and size; size 0 once freed

void **__cudaRegisterFatBinary(void **wrapper) {
    return wrapper[1];
}
void __cudaRegisterFunction(void *fatbin, const void *stub, char *unused, const char *name) {
    kernels[kernel_count++] = (struct kernel){stub, fatbin, name};
}
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, void *stream) {
    pushed = (struct configuration){grid, block, shared, stream};
    return 0;
}
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void **stream) {
    *grid = pushed.grid, *block = pushed.block, *shared = pushed.shared, *stream = pushed.stream;
    return 0;
}
cudaError_t __cudaGetKernel(const void **kernel, const void *stub) {
    return *kernel = stub, 0;
}

// The work is done on another thread, so that the job's Python stack holds only its own frames.
int PyGILState_Check(void) __attribute__((weak));
static void on_another_thread(void *(*work)(void *), void *argument) {
    pthread_t thread;
    if (PyGILState_Check && PyGILState_Check())
        work(argument);
    else if (!pthread_create(&thread, NULL, work, argument))
        pthread_join(thread, NULL);
}
static void *abort_job(void *unused) {
    abort();
}
// A failure is noticed when the job next waits for the GPU.
cudaError_t cudaDeviceSynchronize(void) {
    if (has_failed)
        on_another_thread(abort_job, NULL);
    return 0;
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return cudaDeviceSynchronize();
}

struct launch {
    const struct kernel *kernel;
    struct configuration configuration;
    void **arguments;
};
static void *run(void *argument) {
    struct launch *launch = argument;
    has_failed = on_launch(launch->kernel->name, launch->kernel->fatbin, &launch->configuration,
                           launch->arguments);
    return NULL;
}
cudaError_t __cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                               size_t shared, void *stream) {
    const struct kernel *kernel = kernels;
    while (kernel < kernels + kernel_count && kernel->stub != stub)
        kernel++;
    if (!kernel->stub)
        return cudaErrorInvalidDeviceFunction;
    if (!has_failed)
        on_another_thread(run, &(struct launch){kernel, {grid, block, shared, stream}, arguments});
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    return blocking && *blocking == '1' ? cudaDeviceSynchronize() : 0;
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream) {
    return __cudaLaunchKernel(stub, grid, block, arguments, shared, stream);
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *launch, const void *stub,
                                void **arguments) {
    return __cudaLaunchKernel(stub, launch->gridDim, launch->blockDim, arguments,
                              launch->dynamicSmemBytes, launch->stream);
}

// There is one graph: the kernels that were captured last.
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    return *stream = malloc(1), 0;
}
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    on_capture();
    return is_capturing = 1, 0;
}
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    return *status = is_capturing, 0;
}
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **nodes, const cudaGraphEdgeData **edges,
                                     size_t *count) {
    if (id)
        *id = 1;
    if (graph)
        *graph = (cudaGraph_t)kernels;
    return cudaStreamIsCapturing(stream, status);
}
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    return is_capturing = 0, *graph = (cudaGraph_t)kernels, 0;
}
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return *count = 1, 0;
}
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *instance, cudaGraph_t graph,
                                          unsigned long long flags) {
    return *instance = (cudaGraphExec_t)kernels, 0;
}
static void *run_graph(void *unused) {
    return has_failed = on_graph_launch(), NULL;
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
    if (!has_failed)
        on_another_thread(run_graph, NULL);
    return 0;
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
    static char *next = (char *)0x7e1000000000;
    *pointer = mmap(next, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    regions[region_count][0] = (uint64_t)next, regions[region_count++][1] = size;
    next += (size + (4 << 20)) & -(2UL << 20);
    return *pointer == MAP_FAILED ? cudaErrorMemoryAllocation : 0;
}
cudaError_t cudaFree(void *pointer) {
    for (size_t i = 0; i < region_count; i++)
        if (regions[i][0] == (uint64_t)pointer)
            regions[i][1] = 0;
    return 0;
}
cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    return *pointer = calloc(1, size), 0;
}
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return memmove(to, from, size), 0;
}
cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream) {
    return memset(to, byte, size), 0;
}

cudaError_t cudaGetDeviceCount(int *count) {
    return *count = 1, 0;
}
cudaError_t cudaGetDevice(int *device) {
    return *device = 0, 0;
}
cudaError_t cudaDriverGetVersion(int *version) {
    return *version = 13000, 0;
}
cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    return *free = *total = 80UL << 30, 0;
}
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    return *least = 0, *greatest = -5, 0;
}
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *stub) {
    return *attributes = (struct cudaFuncAttributes){.maxThreadsPerBlock = 1024,
                                                     .ptxVersion = 90,
                                                     .binaryVersion = 90},
           0;
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *stub,
                                                                   int threads, size_t shared,
                                                                   unsigned flags) {
    return *blocks = 2048 / threads, 0;
}
cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
        return *value = 132, 0;
    case cudaDevAttrMaxGridDimX:
        return *value = INT32_MAX, 0;
    case cudaDevAttrMaxSharedMemoryPerBlock:
        return *value = 48 << 10, 0;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
        return *value = 227 << 10, 0;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
        return *value = 228 << 10, 0;
    case cudaDevAttrComputeCapabilityMajor:
        return *value = 9, 0;
    default:
        return *value = 0, 0;
    }
}
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    *properties = (struct cudaDeviceProp){.name = "NVIDIA H100 80GB HBM3",
                                          .major = 9,
                                          .totalGlobalMem = 80UL << 30,
                                          .warpSize = 32,
                                          .multiProcessorCount = 132,
                                          .maxThreadsPerBlock = 1024,
                                          .maxThreadsPerMultiProcessor = 2048,
                                          .maxBlocksPerMultiProcessor = 32,
                                          .maxThreadsDim = {1024, 1024, 64},
                                          .maxGridSize = {INT32_MAX, 65535, 65535},
                                          .sharedMemPerBlock = 48 << 10,
                                          .sharedMemPerBlockOptin = 227 << 10,
                                          .sharedMemPerMultiprocessor = 228 << 10,
                                          .regsPerBlock = 65536,
                                          .regsPerMultiprocessor = 65536,
                                          .l2CacheSize = 50 << 20};
    return 0;
}

// Also loaded as libcuda.so.1, for the few driver calls that PyTorch makes itself.
int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active) {
    return *flags = 0, *active = 1, 0;
}
int cuCtxGetCurrent(void **context) {
    return *context = kernels, 0;
}
static int succeed(void) {
    return 0;
}
cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **found, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *result) {
    *found = !strcmp(name, "cuDevicePrimaryCtxGetState") ? (void *)cuDevicePrimaryCtxGetState
             : !strcmp(name, "cuCtxGetCurrent")          ? (void *)cuCtxGetCurrent
                                                         : (void *)succeed;
    return *result = cudaDriverEntryPointSuccess, 0;
}
// NOLINTEND(bugprone-reserved-identifier,misc-unused-parameters,readability-*)
