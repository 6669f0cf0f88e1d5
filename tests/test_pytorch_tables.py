"""The tables match the kernels that PyTorch really ships."""

import pytest

from model import toolchain, torch_set
from model.cubin import Cubin
from model.libtorch import cubins_in
from rehearsal import packages
from support.cases import make
from support.product import finding, hint_ids, is_sanitized, tool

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


def asserting_kernels(library, scratch):
    """The mangled name of each kernel for sm_90 that has an assert."""
    for image in cubins_in(library, 90):
        if b"__assertfail\0" in image:
            scratch.write_bytes(image)
            cubin = Cubin(scratch)
            sections = {section for section, _ in cubin.calls_to_driver("__assertfail")}
            yield from (
                s.name for s in cubin.symbols if s.is_kernel and f".text.{s.name}" in sections
            )


def check_census(library, folder):
    kernels = list(asserting_kernels(library, folder / "cubin"))
    calls = tool("python_calls", input="\n".join(kernels) + "\n").splitlines()
    print(f"{len(kernels):,} kernels with asserts, in {len(set(calls))} groups of calls")
    assert len(kernels) > 3000
    assert [kernel for kernel, call in zip(kernels, calls, strict=True) if call == "?"][:5] == []


@pytest.mark.skipif(is_sanitized(), reason="the time goes to unpacking; the plain pass runs it")
def test_every_kernel_with_an_assert_has_its_call(tmp_path):
    check_census(packages("2.16.0") / "torch/lib/libtorch_cuda.so", tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("folder", ["libtorch-2.5.1", "libtorch-2.10.0", "pytorch-2.11.0/torch"])
def test_so_has_every_one_in_older_releases(folder, tmp_path):
    check_census(toolchain.installed(f"{folder}/lib/libtorch_cuda.so", "check-long"), tmp_path)


def test_a_namesake_outside_pytorch_has_none():
    names = ["_ZN2at6native12renormRowsL1IfEEvPT_ll", "_ZN4mine12renormRowsL1IfEEvPT_ll"]
    assert tool("python_calls", input="\n".join(names)).split() == ["torch.multinomial", "?"]
