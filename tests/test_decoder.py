"""The decoder reads real code as nvdisasm does."""

from random import Random

import numpy
import pytest

from model import elf, toolchain
from model.libtorch import SOURCES, cubins_in
from model.scene import KERNELS
from model.torch_set import TORCH_2_5, TORCH_2_10
from rehearsal import packages
from support.listing import INSTRUCTION_SIZE, Comparison
from support.random_kernels import PRELUDE, Kernel

ARCHITECTURES = (75, 86, 90, 100, 120)
SAMPLE_SIZE = 110_000  # on each architecture


def functions(cubins):
    for cubin in cubins:
        yield from (
            section.contents(cubin)
            for section in elf.read_sections(cubin)
            if section.is_code and section.name.startswith(".text.")
        )


def sample(arch):
    """Whole functions from the files that hold the kernels in our tables."""
    code = list(
        functions(TORCH_2_10.package.cubin(source, arch).read_bytes() for source in SOURCES)
    )
    Random(arch).shuffle(code)
    return b"".join(code)[: SAMPLE_SIZE * INSTRUCTION_SIZE]


def split(code):
    return [code[at : at + INSTRUCTION_SIZE] for at in range(0, len(code), INSTRUCTION_SIZE)]


def compare(code, arch, folder, nvdisasm=None):
    comparison, path = Comparison(), folder / "code"
    path.write_bytes(code)
    comparison.add(nvdisasm or toolchain.nvdisasm(arch), arch, path)
    agreed, unclaimed = comparison.agreed.total(), comparison.unclaimed.total()
    print(f"sm_{arch}: {agreed:,} agree, {unclaimed:,} not claimed")
    assert comparison.differences[:10] == []
    return comparison


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_agrees_with_nvdisasm_on_pytorch(arch, tmp_path):
    comparison = compare(sample(arch), arch, tmp_path)
    assert comparison.agreed.total() > 100_000
    assert comparison.unclaimed.total() < comparison.agreed.total() / 100


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_no_bit_is_overlooked(arch, tmp_path):
    """With any one bit flipped, an instruction is read as nvdisasm reads it, or not claimed."""
    opcode_bits, scheduling_starts = 12, 105
    one_of_each = {
        int.from_bytes(raw, "little") % 2**opcode_bits: raw for raw in split(sample(arch))
    }
    chosen = Random(arch).sample(sorted(one_of_each.values()), 40)
    flipped = b"".join(
        (int.from_bytes(raw, "little") ^ 1 << bit).to_bytes(INSTRUCTION_SIZE, "little")
        for raw in chosen
        for bit in range(opcode_bits, scheduling_starts)
    )
    assert compare(flipped, arch, tmp_path).agreed.total() > 1000


@pytest.mark.parametrize(
    "arch",
    [pytest.param(arch, marks=() if arch == 120 else pytest.mark.long) for arch in ARCHITECTURES],
)
def test_agrees_with_the_newest_nvdisasm_on_the_newest_nvccs_code(arch, tmp_path):
    source = tmp_path / "random.cu"
    source.write_text(PRELUDE + "".join(Kernel(seed).text() for seed in range(60)))
    cubins = (
        toolchain.compile_cubin(each, arch, "plain", is_newest=True).read_bytes()
        for each in (source, KERNELS / "asserts.cu", KERNELS / "accesses.cu")
    )
    comparison = compare(b"".join(functions(cubins)), arch, tmp_path, toolchain.newest("nvdisasm"))
    assert comparison.unclaimed.total() < comparison.agreed.total() / 100


@pytest.mark.long
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_agrees_with_it_on_every_kind_of_instruction_in_the_newest_pytorch(arch, tmp_path):
    library = packages("2.16.0") / "torch/lib/libtorch_cuda.so"
    code = distinct_forms(functions(cubins_in(library, arch)))
    assert compare(code, arch, tmp_path, toolchain.newest("nvdisasm")).agreed.total() > 5_000


@pytest.mark.long
@pytest.mark.parametrize(
    ("version", "arch"), [(TORCH_2_5, 70), *((TORCH_2_10, arch) for arch in (80, *ARCHITECTURES))]
)
def test_agrees_on_every_kind_of_instruction_in_libtorch(version, arch, tmp_path):
    code = distinct_forms(functions(version.package.cubins(arch)))
    assert compare(code, arch, tmp_path).agreed.total() > 5_000


def distinct_forms(code):
    """One instruction for each combination of opcode and modifier bits."""
    forms = {}
    for function in code:
        words = numpy.frombuffer(function, "<u8").reshape(-1, 2)
        keys = (
            words[:, 0] & 0xFFF | (words[:, 0] >> 62) << 12 | (words[:, 1] >> 8 & 2**33 - 1) << 14
        )
        for key, index in zip(*numpy.unique(keys, return_index=True)):
            forms.setdefault(int(key), words[index].tobytes())
    return b"".join(forms.values())
