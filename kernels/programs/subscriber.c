// A probe for kernels/capture: does a dump get written while CUPTI has a subscriber, and does
// PyTorch's allocator call a preloaded hook? It prints what it sees.
#include <cupti.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static void CUPTIAPI on_call(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void *data) {
    (void)context, (void)domain;
    const CUpti_CallbackData *call = data;
    if (call->callbackSite == CUPTI_API_EXIT &&
        (strstr(call->functionName, "cuMem") || strstr(call->functionName, "Launch")))
        printf("subscriber: %s (%u)\n", call->functionName, id);
    fflush(stdout);
}

int InitializeInjection(void) {
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = cuptiSubscribe(&subscriber, on_call, NULL);
    if (result == CUPTI_SUCCESS)
        result = cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    printf("subscriber: result %d\n", result);
    return 1;
}

void on_block(void *pointer,
              int64_t size) __asm__("_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE");
void on_block(void *pointer, int64_t size) {
    printf("subscriber: block %p %lld\n", pointer, (long long)size);
}
