"""The tables match the kernels that PyTorch really ships."""

import pytest

from model import torch_set
from support.cases import make
from support.product import finding, hint_ids

CALLS = {
    "nll": "F.nll_loss",
    "index-select": "nn.Embedding",
    "index-add": "index_add_",
    "vectorized-gather": "nn.Embedding",
    "index-put": "index_put_",
    "index": "tensor[index]",
    "gather": "torch.gather",
    "scatter": "scatter_add_",
    "binary": "binary_cross_entropy",
    "embedding-bag": "nn.EmbeddingBag",
    "multinomial": "torch.multinomial",
}


@pytest.mark.parametrize(
    "kernel",
    [name.replace("_", "-") for name in torch_set.KERNELS if name in torch_set.TORCH_2_10.asserts],
)
def test_names_the_call_and_counts_the_offenders(kernel, tmp_path):
    found = finding(make(f"{kernel}-2.10.0-sm90", tmp_path)[0])
    assert (
        next(call for start, call in CALLS.items() if kernel.startswith(start))
        in found["kernel"]["python"]
    )
    assert all(argument["name"] for argument in found["kernel"]["arguments"])
    assert found["offenders"][0]["name"]
    assert found["offender_count"] == 1


def test_a_sigmoid_is_suggested_for_a_logit_but_not_for_nan(tmp_path):
    assert hint_ids(finding(make("binary-cross-entropy-2.10.0-sm90", tmp_path)[0])) == [
        "missing-sigmoid"
    ]
    assert hint_ids(finding(make("binary-cross-entropy-nan-2.10.0-sm90", tmp_path)[0])) == [
        "not-finite"
    ]


def test_the_signature_is_the_same_across_runs_builds_and_dump_flags(tmp_path):
    names = [
        "nll-forward-2d-2.10.0-sm90",
        "nll-forward-2d-2.10.0-sm86",
        "nll-forward-2d-all-skips-2.10.0-sm90",
        "nll-backward-2d-2.10.0-sm90",
    ]
    first, *same, other = [
        finding(make(name, tmp_path, seed)[0])["signature"] for seed, name in enumerate(names)
    ]
    assert same == [first, first]
    assert other != first
