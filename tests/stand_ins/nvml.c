// A stand-in for NVML with one GPU, checked against the real header. $NVML_CUDA is the driver's
// CUDA version, and $NVML_RESULT what starting it returns.
#include <nvml.h>
#include <stdio.h>
#include <stdlib.h>

static int setting(const char *name) {
    return (int)strtol(getenv(name) ?: "0", NULL, 10);
}

nvmlReturn_t nvmlInit_v2(void) {
    return setting("NVML_RESULT");
}

nvmlReturn_t nvmlShutdown(void) {
    return NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result) {
    return result == NVML_ERROR_LIB_RM_VERSION_MISMATCH ? "version mismatch" : "other";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned length) {
    snprintf(version, length, "555.1");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion(int *version) {
    *version = setting("NVML_CUDA");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count) {
    *count = 1;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device) {
    *device = NULL;
    return index ? NVML_ERROR_INVALID_ARGUMENT : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned length) {
    (void)device;
    snprintf(name, length, "Stand-in");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int *major, int *minor) {
    (void)device;
    *major = 9;
    *minor = 0;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
    (void)device;
    *memory = (nvmlMemory_t){.total = 1ULL << 60, .free = 1, .used = 2};
    return NVML_SUCCESS;
}
