#include "knowledge/assert_hints.h"

#include <inttypes.h>
#include <math.h>

#define UNLIKELY_BY_CHANCE 0.01

enum {
    VOID_PIXEL = 255,
    PYTORCH_IGNORE_INDEX = -100
};

struct hinter {
    struct finding *finding;
    struct arena *arena;
    const struct assert_evidence *evidence;
    double value;
    uint64_t size; // 0 if it is not known
};

#define HINT(hinter, ...) finding_add_hint((hinter)->finding, (hinter)->arena, __VA_ARGS__)

static double number_at(const struct statistics *statistics, uint64_t rank) {
    return dtype_to_double(statistics->dtype, dtype_at_rank(statistics->dtype, rank));
}

// Whether nothing that is known speaks against labels 1..N.
static bool may_start_at_one(const struct hinter *hinter) {
    const struct statistics *all = hinter->evidence->statistics;
    if (hinter->size && hinter->value != (double)hinter->size)
        return false;
    return !all ||
           (number_at(all, all->lowest) >= 1 && number_at(all, all->highest) == hinter->value);
}

static bool starts_at_one(const struct hinter *hinter) {
    const struct statistics *all = hinter->evidence->statistics;
    if (!all || !hinter->size || !may_start_at_one(hinter))
        return false;
    // The alternative is labels 0..N, with 0 as common as any other.
    uint64_t labels = all->count - all->exception_count;
    if (pow(hinter->value / (hinter->value + 1), (double)labels) >= UNLIKELY_BY_CHANCE)
        return false;
    HINT(hinter, "labels-start-at-one",
         "%s labels lie in 1..%" PRIu64 " and 0 never occurs, so they very likely start at one. "
         "Subtract 1 where the data set is loaded. A smaller batch will not help.",
         grouped_digits(labels).text, hinter->size);
    return true;
}

static bool is_void(const struct hinter *hinter) {
    if (hinter->value != -1 && hinter->value != VOID_PIXEL)
        return false;
    HINT(hinter, "void-label",
         "%.0f often marks %s, and it is not the index that this kernel ignores. If it does so in "
         "your data, "
         "pass ignore_index=%.0f to the loss, or replace it when the data is loaded.",
         hinter->value, hinter->value < 0 ? "padding or a missing label" : "unlabelled pixels",
         hinter->value);
    return true;
}

static void hint_at_label(const struct hinter *hinter) {
    const struct statistics *all = hinter->evidence->statistics;
    if (starts_at_one(hinter))
        return;
    bool is_explained = is_void(hinter) && (!all || all->lowest_outlier == all->highest_outlier);
    double largest = all ? number_at(all, all->highest) : hinter->value;
    if (is_explained)
        return;
    if (hinter->value < 0) {
        HINT(hinter, "bad-index",
             "No class is negative. If %.0f is meant to be skipped, pass it as ignore_index; "
             "otherwise find where the labels get it.",
             hinter->value);
    } else if (may_start_at_one(hinter) && hinter->size) {
        HINT(hinter, "head-too-small",
             "Either the last layer needs %" PRIu64
             " outputs, or the labels start at one; this batch cannot tell. Take the "
             "smallest label of the whole data set: if it is 0, widen the layer, and if it is 1, "
             "subtract 1.",
             hinter->size + 1);
    } else {
        HINT(hinter, "head-too-small",
             "The label %.0f needs a last layer with at least %.0f outputs. If there are not that "
             "many classes, the labels are "
             "wrong: print their range after all transforms. A smaller batch will not help.",
             largest, largest + 1);
    }
}

static void hint_at_index(const struct hinter *hinter) {
    bool is_position = hinter->evidence->counts_up && hinter->size && hinter->value > 0;
    if (is_position)
        HINT(hinter, "sequence-too-long",
             "The indices count up one by one, as positions do, and run past the table's %" PRIu64
             " rows. The input is very likely "
             "longer than the position table: truncate it, or use a model with a longer context.",
             hinter->size);
    if (hinter->value == PYTORCH_IGNORE_INDEX || hinter->value == -1)
        HINT(hinter, "bad-index",
             "%.0f often marks padding or an ignored label, and it has reached an operation that "
             "uses it as an "
             "index. Mask or replace those entries first.",
             hinter->value);
    else if (hinter->size && hinter->value == (double)hinter->size && !is_position)
        HINT(hinter, "bad-index",
             "The index is exactly one too large. Either the indices start at one, or %s",
             hinter->evidence->may_be_embedding ? "the table lacks a row: after adding tokens, "
                                                  "size an embedding with len(tokenizer)."
                                                : "what they index is one too small.");
    else if (!is_position)
        HINT(hinter, "bad-index",
             "The index was already wrong when this kernel read it. Check the range of the indices "
             "where they are "
             "made, against the size of what they index. A smaller batch will not help.");
}

static void hint_at_float(const struct hinter *hinter) {
    bool is_sampling = hinter->finding->class == CLASS_ASSERT_PROBABILITY;
    const char *name = hinter->finding->offenders.items[0].name;
    bool is_loss = hinter->evidence->is_binary_cross_entropy && name;
    if (!isfinite(hinter->value))
        HINT(hinter, "not-finite",
             "The value was %s before this kernel ran, so the cause lies earlier: often overflow "
             "in float16, a learning rate that is too "
             "high, or a division by zero. %s",
             isnan(hinter->value) ? "NaN" : "infinite",
             isnan(hinter->value)
                 ? "A sigmoid or a clamp passes NaN on. Find the first operation that makes one."
                 : "Find the first operation that overflows.");
    else if (is_loss && strcmp(name, "target") == 0)
        HINT(hinter, "target-not-probability",
             "Targets have to lie in 0..1. Scale them: a mask of 0 and 255 needs dividing by 255.");
    else if (is_loss)
        HINT(hinter, "missing-sigmoid",
             "The input is no probability. If it holds logits, use "
             "F.binary_cross_entropy_with_logits.");
    else if (is_sampling && hinter->value < 0)
        HINT(hinter, "negative-weight",
             "Weights cannot be negative. If these are logits or log-probabilities, apply softmax "
             "first.");
}

void add_assert_hints(struct finding *finding, struct arena *arena,
                      const struct assert_evidence *evidence) {
    struct hinter hinter = {finding, arena, evidence,
                            dtype_to_double(evidence->dtype, evidence->value.value),
                            evidence->size.known ? evidence->size.value : 0};
    if (finding->class == CLASS_ASSERT_PROBABILITY && !dtype_is_float(evidence->dtype))
        HINT(&hinter, "broken-distribution",
             "This kernel sees only the outcome of the check, not the probabilities. They mostly "
             "break through overflow in float16: try "
             "bfloat16 or float32. Greedy decoding hides the error and does not cure it.");
    else if (!evidence->value.known)
        return;
    else if (dtype_is_float(evidence->dtype))
        hint_at_float(&hinter);
    else if (finding->class == CLASS_ASSERT_CLASS_INDEX)
        hint_at_label(&hinter);
    else if (finding->class == CLASS_ASSERT_INDEX)
        hint_at_index(&hinter);
}
