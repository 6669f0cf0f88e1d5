#include "knowledge/members.h"

#include <fnmatch.h>

#include "base/text.h"

enum {
    POINTER_SIZE = 8,
    MOST_LISTS = 5,
    // Before CUDA 12.1, all of a kernel's arguments had to fit in this.
    SMALL_PARAMETERS = 4096
};

static bool is_like(const char *text, const char *pattern) {
    return fnmatch(pattern, text, 0) == 0;
}

bool is_tensor_struct_type(const char *type) {
    static const char *const starts[] = {"at::cuda::detail::TensorInfo<",
                                         "at::GenericPackedTensorAccessor<",
                                         "torch::headeronly::detail::GenericPackedTensorAccessor<"};
    for (size_t i = 0; type && i < COUNT_OF(starts); i++)
        if (starts_with(type, starts[i]))
            return true;
    return false;
}

// The backward pass's struct starts with the forward pass's. What follows these members differs
// between releases.
static struct known_member flash_attention_member(uint32_t offset) {
    static const struct {
        uint32_t offset;
        struct known_member member;
    } members[] = {{0, {"q"}},
                   {8, {"k"}},
                   {16, {"v"}},
                   {112, {"out"}},
                   {160, {"softmax_lse", DTYPE_FLOAT32}},
                   {224, {"cu_seqlens_q", DTYPE_INT32}},
                   {232, {"cu_seqlens_k", DTYPE_INT32}}};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (members[i].offset == offset)
            return members[i].member;
    return (struct known_member){0};
}

// Such a struct starts with addresses[lists][tensors]; MultiTensorApply.cuh has the capacities. A
// long list is split over several launches, so a tensor's number counts within this one.
static struct known_member tensor_list_member(struct arena *arena, const char *kernel,
                                              const struct argument *argument, uint32_t offset) {
    static const uint32_t capacities[2][MOST_LISTS] = {{110, 64, 48, 36, 30},
                                                       {770, 448, 336, 252, 210}};
    static const char *const adams[MOST_LISTS] = {"params", "grads", "exp_avgs", "exp_avg_sqs",
                                                  "max_exp_avg_sqs"};
    uint32_t lists = strrchr(argument->type, '<')[1] - '0';
    if (lists < 1 || lists > MOST_LISTS)
        return (struct known_member){0};
    uint32_t capacity = capacities[argument->size > SMALL_PARAMETERS][lists - 1],
             list = offset / POINTER_SIZE / capacity, tensor = offset / POINTER_SIZE % capacity;
    if (list >= lists)
        return (struct known_member){0};
    return (struct known_member){strstr(kernel, "FusedAdamMathFunctor<")
                                     ? arena_format(arena, "%s[%u]", adams[list], tensor)
                                     : arena_format(arena, "tensor_lists[%u][%u]", list, tensor)};
}

struct known_member known_member_at(struct arena *arena, const char *kernel,
                                    const struct argument *argument, uint32_t offset) {
    const char *type = argument->type;
    if (!type || offset % POINTER_SIZE)
        return (struct known_member){0};
    if (is_like(type, "pytorch_flash::Flash_?wd_params"))
        return flash_attention_member(offset);
    if (is_like(type, "at::native::*TensorListMetadata<?>"))
        return tensor_list_member(arena, kernel, argument, offset);
    // These kernels have one output, whose pointer comes first.
    bool is_elementwise = starts_with(kernel, "void at::native::vectorized_elementwise_kernel<") ||
                          starts_with(kernel, "void at::native::unrolled_elementwise_kernel<");
    if (is_elementwise && is_like(type, "*::[aA]rray<char\\*, *>"))
        return (struct known_member){offset ? arena_format(arena, "input%u", offset / POINTER_SIZE)
                                            : "output"};
    return (struct known_member){0};
}
