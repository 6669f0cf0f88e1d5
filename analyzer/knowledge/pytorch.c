// The arguments of PyTorch's kernels that check the data they are given, in 2.1 to 2.16.
#include "knowledge/kernels.h"

// clang-format off
#define NLL(stem) stem, NULL, CLASS_ASSERT_CLASS_INDEX, "n_classes", "n_classes"
#define INDEXING(stem, marker, condition) stem, marker, CLASS_ASSERT_INDEX, condition, "the indexed dimension's size"
#define INDEX_SELECT(stem) INDEXING(stem, NULL, "srcSelectDimSize")
#define INDEX_ADD(stem) INDEXING(stem, NULL, "dstAddDimSize")
// A pointer in a lambda that starts with the offsets of a TensorIterator.
#define ITERATED(tensor, at, which, of) \
    "closure", EXTENT_ITERATOR, .name = (tensor), .offset = (at), .operand = (which), .operands = (of)
#define ADVANCED_INDEXING(marker) \
    {INDEXING("index_elementwise_kernel", marker, "sizes[i]"), "count closure:1240|1232", \
     {{ITERATED("index", 632, 2, 3), .count = 25, .dtype = DTYPE_INT64}}}
#define VECTORIZED_SCATTER(stem) \
    {INDEXING(stem, NULL, "self_dim_size"), "*self *src *index num_ind _ self_dim_size _ _ _ _", \
     {{"index", EXTENT_COUNT, "num_ind"}}}
#define EMBEDDING_BAG(stem, rest) \
    {stem, NULL, CLASS_ASSERT_INDEX, "numRows", "num_embeddings", \
     "*input *offsets *weight *output *offset2bag numIndices numBags featureSize weight_stride0 " \
     "weight_stride1 " rest " padding_idx numRows", {{"input", EXTENT_COUNT, "numIndices"}}}
#define BINARY_CROSS_ENTROPY(stem) stem, "binary_cross_entropy_out_cuda", CLASS_ASSERT_VALUE_RANGE, "_val >= ", NULL
#define DENSE_BINARY_CROSS_ENTROPY(stem, rest) \
    {BINARY_CROSS_ENTROPY(stem), "count function: data:24" rest, \
     {{"data", EXTENT_COUNT, "count", .name = "input", .offset = 8}, \
      {"data", EXTENT_COUNT, "count", .name = "target", .offset = 16}}}
#define MULTINOMIAL(stem) stem, NULL, CLASS_ASSERT_PROBABILITY, "val", NULL
#define INFO ":216|416" // with 32-bit or 64-bit sizes
#define DISTRIBUTION(marker, condition, tensor) \
    {"kernelPointwiseApply2", marker, CLASS_ASSERT_VALUE_RANGE, condition, NULL, \
     "output" INFO " " tensor INFO " count function:", {{tensor, EXTENT_TENSOR_INFO}}}
#define FRACTIONAL_POOL(stem, size) \
    {stem, NULL, CLASS_ASSERT_INDEX, "in", NULL, "grad_input:" size " grad_output:" size " indices:" size, \
     {{"indices", EXTENT_ACCESSOR}}}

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
    {NLL("nll_loss_backward_reduce_cuda_kernel_1d"),
     "*grad_input *grad_output *weight *target *total_weight size_average n_classes ignore_index",
     {{"target", EXTENT_ONE}}},
    {NLL("nll_loss_backward_reduce_cuda_kernel_2d"),
     "*grad_input *grad_output *target *weight *total_weight size_average nframe ndim n_classes ignore_index",
     {{"target", EXTENT_COUNT, "nframe"}}},
    {NLL("nll_loss_backward_no_reduce_cuda_kernel"),
     "batch_size *target grad_output:24 grad_input:40 *weight n_classes ignore_index",
     {{"target", EXTENT_COUNT, "batch_size"}}},
    {NLL("nll_loss2d_forward_kernel"),
     "*output *total_weight *input *target *weight n_classes map_nelem blocks_per_sample ignore_index",
     {{"target", EXTENT_PER_SAMPLE, "map_nelem", "blocks_per_sample"}}},
    {NLL("nll_loss2d_backward_kernel"),
     "*grad_input *grad_output *target *weight *total_weight size_average n_classes map_nelem "
     "blocks_per_sample ignore_index",
     {{"target", EXTENT_PER_SAMPLE, "map_nelem", "blocks_per_sample"}}},
    {NLL("nll_loss2d_forward_no_reduce_kernel"),
     "n_threads input:72 target:56 output:56 *weight ignore_index", {{"target", EXTENT_ACCESSOR}}},
    {NLL("nll_loss2d_backward_no_reduce_kernel"),
     "n_threads target:56 grad_output:56 grad_input:72 *weight ignore_index", {{"target", EXTENT_ACCESSOR}}},

    {INDEX_SELECT("indexSelectSmallIndex"),
     "dst" INFO " src" INFO " indices" INFO " dstSelectDim srcSelectDim innerSize srcSelectDimSize",
     {{"indices", EXTENT_TENSOR_INFO}}},
    {INDEX_SELECT("indexSelectLargeIndex"),
     "dst" INFO " src" INFO " indices" INFO " dstSelectDim srcSelectDim totalSize innerSize srcSelectDimSize",
     {{"indices", EXTENT_TENSOR_INFO}}},
    {INDEXING("vectorized_gather_kernel", NULL, "ind_dim_size"),
     "*out *input *indices num_ind slice_size ind_dim_size inp_stride out_stride allow_neg_indices",
     {{"indices", EXTENT_COUNT, "num_ind"}}},
    {INDEX_ADD("indexFuncSmallIndex"),
     "dst" INFO " src" INFO " indices" INFO " dstAddDim srcAddDim innerSize dstAddDimSize dstNumel *op alpha:",
     {{"indices", EXTENT_TENSOR_INFO}}},
    {INDEX_ADD("indexFuncLargeIndex"),
     "dst" INFO " src" INFO " indices" INFO " dstAddDim srcAddDim totalSize innerSize dstAddDimSize dstNumel "
     "*op alpha:",
     {{"indices", EXTENT_TENSOR_INFO}}},
    ADVANCED_INDEXING("index_kernel_impl"),
    ADVANCED_INDEXING("index_put_kernel_impl"),
    {INDEXING("index_elementwise_kernel", "index_fill_kernel_impl", "self_dim_size"), "count closure:544|560",
     {{ITERATED("index", 512, 1, 2), .dtype = DTYPE_INT64}}},
    {INDEXING("index_elementwise_kernel", "index_copy_kernel_impl", "self_dim_size"), "count closure:648",
     {{ITERATED("index", 616, 1, 3), .dtype = DTYPE_INT64}}},
    {"index_elementwise_kernel", "cuda_take_put_kernel", CLASS_ASSERT_INDEX, "numel", "the number of elements",
     "count closure:944|952|960", {{ITERATED("index", 512, 1, 2), .dtype = DTYPE_INT64}}},
    {INDEXING("_scatter_gather_elementwise_kernel", "_cuda_scatter_gather_internal_kernel", "index_size"),
     "count closure:656|664|672", {{ITERATED("index", 608, 2, 3)}}},
    {INDEXING("_scatter_gather_elementwise_kernel", "_cuda_scatter_fill_internal_kernel", "index_size"),
     "count closure:560|576", {{ITERATED("index", 504, 1, 2)}}},
    VECTORIZED_SCATTER("vectorized_scatter_kernel"),
    VECTORIZED_SCATTER("vectorized_scatter_add_kernel"),
    VECTORIZED_SCATTER("tma_scatter_kernel"),
    VECTORIZED_SCATTER("tma_scatter_add_kernel"),
    {"embedding_renorm_wrap_indices_kernel", NULL, CLASS_ASSERT_INDEX, "num_weights", "num_embeddings",
     "*indices *wrapped count num_weights", {{"indices", EXTENT_COUNT, "count"}}},
    {"_embedding_bag_per_sample_weights_backward_kernel", NULL, CLASS_ASSERT_INDEX, "in EmbeddingBag", NULL,
     "*grad _ _ *weight _ _ *indices *offset2bag count _ _ _ *output padding_idx",
     {{"indices", EXTENT_COUNT, "count"}, {"offset2bag", EXTENT_COUNT, "count"}}},
    EMBEDDING_BAG("EmbeddingBag_updateOutputKernel_sum_mean",
                  "mode *bag_size *per_sample_weights per_sample_weights_stride"),
    EMBEDDING_BAG("EmbeddingBag_updateOutputKernel_max", "*bag_size *max_indices"),

    DENSE_BINARY_CROSS_ENTROPY("vectorized_elementwise_kernel", ""),
    DENSE_BINARY_CROSS_ENTROPY("unrolled_elementwise_kernel", " input_offsets:1 output_offsets:1 loader:1 storer:1"),
    {BINARY_CROSS_ENTROPY("elementwise_kernel"), "count closure:648",
     {{ITERATED("input", 616, 1, 3)}, {ITERATED("target", 624, 2, 3)}}},
    {MULTINOMIAL("sampleMultinomialOnce"),
     "*dest distributions categories *sampled *probabilities stride_dist stride_categories",
     {{"probabilities", EXTENT_STRIDED, "distributions", "categories"}}},
    {MULTINOMIAL("renormRowsL1"), "*probabilities rows cols",
     {{"probabilities", EXTENT_MATRIX, "rows", "cols"}}},
    DISTRIBUTION("bernoulli_tensor_cuda_kernel", "0 <= p", "p"),
    DISTRIBUTION("poisson_cuda_kernel", "lambda", "rate"),
    {"checkForNaN", NULL, CLASS_ASSERT_VALUE_RANGE, "(", NULL, "*tensor size", {{"tensor", EXTENT_COUNT, "size"}}},

    {"MultiMarginLoss_forward_kernel", NULL, CLASS_ASSERT_INDEX, "target_k", "the number of classes",
     "*output *input *target *weight nframe dim size_average margin:", {{"target", EXTENT_COUNT, "nframe"}}},
    {"max_unpooling2d_forward_kernel", NULL, CLASS_ASSERT_INDEX, "outputImageSize", "an output plane's size",
     "count *input *indices _ _ _ _ _ *output", {{"indices", EXTENT_COUNT, "count"}}},
    {"max_unpooling3d_forward_kernel", NULL, CLASS_ASSERT_INDEX, "outputImageSize", "an output volume's size",
     "input:72 indices:72 *output _ _ _ _", {{"indices", EXTENT_ACCESSOR}}},
    FRACTIONAL_POOL("fractional_max_pool2d_backward_out_cuda_frame", "72"),
    FRACTIONAL_POOL("fractional_max_pool3d_backward_out_frame", "88"),
    {"compute_cuda_kernel", NULL, CLASS_ASSERT_OTHER, "repeat >= 0", NULL,
     "*repeats *cumsum *result size result_size", {{"repeats", EXTENT_COUNT, "size"}}},
    {"post_sum_div_kernel", NULL, CLASS_ASSERT_OTHER, "lengths_data", NULL, "*output *lengths count _ _:",
     {{"lengths", EXTENT_COUNT, "count"}}},
    {"segment_reduce_forward_kernel", NULL, CLASS_ASSERT_OTHER, "lengths_data", NULL,
     "reduction *output *data *lengths *offsets _ _ _ _: _ _ _ _ _ _ _"},
    {"prepare_grouped_gemm_data", NULL, CLASS_ASSERT_OTHER, "expected ", NULL,
     "*_ *_ *_ *_ *_ *_ *_ *_ *_ *_ *_ *_ *_ *_ *offs M N K _:24 _:24 _:24 _:24 _:24 _ _ _ _"},

    {"_assert_async_cuda_kernel", NULL, CLASS_ASSERT_OTHER, NULL, NULL, "*condition message:256", {{"condition", EXTENT_ONE}}},
    {"_assert_async_cuda_kernel", NULL, CLASS_ASSERT_OTHER, NULL, NULL, "*condition", {{"condition", EXTENT_ONE}}},
    {0},
};
// clang-format on
