// The asserts that people meet most, by their text.
#include "base/text.h"
#include "knowledge/assert_class.h"
#include "knowledge/log_rules.h"

// clang-format off
#define FAILED(class) CLASS_ASSERT_##class, WEIGHT_DIRECT, IS_STICKY
#define BAD_LABEL {FAILED(CLASS_INDEX), "a label is negative, or not below the number of classes", "check-labels get-a-dump"}
#define BAD_INDEX {FAILED(INDEX), "an index lies outside what it indexes", "check-indices get-a-dump"}
#define BAD_ROW {FAILED(INDEX), "an index lies outside the table that it picks rows from", "check-token-ids check-indices get-a-dump"}
#define BAD_INPUT {FAILED(VALUE_RANGE), "a prediction is NaN, or lies outside 0..1", "check-range get-a-dump"}
#define BAD_DISTRIBUTION {FAILED(PROBABILITY), "the probabilities to sample from hold NaN, infinity or a negative number, or are all zero", "check-distribution"}
#define BAD_CHANCE {FAILED(VALUE_RANGE), "a probability is NaN, or lies outside 0..1", "get-a-dump"}
#define UNKNOWN(class) {FAILED(class), "a kernel failed an assert", "get-a-dump"}

static const struct logged_assert known[] = {
    {"< n_classes", "F.cross_entropy, F.nll_loss", BAD_LABEL},
    {"target index is out of bounds", "F.multi_margin_loss", BAD_LABEL},
    {"The value of label expected", NULL, BAD_LABEL},
    {"srcIndex < srcSelectDimSize", "nn.Embedding, torch.index_select", BAD_ROW},
    {"vectorized gather kernel", "nn.Embedding, torch.index_select, torch.gather, tensor[index]", BAD_ROW},
    {"index out of bounds: ", "code from torch.compile", BAD_ROW},
    {"Id should ", NULL, BAD_ROW},
    {"of OP(fluid.layers.embedding)", NULL, BAD_ROW},
    {"in EmbeddingBag", "nn.EmbeddingBag", BAD_ROW},
    {"< numRows", "nn.EmbeddingBag", BAD_ROW},
    {"dstIndex < dst", "Tensor.index_add_, index_copy_, index_fill_", BAD_INDEX},
    {"index < sizes[i]", "tensor[index], tensor[index] = value", BAD_INDEX},
    {"idx_dim < index_size", "torch.gather, Tensor.scatter_, F.one_hot", BAD_INDEX},
    {"indexValue < ", "torch.gather, Tensor.scatter_", BAD_INDEX},
    {"target_val >= zero", "F.binary_cross_entropy", {FAILED(VALUE_RANGE), "a target is NaN, or lies outside 0..1", "check-targets get-a-dump"}},
    {"input_val >= zero", "F.binary_cross_entropy", BAD_INPUT},
    {"input >= 0. && ", "F.binary_cross_entropy", BAD_INPUT},
    {"Input is expected to be within the interval [0, 1]", NULL, BAD_INPUT},
    {"0 <= p4 && p4 <= 1", "torch.bernoulli", BAD_CHANCE},
    {"0 <= p1 && p1 <= 1", "torch.bernoulli", BAD_CHANCE},
    {"probability tensor contains", "torch.multinomial", BAD_DISTRIBUTION},
    {"multinomial distribution", "torch.multinomial", BAD_DISTRIBUTION},
    {"val >= zero", "torch.multinomial", BAD_DISTRIBUTION},
    {"val < zero", "torch.multinomial", BAD_DISTRIBUTION},
    {"sum > accZero", "torch.multinomial", BAD_DISTRIBUTION},
    {"::ge(val, zero)", "torch.multinomial", BAD_DISTRIBUTION},
    {"::gt(sum, accZero)", "torch.multinomial", BAD_DISTRIBUTION},
    {"isnan(val)", "torch.multinomial", BAD_DISTRIBUTION},
    {"isinf(val)", "torch.multinomial", BAD_DISTRIBUTION},
    {"cumdist[size - 1] > ", "torch.multinomial", BAD_DISTRIBUTION},
    {"totalElements <= srcSize", "Tensor.masked_scatter_", {FAILED(OTHER), "masked_scatter has fewer values than its mask selects", "check-mask-size"}},
    {"result_size == cumsum_ptr", "torch.repeat_interleave", {FAILED(OTHER), "repeat_interleave was given a wrong output_size", "check-output-size"}},
};

static const struct logged_assert by_class[] = {
    [CLASS_ASSERT_OTHER] = {.verdict = UNKNOWN(OTHER)},
    [CLASS_ASSERT_CLASS_INDEX] = {.verdict = BAD_LABEL},
    [CLASS_ASSERT_INDEX] = {.verdict = BAD_INDEX},
    [CLASS_ASSERT_VALUE_RANGE] = {.verdict = UNKNOWN(VALUE_RANGE)},
    [CLASS_ASSERT_PROBABILITY] = {.verdict = BAD_DISTRIBUTION},
};
// clang-format on

const struct logged_assert *logged_assert_for(const char *condition) {
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strstr(condition, known[i].condition))
            return &known[i];
    return &by_class[assert_class(NULL, condition, SUBJECT_UNKNOWN)];
}
