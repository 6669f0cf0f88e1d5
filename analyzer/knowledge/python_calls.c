// Every kernel that has an assert in PyTorch 2.5 to 2.16 is here, and a few that often fault.
#include "knowledge/python_calls.h"

#include <fnmatch.h>

#include "base/text.h"

// clang-format off
#define LOSS "F.cross_entropy, F.nll_loss"
#define BACKWARD "the backward pass of "
#define SELECT "nn.Embedding, torch.index_select"
#define SCATTER "Tensor.scatter_, scatter_add_, scatter_reduce_, index_add_"
#define ELEMENTWISE "*elementwise_kernel"

// The first row that fits counts.
static const struct {
    const char *stem;   // a pattern
    const char *marker; // a part of the demangled name, or NULL
    const char *python;
} calls[] = {
    {"nll_loss*_forward_*", NULL, LOSS},
    {"nll_loss*_backward_*", NULL, BACKWARD LOSS},
    {"MultiMarginLoss_forward_kernel", NULL, "F.multi_margin_loss"},
    {ELEMENTWISE, "binary_cross_entropy_out_cuda", "F.binary_cross_entropy, nn.BCELoss"},

    {"indexSelect*Index", NULL, SELECT},
    {"vectorized_gather_kernel", NULL, SELECT ", torch.gather, tensor[index]"},
    {ELEMENTWISE, "_cuda_scatter_gather_internal_kernel<false", SELECT ", torch.gather, torch.take_along_dim"},
    {ELEMENTWISE, "_cuda_scatter_gather_internal_kernel<true", SCATTER},
    {"vectorized_scatter_*kernel", NULL, SCATTER ", index_reduce_, index_copy_"},
    {"tma_scatter_*kernel", NULL, SCATTER ", index_reduce_"},
    {ELEMENTWISE, "_cuda_scatter_fill_internal_kernel", "F.one_hot, Tensor.scatter_ with a number"},
    {"indexFunc*Index", NULL, "Tensor.index_add_, Tensor.index_reduce_"},
    {ELEMENTWISE, "index_kernel_impl", "tensor[index]"},
    {ELEMENTWISE, "index_put_kernel", "tensor[index] = value, Tensor.index_put_"},
    {ELEMENTWISE, "index_fill_kernel_impl", "Tensor.index_fill_"},
    {ELEMENTWISE, "index_copy_kernel_impl", "Tensor.index_copy_"},
    {ELEMENTWISE, "::take_kernel(", "torch.take"},
    {ELEMENTWISE, "::put_kernel(", "Tensor.put_"},
    {"masked_scatter_size_check", NULL, "Tensor.masked_scatter_"},
    {ELEMENTWISE, "index_select_sparse_cuda", "torch.index_select of a sparse tensor"},
    {ELEMENTWISE, "_validate_compressed_sparse_indices_kernel", "torch.sparse_csr_tensor and its like, with check_invariants"},

    {"embedding_renorm_wrap_indices_kernel", NULL, "nn.Embedding or nn.EmbeddingBag with max_norm"},
    {"renorm_kernel", NULL, "nn.Embedding or nn.EmbeddingBag with max_norm"},
    {"EmbeddingBag_updateOutputKernel_*", NULL, "nn.EmbeddingBag"},
    {"_embedding_bag_per_sample_weights_backward_kernel", NULL, BACKWARD "nn.EmbeddingBag with per_sample_weights"},
    {"embedding_backward*", NULL, BACKWARD "nn.Embedding"},

    {"max_unpooling2d_forward_kernel", NULL, "F.max_unpool1d, F.max_unpool2d"},
    {"max_unpooling3d_forward_kernel", NULL, "F.max_unpool3d"},
    {"fractional_max_pool2d_backward_*", NULL, BACKWARD "F.fractional_max_pool2d"},
    {"fractional_max_pool3d_backward_*", NULL, BACKWARD "F.fractional_max_pool3d"},
    {"conv_depthwise3d_cuda_backward_*", NULL, BACKWARD "a depthwise nn.Conv3d"},
    {"vectorized_layer_norm_kernel", NULL, "F.layer_norm, F.rms_norm"},
    {"segment_reduce_forward_kernel", NULL, "torch.segment_reduce"},
    {"post_sum_div_kernel", NULL, "torch.segment_reduce"},

    {"sampleMultinomial*", NULL, "torch.multinomial"},
    {"renormRowsL1", NULL, "torch.multinomial"},
    {"kernelPointwiseApply2", "bernoulli_tensor_cuda_kernel", "torch.bernoulli, Tensor.bernoulli_"},
    {"kernelPointwiseApply2", "poisson_cuda_kernel", "torch.poisson"},
    {"_assert_async_cuda_kernel", NULL, "torch._assert_async; PyTorch also calls it, as in torch.multinomial and Tensor.index_put_"},

    {"gatherTopK", NULL, "torch.topk"},
    {"gatherKthValue", NULL, "torch.kthvalue"},
    {"gatherMedian", NULL, "torch.median, torch.nanmedian"},
    {"warpMergeSortKVInPlace", NULL, "torch.sort, torch.argsort, torch.topk"},
    {"prepare_grouped_gemm_data", NULL, "torch._grouped_mm, torch._scaled_grouped_mm"},
    {"set_grouped_gemm_args_kernel", NULL, "torch._scaled_grouped_mm"},
    {"checkForNaN", NULL, "a collective of torch.distributed, with TORCH_NCCL_NAN_CHECK=1"},
    {"all_to_all_lsa_kernel", NULL, "an all-to-all of torch.distributed's symmetric memory"},

    {"flash_fwd_*", NULL, "F.scaled_dot_product_attention, varlen_attn"},
    {"flash_bwd_*", NULL, BACKWARD "F.scaled_dot_product_attention, varlen_attn"},
    {"multi_tensor_apply_kernel", "FusedAdam", "torch.optim.Adam or AdamW with fused=True"},
    {"multi_tensor_apply_kernel", NULL, "torch._foreach_*, as in an optimizer's step"},
    {"reduce_kernel", NULL, "a reduction, such as sum, mean or max"},
    {ELEMENTWISE, NULL, "an elementwise operation or a copy, such as x + y or x.to(dtype)"},
};
// clang-format on

// Of the kernel itself, and not of a template argument.
static bool is_in_pytorchs_namespace(const char *demangled) {
    static const char *const namespaces[] = {
        "at::", "c10d::", "pytorch_flash::", "mslk::", "fbgemm_gpu::"};
    demangled += starts_with(demangled, "void ") ? strlen("void ") : 0;
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if (starts_with(demangled, namespaces[i]))
            return true;
    return false;
}

const char *python_calls_of(const char *stem, const char *demangled) {
    // These are in no namespace of PyTorch's.
    if (fnmatch("void compute_cuda_kernel<*>(*, long*, *, long, long)", demangled, 0) == 0)
        return "torch.repeat_interleave";
    if (starts_with(demangled,
                    "void (anonymous namespace)::prepare_gemm_data<cutlass::float_e4m3_t,"))
        return "torch._scaled_grouped_mm";
    if (fnmatch("triton_???_fused*", stem, 0) == 0)
        return "code from torch.compile";
    for (size_t i = 0; i < COUNT_OF(calls) && is_in_pytorchs_namespace(demangled); i++)
        if (fnmatch(calls[i].stem, stem, 0) == 0 &&
            (!calls[i].marker || strstr(demangled, calls[i].marker)))
            return calls[i].python;
    return NULL;
}
