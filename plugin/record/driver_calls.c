#include "driver_calls.h"

#include "launches.h"

#define ID(name) CUPTI_DRIVER_TRACE_CBID_##name
// A _ptsz twin has the same parameters.
#define TWINS(name) ID(name), ID(name##_ptsz)
#define PARAMETERS(name) ((const name##_params *)call->functionParams)

// clang-format off
const CUpti_CallbackId watched_calls[] = {
    ID(cuMemAlloc_v2), ID(cuMemAllocPitch_v2), ID(cuMemAllocManaged), ID(cuMemFree_v2),
    ID(cuMemAllocHost_v2), ID(cuMemHostAlloc), ID(cuMemHostRegister_v2), ID(cuMemHostUnregister), ID(cuMemFreeHost),
    TWINS(cuMemAllocAsync), TWINS(cuMemAllocFromPoolAsync), TWINS(cuMemFreeAsync),
    ID(cuMemAddressReserve), ID(cuMemAddressFree), ID(cuMemMap), ID(cuMemUnmap),
    ID(cuIpcOpenMemHandle_v2), ID(cuIpcCloseMemHandle),
    TWINS(cuLaunchKernel), TWINS(cuLaunchKernelEx), TWINS(cuLaunchCooperativeKernel), TWINS(cuGraphLaunch),
    ID(cuModuleUnload), ID(cuLibraryUnload), ID(cuCtxDestroy_v2), ID(cuDevicePrimaryCtxReset_v2),
    ID(INVALID)};
// clang-format on

#define RECORD(kind, name, address, size, device)                                                  \
    record_block(kind, (uint64_t)*PARAMETERS(name)->address, PARAMETERS(name)->size, device)

// Pools, mappings and imported memory need not be on the current device.
static void on_allocation(CUpti_CallbackId id, const CUpti_CallbackData *call, int device) {
    switch (id) {
    case ID(cuMemAlloc_v2):
        RECORD(BLOCK_DEVICE, cuMemAlloc_v2, dptr, bytesize, device);
        break;
    case ID(cuMemAllocPitch_v2):
        record_block(BLOCK_DEVICE, *PARAMETERS(cuMemAllocPitch_v2)->dptr,
                     *PARAMETERS(cuMemAllocPitch_v2)->pPitch *
                         PARAMETERS(cuMemAllocPitch_v2)->Height,
                     device);
        break;
    case ID(cuMemAllocManaged):
        RECORD(BLOCK_MANAGED, cuMemAllocManaged, dptr, bytesize, -1);
        break;
    case ID(cuMemAllocHost_v2):
        RECORD(BLOCK_PINNED, cuMemAllocHost_v2, pp, bytesize, -1);
        break;
    case ID(cuMemHostAlloc):
        RECORD(BLOCK_PINNED, cuMemHostAlloc, pp, bytesize, -1);
        break;
    case ID(cuMemHostRegister_v2):
        record_block(BLOCK_PINNED, (uint64_t)PARAMETERS(cuMemHostRegister_v2)->p,
                     PARAMETERS(cuMemHostRegister_v2)->bytesize, -1);
        break;
    case ID(cuMemAllocAsync):
    case ID(cuMemAllocAsync_ptsz):
        RECORD(BLOCK_POOLED, cuMemAllocAsync, dptr, bytesize, -1);
        break;
    case ID(cuMemAllocFromPoolAsync):
    case ID(cuMemAllocFromPoolAsync_ptsz):
        RECORD(BLOCK_POOLED, cuMemAllocFromPoolAsync, dptr, bytesize, -1);
        break;
    case ID(cuMemAddressReserve):
        RECORD(BLOCK_RESERVED, cuMemAddressReserve, ptr, size, -1);
        break;
    case ID(cuMemMap):
        record_block(BLOCK_MAPPED, PARAMETERS(cuMemMap)->ptr, PARAMETERS(cuMemMap)->size, -1);
        break;
    case ID(cuIpcOpenMemHandle_v2): // the call does not tell the size
        record_block(BLOCK_IMPORTED, *PARAMETERS(cuIpcOpenMemHandle_v2)->pdptr, 0, -1);
        break;
    default:
        break;
    }
}

// Returns the ticket for end_free(), or 0.
static uint64_t before_free(CUpti_CallbackId id, const CUpti_CallbackData *call) {
    switch (id) {
    case ID(cuMemFree_v2):
        return begin_free(BLOCK_DEVICE, PARAMETERS(cuMemFree_v2)->dptr, 0);
    case ID(cuMemFreeHost):
        return begin_free(BLOCK_PINNED, (uint64_t)PARAMETERS(cuMemFreeHost)->p, 0);
    case ID(cuMemHostUnregister):
        return begin_free(BLOCK_PINNED, (uint64_t)PARAMETERS(cuMemHostUnregister)->p, 0);
    case ID(cuMemFreeAsync):
    case ID(cuMemFreeAsync_ptsz):
        return begin_free(BLOCK_POOLED, PARAMETERS(cuMemFreeAsync)->dptr, 0);
    case ID(cuMemAddressFree):
        return begin_free(BLOCK_RESERVED, PARAMETERS(cuMemAddressFree)->ptr, 0);
    case ID(cuMemUnmap):
        return begin_free(BLOCK_MAPPED, PARAMETERS(cuMemUnmap)->ptr, PARAMETERS(cuMemUnmap)->size);
    case ID(cuIpcCloseMemHandle):
        return begin_free(BLOCK_IMPORTED, PARAMETERS(cuIpcCloseMemHandle)->dptr, 0);
    default:
        return 0;
    }
}

#define GEOMETRY(from)                                                                             \
    {(from)->gridDimX, (from)->gridDimY, (from)->gridDimZ},                                        \
        {(from)->blockDimX, (from)->blockDimY, (from)->blockDimZ}, (uint64_t)(from)->hStream

static void before_launch(CUpti_CallbackId id, const CUpti_CallbackData *call, int device) {
    const cuLaunchKernel_params *plain = call->functionParams;
    const cuLaunchKernelEx_params *extended = call->functionParams;
    const cuLaunchCooperativeKernel_params *cooperative = call->functionParams;
    struct launch_event event;
    if (id == ID(cuLaunchKernel) || id == ID(cuLaunchKernel_ptsz))
        event = (struct launch_event){plain->f, call->symbolName,    GEOMETRY(plain),
                                      device,   plain->kernelParams, plain->extra};
    else if ((id == ID(cuLaunchKernelEx) || id == ID(cuLaunchKernelEx_ptsz)) && extended->config)
        event =
            (struct launch_event){extended->f, call->symbolName,       GEOMETRY(extended->config),
                                  device,      extended->kernelParams, extended->extra};
    else if (id == ID(cuLaunchCooperativeKernel) || id == ID(cuLaunchCooperativeKernel_ptsz))
        event = (struct launch_event){cooperative->f, call->symbolName, GEOMETRY(cooperative),
                                      device, cooperative->kernelParams};
    else if (id == ID(cuGraphLaunch) || id == ID(cuGraphLaunch_ptsz))
        event = (struct launch_event){.stream = (uint64_t)PARAMETERS(cuGraphLaunch)->hStream,
                                      .device = device};
    else
        return;
    record_launch(&event);
}

void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *call, int device) {
    if (call->callbackSite == CUPTI_API_ENTER) {
        *call->correlationData = before_free(id, call);
        before_launch(id, call, device);
        return;
    }
    bool has_succeeded = *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS;
    bool is_in_stream = id == ID(cuMemFreeAsync) || id == ID(cuMemFreeAsync_ptsz);
    uint64_t stream = is_in_stream ? (uint64_t)PARAMETERS(cuMemFreeAsync)->hStream : 0;
    end_free(*call->correlationData, has_succeeded, is_in_stream ? &stream : NULL);
    if (has_succeeded)
        on_allocation(id, call, device);
    if (id == ID(cuModuleUnload) || id == ID(cuLibraryUnload) || id == ID(cuCtxDestroy_v2) ||
        id == ID(cuDevicePrimaryCtxReset_v2))
        forget_layouts();
}
