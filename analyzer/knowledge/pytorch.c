// PyTorch's kernels that check the data they are given. The layouts are those of 2.1 to 2.10.
#include "knowledge/kernels.h"

// clang-format off
#define NLL(stem) stem, NULL, "F.cross_entropy, F.nll_loss", CLASS_ASSERT_CLASS_INDEX, "n_classes", "n_classes"
#define NLL_BACKWARD(stem) stem, NULL, "the backward pass of F.cross_entropy, F.nll_loss", \
    CLASS_ASSERT_CLASS_INDEX, "n_classes", "n_classes"
#define INDEXING(stem, marker, python, condition) \
    stem, marker, python, CLASS_ASSERT_INDEX, condition, "the indexed dimension's size"
#define INDEX_SELECT(stem) INDEXING(stem, NULL, "nn.Embedding, torch.index_select", "srcSelectDimSize")
#define INDEX_ADD(stem) INDEXING(stem, NULL, "Tensor.index_add_, Tensor.index_reduce_", "dstAddDimSize")
#define ADVANCED_INDEXING(marker, python) \
    {INDEXING("index_elementwise_kernel", marker, python, "sizes[i]"), "count closure:1240|1232", \
     {{"closure", EXTENT_ITERATOR, .name = "index", .offset = 632, .count = 25, .dtype = DTYPE_INT64}}}
#define SCATTER_GATHER(marker, python) \
    {INDEXING("_scatter_gather_elementwise_kernel", marker, python, "index_size"), "count closure:656|664|672", \
     {{"closure", EXTENT_ITERATOR, .name = "index", .offset = 608}}}
#define EMBEDDING_BAG(stem, rest) \
    {stem, NULL, "nn.EmbeddingBag", CLASS_ASSERT_INDEX, "numRows", "num_embeddings", \
     "*input *offsets *weight *output *offset2bag numIndices numBags featureSize weight_stride0 " \
     "weight_stride1 " rest " padding_idx numRows", {{"input", EXTENT_COUNT, "numIndices"}}}
#define BINARY_CROSS_ENTROPY(stem, rest) \
    {stem, "binary_cross_entropy_out_cuda", "F.binary_cross_entropy, nn.BCELoss", CLASS_ASSERT_VALUE_RANGE, \
     "_val >= ", NULL, "count function: data:24" rest, \
     {{"data", EXTENT_COUNT, "count", .name = "input", .offset = 8}, \
      {"data", EXTENT_COUNT, "count", .name = "target", .offset = 16}}}
#define MULTINOMIAL(stem) stem, NULL, "torch.multinomial", CLASS_ASSERT_PROBABILITY, "val", NULL
#define INFO ":216|416" // with 32-bit or 64-bit sizes

const struct known_kernel pytorch_kernels[] = {
    {NLL("nll_loss_forward_reduce_cuda_kernel_1d"),
     "*output *total_weight *input *target *weight size_average n_classes ignore_index",
     {{"target", EXTENT_ONE}}},
    {NLL("nll_loss_forward_reduce_cuda_kernel_2d"),
     "*output *total_weight *input *target *weight size_average nframe ndim n_classes ignore_index",
     {{"target", EXTENT_COUNT, "nframe"}}},
    {NLL("nll_loss_forward_no_reduce_cuda_kernel"),
     "batch_size input:40 *target *output *weight n_classes ignore_index",
     {{"target", EXTENT_COUNT, "batch_size"}}},
    {NLL_BACKWARD("nll_loss_backward_reduce_cuda_kernel_1d"),
     "*grad_input *grad_output *weight *target *total_weight size_average n_classes ignore_index",
     {{"target", EXTENT_ONE}}},
    {NLL_BACKWARD("nll_loss_backward_reduce_cuda_kernel_2d"),
     "*grad_input *grad_output *target *weight *total_weight size_average nframe ndim n_classes ignore_index",
     {{"target", EXTENT_COUNT, "nframe"}}},
    {NLL_BACKWARD("nll_loss_backward_no_reduce_cuda_kernel"),
     "batch_size *target grad_output:24 grad_input:40 *weight n_classes ignore_index",
     {{"target", EXTENT_COUNT, "batch_size"}}},
    {NLL("nll_loss2d_forward_kernel"),
     "*output *total_weight *input *target *weight n_classes map_nelem blocks_per_sample ignore_index",
     {{"target", EXTENT_PER_SAMPLE, "map_nelem", "blocks_per_sample"}}},
    {NLL_BACKWARD("nll_loss2d_backward_kernel"),
     "*grad_input *grad_output *target *weight *total_weight size_average n_classes map_nelem "
     "blocks_per_sample ignore_index",
     {{"target", EXTENT_PER_SAMPLE, "map_nelem", "blocks_per_sample"}}},
    {NLL("nll_loss2d_forward_no_reduce_kernel"),
     "n_threads input:72 target:56 output:56 *weight ignore_index", {{"target", EXTENT_ACCESSOR}}},
    {NLL_BACKWARD("nll_loss2d_backward_no_reduce_kernel"),
     "n_threads target:56 grad_output:56 grad_input:72 *weight ignore_index", {{"target", EXTENT_ACCESSOR}}},

    {INDEX_SELECT("indexSelectSmallIndex"),
     "dst" INFO " src" INFO " indices" INFO " dstSelectDim srcSelectDim innerSize srcSelectDimSize",
     {{"indices", EXTENT_TENSOR_INFO}}},
    {INDEX_SELECT("indexSelectLargeIndex"),
     "dst" INFO " src" INFO " indices" INFO " dstSelectDim srcSelectDim totalSize innerSize srcSelectDimSize",
     {{"indices", EXTENT_TENSOR_INFO}}},
    {INDEXING("vectorized_gather_kernel", NULL, "nn.Embedding, torch.index_select, torch.gather, tensor[index]",
              "ind_dim_size"),
     "*out *input *indices num_ind slice_size ind_dim_size inp_stride out_stride allow_neg_indices",
     {{"indices", EXTENT_COUNT, "num_ind"}}},
    {INDEX_ADD("indexFuncSmallIndex"),
     "dst" INFO " src" INFO " indices" INFO " dstAddDim srcAddDim innerSize dstAddDimSize dstNumel *op alpha:",
     {{"indices", EXTENT_TENSOR_INFO}}},
    {INDEX_ADD("indexFuncLargeIndex"),
     "dst" INFO " src" INFO " indices" INFO " dstAddDim srcAddDim totalSize innerSize dstAddDimSize dstNumel "
     "*op alpha:",
     {{"indices", EXTENT_TENSOR_INFO}}},
    ADVANCED_INDEXING("index_kernel_impl", "tensor[index]"),
    ADVANCED_INDEXING("index_put_kernel_impl", "tensor[index] = value, Tensor.index_put_"),
    SCATTER_GATHER("_cuda_scatter_gather_internal_kernel<false", "torch.gather, torch.take_along_dim"),
    SCATTER_GATHER("_cuda_scatter_gather_internal_kernel<true", "Tensor.scatter_, scatter_add_, scatter_reduce_"),
    SCATTER_GATHER("_cuda_scatter_fill_internal_kernel", "F.one_hot, Tensor.scatter_ with a number"),
    EMBEDDING_BAG("EmbeddingBag_updateOutputKernel_sum_mean",
                  "mode *bag_size *per_sample_weights per_sample_weights_stride"),
    EMBEDDING_BAG("EmbeddingBag_updateOutputKernel_max", "*bag_size *max_indices"),

    BINARY_CROSS_ENTROPY("vectorized_elementwise_kernel", ""),
    BINARY_CROSS_ENTROPY("unrolled_elementwise_kernel", " input_offsets:1 output_offsets:1 loader:1 storer:1"),
    {MULTINOMIAL("sampleMultinomialOnce"),
     "*dest distributions categories *sampled *probabilities stride_dist stride_categories",
     {{"probabilities", EXTENT_STRIDED, "distributions", "categories"}}},
    {MULTINOMIAL("renormRowsL1"), "*probabilities rows cols",
     {{"probabilities", EXTENT_MATRIX, "rows", "cols"}}},
    {"_assert_async_cuda_kernel", NULL, "torch._assert_async; PyTorch also calls it, as in torch.multinomial",
     CLASS_ASSERT_OTHER, NULL, NULL, "*condition message:256", {{"condition", EXTENT_ONE}}},
    {"_assert_async_cuda_kernel", NULL, "torch._assert_async",
     CLASS_ASSERT_OTHER, NULL, NULL, "*condition", {{"condition", EXTENT_ONE}}},
    {0},
};
// clang-format on
