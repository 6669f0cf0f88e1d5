// What each call to the driver means for the journal.
#pragma once

#include <cupti.h>

// Ends with CUPTI_DRIVER_TRACE_CBID_INVALID.
extern const CUpti_CallbackId watched_calls[];

// `device` is that of the current context, or -1.
void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *call, int device);
