// The error codes of CUDA and its libraries, and the kernel log's Xids.
#pragma once

#include "knowledge/verdict.h"

struct status_code {
    int number;
    const char *name;    // without the family's prefix; or NULL
    const char *message; // as the library prints it; or NULL
    struct verdict verdict;
    int old_number;          // if it was another, before CUDA 10.1 or cuDNN 9
    const char *driver_name; // without CUDA_ERROR_, if the driver API has this code
};

struct status_family {
    const char *title, *prefix;
    const char *renumbered;          // the release that changed the numbers, or NULL
    const struct status_code *codes; // ends with a row that has no meaning
};

extern const struct status_family cuda_errors, cublas_statuses, cudnn_statuses, nccl_results,
    cusolver_statuses, cusparse_statuses, curand_statuses, cufft_results, xids;
// Ends with NULL.
extern const struct status_family *const status_families[];

#define DRIVER_PREFIX "CUDA_ERROR_"
#define FOR_EACH_CODE(code, family)                                                                \
    for (const struct status_code *code = (family)->codes; code->verdict.meaning; code++) // NOLINT

struct known_status {
    const struct status_family *family;
    const struct status_code *code; // NULL if nothing was found
};

// By its whole name, in any case.
struct known_status status_named(const char *name, size_t length);
// The code that has this number now, or that had it. NULL if there is none.
const struct status_code *status_numbered(const struct status_family *family, uint64_t number,
                                          bool is_old);
// "cudaErrorAssert", "CUDA_ERROR_KEY_ROTATION" or "Xid 79"
const char *status_name(struct arena *arena, struct known_status status);
// Whether nothing but CUDA prints these words.
bool message_is_distinctive(const char *message);
