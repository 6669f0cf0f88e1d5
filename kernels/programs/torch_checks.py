"""With torch_ops.py, an operation for each of PyTorch's asserts that data can fail."""

import torch
import torch.nn.functional as F
from plant import case, main, plant
from torch_helpers import GPU, data, ids, needs, spoil, valid

aten = torch.ops.aten
NONE, MEAN = 0, 1


def expect(kind, *mentions):
    plant("class", f"assert.{kind}")
    for text in mentions:
        plant("mention", text)


def nll_backward(logits, target, reduction, operator=aten.nll_loss_backward):
    expect("class-index", "backward pass of F.cross_entropy")
    grad = data(*target.shape) if reduction == NONE else data(1).view(())
    operator(grad, logits, target, None, reduction, -100, data(1).view(()))


@case
def nll_backward_mean():
    nll_backward(data(90, 12), ids((90,), 12, 61, 14), MEAN)


@case
def nll_backward_one_sample():
    nll_backward(data(12), ids((), 12, 0, 14), MEAN)


@case
def nll_backward_no_reduction():
    nll_backward(data(90, 12), ids((90,), 12, 61, 14), NONE)


@case
def nll_backward_uint8():
    nll_backward(data(90, 12), ids((90,), 12, 61, 14, torch.uint8), NONE)


@case
def nll_2d_backward_mean():
    nll_backward(data(2, 5, 8, 8), ids((2, 8, 8), 5, 77, 9), MEAN, aten.nll_loss2d_backward)


@case
def nll_2d_backward_no_reduction():
    nll_backward(data(2, 5, 8, 8), ids((2, 8, 8), 5, 77, 9), NONE, aten.nll_loss2d_backward)


@case
def embedding_max_norm():
    needs("2.13")
    expect("index", "max_norm")
    F.embedding(ids((40,), 300, 17, 345), data(300, 8), max_norm=1.0)


@case
def embedding_bag_offsets_fall():
    expect("other", "nn.EmbeddingBag", "offsets")
    plant("hint", "check-offsets")
    F.embedding_bag(
        valid((64,), 100).to(GPU), data(100, 8), torch.tensor([0, 10, 40, 25, 50]).to(GPU)
    )


def bag_weights_backward(indices, bags):
    needs("2.15")
    expect("index", "per_sample_weights")
    offsets = torch.arange(0, 40, 10).to(GPU)
    aten._embedding_bag_per_sample_weights_backward(
        data(4, 8), data(100, 8), indices(), offsets, bags(), 0
    )


@case
def embedding_bag_weights_backward():
    bag_weights_backward(lambda: ids((40,), 100, 23, 120), lambda: (torch.arange(40) // 10).to(GPU))


@case
def embedding_bag_weights_backward_bag():
    bag_weights_backward(
        lambda: valid((40,), 100).to(GPU), lambda: spoil(torch.arange(40) // 10, 23, 7, 4)
    )


@case
def index_add_rows():
    expect("index", "index_add_")
    data(64, 256).index_add_(0, ids((50,), 64, 31, 70), data(50, 256))


@case
def index_add_wide_rows():
    expect("index", "index_add_")
    half = torch.bfloat16
    data(16, 4096, dtype=half).index_add_(0, ids((20,), 16, 7, 70), data(20, 4096, dtype=half))


@case
def index_add_inner():
    expect("index", "index_add_")
    data(3, 64, 5).index_add_(1, ids((50,), 64, 31, 70), data(3, 50, 5))


@case
def index_reduce_few():
    expect("index", "index_reduce_")
    data(64, 6).index_reduce_(0, ids((9,), 64, 4, 70), data(9, 6), "amax")


@case
def index_reduce_many():
    expect("index", "index_reduce_")
    data(64, 6).index_reduce_(0, ids((90,), 64, 41, 70), data(90, 6), "prod")


@case
def scatter_rows():
    expect("index", "scatter_add_")
    data(64, 8).scatter_add_(0, ids((50,), 64, 31, 70)[:, None].expand(50, 8), data(50, 8))


@case
def scatter_rows_max():
    expect("index", "scatter_reduce_")
    data(64, 32).scatter_reduce_(
        0, ids((50,), 64, 31, 70)[:, None].expand(50, 32), data(50, 32), "amax"
    )


@case
def scatter_number():
    expect("index", "scatter_")
    data(40, 9).scatter_(1, ids((40, 2), 9, 33, 11), 1.0)


@case
def scatter_int32():
    expect("index", "scatter_")
    data(40, 9).scatter_(1, ids((40, 2), 9, 33, 11, torch.int32), data(40, 2))


@case
def scatter_copy_rows():
    expect("index", "scatter_")
    data(64, 256).scatter_(0, ids((50,), 64, 31, 70)[:, None].expand(50, 256), data(50, 256))


@case
def index_copy_rows():
    expect("index", "index_copy_")
    data(64, 256).index_copy_(0, ids((50,), 64, 31, 70), data(50, 256))


@case
def index_reduce_rows():
    expect("index", "index_reduce_")
    half = torch.bfloat16
    data(64, 512, dtype=half).index_reduce_(
        0, ids((20,), 64, 11, 70), data(20, 512, dtype=half), "amax"
    )


@case
def index_with_int32():
    expect("index", "tensor[index]")
    data(90)[ids((70,), 90, 12, 95, torch.int32, copied=True)]


@case
def put_accumulate():
    expect("index", "put_")
    data(30, 30).put_(ids((200,), 900, 131, 950), data(200), accumulate=True)


@case
def sparse_index_select():
    expect("index", "sparse")
    torch.eye(20).to_sparse().to(GPU).index_select(0, ids((30,), 20, 11, 25))


@case
def sparse_invariants():
    expect("other", "sparse_csr_tensor")
    plant("hint", "check-sparse-indices")
    rows, columns = torch.arange(0, 41, 2).to(GPU), torch.tensor([1, 5] * 20)
    torch.sparse_csr_tensor(rows, spoil(columns, 13, 77), data(40), (20, 10), check_invariants=True)


@case
def max_unpool_3d():
    expect("index", "F.max_unpool3d")
    F.max_unpool3d(data(1, 2, 4, 4, 4), ids((1, 2, 4, 4, 4), 512, 101, 600), 2)


def fractional_pool_backward(dimensions, bad):
    expect("index", f"F.fractional_max_pool{dimensions}d")
    small, large = (1, 2, *[3] * dimensions), (1, 2, *[8] * dimensions)
    operator = getattr(aten, f"fractional_max_pool{dimensions}d_backward")
    operator(
        data(*small), data(*large), [2] * dimensions, small[2:], spoil(valid(small, 64), 13, bad)
    )


@case
def fractional_pool_2d_negative():
    fractional_pool_backward(2, -7)


@case
def fractional_pool_2d_large():
    fractional_pool_backward(2, 900)


@case
def fractional_pool_3d_negative():
    fractional_pool_backward(3, -7)


@case
def fractional_pool_3d_large():
    fractional_pool_backward(3, 900)


@case
def repeat_wrong_output_size():
    expect("other", "repeat_interleave", "77", "120")
    plant("hint", "check-output-size")
    torch.repeat_interleave(torch.full((60,), 2).to(GPU), output_size=77)


@case
def segment_length_negative():
    expect("other", "torch.segment_reduce")
    plant("hint", "check-lengths")
    torch.segment_reduce(
        data(60, 4), "mean", lengths=spoil(torch.full((12,), 5), 7, -3), unsafe=True
    )


@case
def segment_length_negative_flat():
    expect("other", "torch.segment_reduce")
    plant("hint", "check-lengths")
    torch.segment_reduce(data(60), "mean", lengths=spoil(torch.full((12,), 5), 7, -3), unsafe=True)


def bernoulli_at(index):
    expect("value-range", "torch.bernoulli")
    torch.bernoulli(spoil(torch.full((400,), 0.5), index, -0.5))


@case
def bernoulli_second():
    bernoulli_at(201)


@case
def bernoulli_third():
    bernoulli_at(202)


@case
def bernoulli_fourth():
    bernoulli_at(203)


@case
def bce_strided():
    expect("value-range", "F.binary_cross_entropy")
    plant("hint", "missing-sigmoid")
    F.binary_cross_entropy(
        spoil(torch.full((60, 8), 0.5), 130, 1.75, copied=True)[:, :4], data(60, 4)
    )


@case
def bce_unaligned():
    expect("value-range", "F.binary_cross_entropy")
    plant("hint", "missing-sigmoid")
    F.binary_cross_entropy(spoil(torch.full((601,), 0.5), 130, 1.75, copied=True)[1:], data(600))


@case
def multinomial_all_zero():
    expect("probability", "torch.multinomial")
    plant("hint", "check-distribution")
    torch.multinomial(data(2, 50, value=0.0), 5, replacement=True)


@case
def assert_async():
    expect("other", "torch._assert_async", "the mask is empty")
    torch._assert_async(torch.tensor(False).to(GPU), "the mask is empty")


def grouped_product(offsets):
    expect("other", "grouped_mm")
    plant("hint", "check-group-offsets")
    half = torch.bfloat16
    left, right = data(64, 32, dtype=half), data(len(offsets), 16, 32, dtype=half).transpose(1, 2)
    torch._grouped_mm(left, right, torch.tensor(offsets, dtype=torch.int32).to(GPU))


@case
def grouped_offsets_fall():
    grouped_product([32, 16, 64])


@case
def grouped_offsets_too_large():
    grouped_product([16, 32, 96])


def check_for_nan(dtype, index):
    needs("2.16")
    expect("value-range", "TORCH_NCCL_NAN_CHECK")
    plant("hint", "not-finite")
    torch.ops.c10d.check_for_nan(spoil(torch.ones(1003, dtype=dtype), index, float("nan")))


@case
def collective_nan():
    check_for_nan(torch.float32, 501)


@case
def collective_nan_in_tail():
    check_for_nan(torch.float16, 1002)


if __name__ == "__main__":
    main()
