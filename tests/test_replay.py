"""Replay computes the address that the host computes from the same source."""

import ctypes
import os
import struct
import subprocess
from collections import Counter
from random import Random

import pytest

from model import toolchain
from support.product import tool
from support.random_kernels import FIELDS_FORMAT, PRELUDE, TABLE_LENGTH, Kernel

OUT, TABLE_START = 0x7E0000000000, 0x7F0000000000
ARCHITECTURES = (75, 80, 86, 89, 90, 100, 120)
LAUNCHES_PER_KERNEL, BLOCK_SIZE = 3, 256
TABLE = Random(0).randbytes(8 * TABLE_LENGTH)
C_TYPES = dict(
    zip(
        "bBhHiIq",
        (
            ctypes.c_int8,
            ctypes.c_uint8,
            ctypes.c_int16,
            ctypes.c_uint16,
            ctypes.c_int32,
            ctypes.c_uint32,
            ctypes.c_int64,
        ),
    )
)


class Fields(ctypes.Structure):
    _fields_ = [(f"field{index}", C_TYPES[code]) for index, code in enumerate(FIELDS_FORMAT)]


def number(rng, code):
    """Small ones, large ones and the edges of the type."""
    bits = 8 * struct.calcsize(code)
    raw = rng.choice(
        (
            rng.randrange(40),
            -rng.randrange(40),
            rng.getrandbits(rng.randint(1, bits)),
            2 ** (bits - 1) - rng.randrange(2),
        )
    )
    return C_TYPES[code](raw)


def host_launches(source, kernels, folder):
    """(a line for the replay tool, the address that the host stores at)"""
    subprocess.run(
        [
            os.environ.get("CC", "cc"),
            "-x",
            "c",
            "-w",
            "-O1",
            "-fno-strict-aliasing",
            "-ffp-contract=off",
            "-shared",
            "-fPIC",
            "-o",
            folder / "host.so",
            source,
        ],
        check=True,
    )
    host = ctypes.CDLL(folder / "host.so")
    for kernel in kernels:
        rng = Random(kernel.name)
        for _ in range(LAUNCHES_PER_KERNEL):
            place = {
                "blockIdx": rng.getrandbits(rng.randint(1, 20)),
                "threadIdx": rng.randrange(BLOCK_SIZE),
                "blockDim": BLOCK_SIZE,
            }
            for name, value in (place | {"has_stored": 0}).items():
                ctypes.c_uint32.in_dll(host, name).value = value
            arguments = [
                Fields(*(number(rng, code) for code in FIELDS_FORMAT)),
                *(number(rng, code) for code in "iIq"),
            ]
            host[kernel.name](None, TABLE, *arguments)
            address = (OUT + ctypes.c_uint64.in_dll(host, "stored_at").value) % 2**64
            parameters = struct.pack("<2Q", OUT, TABLE_START) + b"".join(map(bytes, arguments))
            line = " ".join([kernel.name, *map(str, place.values()), parameters.hex(" ")])
            yield line, str(address) if ctypes.c_int.in_dll(host, "has_stored") else "none"


def compare(seeds, arch, build, folder):
    kernels, source = [Kernel(seed) for seed in seeds], folder / "random.cu"
    source.write_text(PRELUDE + "".join(kernel.text() for kernel in kernels))
    (folder / "memory").write_bytes(TABLE)
    lines, truths = zip(*host_launches(source, kernels, folder))
    cubin = toolchain.compile_cubin(source, arch, build)
    answers = tool("last_store", cubin, folder / "memory", input="\n".join(lines) + "\n").split()
    wrong = [
        (line.split()[0], answer, truth)
        for line, answer, truth in zip(lines, answers, truths, strict=True)
        if answer not in (truth, "?")
    ]
    unknown = Counter(line.split()[0] for line, answer in zip(lines, answers) if answer == "?")
    print(
        f"sm_{arch} {build}: {len(kernels)} kernels, {len(wrong)} wrong, "
        f"{len(unknown)} with an unknown: {list(unknown)}"
    )
    assert truths.count("none") < len(truths) / 4
    assert wrong == []
    return len(unknown)


@pytest.mark.parametrize("build", ["plain", "debug"])
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_a_sample(arch, build, tmp_path):
    first = 10_000 + 100 * arch + 50 * (build == "debug")
    assert compare(range(first, first + 50), arch, build, tmp_path) <= 1


@pytest.mark.long
@pytest.mark.parametrize("build", ["plain", "debug"])
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_two_thousand_kernels(arch, build, tmp_path):
    unknown = 0
    for first in range(0, 2000, 250):
        (tmp_path / str(first)).mkdir()
        unknown += compare(range(first, first + 250), arch, build, tmp_path / str(first))
    assert unknown <= 20
