"""Real cuda-gdb opens the model dumps, and names the same kernel, thread and exception."""

import gzip
import re
import subprocess
from functools import partial

import pytest

from model import other_cases, toolchain
from support.cases import RECIPES, make, stage
from support.product import DEMO, finding

# One of each driver generation, header order and kind of failure.
SAMPLE = [
    name
    for name, recipe in RECIPES.items()
    if recipe.binary.source and recipe.binary.source.name == "asserts.cu" and not recipe.damage
]
FAULTS = ["corrupt-index-sm75", "stack-overflow-sm90-lineinfo", "illegal-instruction-sm90-lineinfo"]
TORCH = ["nll-forward-2d-2.10.0-sm90", "gather-all-skips-2.10.0-sm86", "assert-async-2.10.0-sm90"]


def cuda_gdb(path, *commands):
    """13.2 aborts on some shapes that drivers before 555 write, and 12.9 does not."""
    for install in ("cuda", "cuda-gdb-12.9"):
        command = [
            toolchain.installed(f"{install}/bin/cuda-gdb"),
            "-nx",
            "-batch",
            "-ex",
            f"target cudacore {path}",
        ]
        result = subprocess.run(
            [*command, *(word for each in commands for word in ("-ex", each))],
            cwd=path.parent,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
            check=False,
        )
        if result.returncode == 0:
            return result.stdout
    raise AssertionError(result.stdout)


def spelled(triple):
    return "({},{},{})".format(*triple)


def check_same_failure(path):
    ours = finding(path)
    block, thread = spelled(ours["thread"]["block"]), spelled(ours["thread"]["thread"])
    theirs = cuda_gdb(
        path,
        "set print demangle off",
        f"cuda block {block} thread {thread}",
        "echo FOCUS\\n",
        "cuda device block thread",
        "info cuda kernels",
        "info cuda lanes",
    )
    focus = theirs.partition("FOCUS")[2]
    assert f"block {block}, thread {thread}" in focus
    assert f"device {ours['device']['index']}" in focus
    assert re.search(r"\w+", ours["kernel"]["brief"])[0] in focus
    assert spelled(ours["kernel"]["grid"]) in focus
    (lane,) = [
        line
        for line in focus.splitlines()
        if line.startswith("*") and "0x0" in line and "Active" not in line
    ]
    assert thread in lane
    assert ours["exception"] in lane or f"CUDA Exception: {ours['exception']}" in theirs


@pytest.mark.parametrize("name", SAMPLE + FAULTS + TORCH)
def test_names_the_same_failure(name, tmp_path):
    check_same_failure(make(name, tmp_path)[0])


def test_opens_the_demo(tmp_path):
    (tmp_path / "demo").write_bytes(gzip.decompress(DEMO.read_bytes()))
    check_same_failure(tmp_path / "demo")


def exception_codes():
    header = next(toolchain.installed("cuda").rglob("cudadebugger.h")).read_text()
    codes = re.findall(r"CUDBG_EXCEPTION_(?!RESERVED|NONE|WARP_ASSERT)\w+ = (\d+),", header)
    assert len(codes) > 25
    return map(int, codes)


def test_every_exception_in_the_header_has_cuda_gdbs_name_and_an_explanation(tmp_path):
    def scenario(code, scene):
        expected = other_cases.illegal_instruction(scene)
        scene.busy_sms[0].exception = code
        for lane in scene.busy_sms[0].blocks[0].warps[0].lanes:
            lane.exception = code
        return expected

    for code in exception_codes():
        path, _ = stage(partial(scenario, code), tmp_path, "other.cu", driver=590, other_modules=0)
        ours = finding(path)
        assert f"CUDA Exception: {ours['exception']}\n" in cuda_gdb(path, "cuda thread")
        assert "does not know" not in ours["summary"]
