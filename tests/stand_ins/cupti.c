// A stand-in for libcupti. A context is a pointer to its device's number.
#include <stdbool.h>
#include <stdlib.h>

#include "stand_in.h"

static CUpti_CallbackFunc subscribed;
static void *subscribers_data;
static bool enabled[CUPTI_DRIVER_TRACE_CBID_SIZE], has_state_domain;

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata) {
    if (subscribed || getenv("STAND_IN_PROFILER"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    *subscriber = (CUpti_SubscriberHandle)&subscribed;
    subscribed = callback;
    subscribers_data = userdata;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid) {
    if (subscriber != (void *)&subscribed || domain != CUPTI_CB_DOMAIN_DRIVER_API ||
        cbid >= CUPTI_DRIVER_TRACE_CBID_SIZE)
        return CUPTI_ERROR_INVALID_PARAMETER;
    enabled[cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle subscriber,
                              CUpti_CallbackDomain domain) {
    has_state_domain = enable && subscriber && domain == CUPTI_CB_DOMAIN_STATE;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *deviceId) {
    *deviceId = *(const int *)context;
    return CUPTI_SUCCESS;
}

void stand_in_deliver(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    if (domain == CUPTI_CB_DOMAIN_STATE ? has_state_domain : enabled[id])
        subscribed(subscribers_data, domain, id, data);
}
