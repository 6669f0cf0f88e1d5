"""Source lines and inline chains agree with nvdisasm's."""

import re
from pathlib import PurePath

import pytest

from model import toolchain
from model.scene import KERNELS
from support.product import tool

PLACE = re.compile(r'"([^"]+)", line (\d+)')


def nvdisasm_chains(cubin):
    """{(section, offset): ["file:line", ...]}, innermost first."""
    chains, section, chain, is_fresh = {}, None, [], True
    for line in toolchain.run(toolchain.nvdisasm(), "-c", "-gi", cubin).splitlines():
        if match := re.match(r"\s+\.section\s+([^,]+)", line):
            section, chain = match[1], []
        elif "//## File" in line:
            file, number = PLACE.search(line).groups()
            chain = [*([] if is_fresh else chain), f"{PurePath(file).name}:{number}"]
            is_fresh = False
        elif match := re.match(r"\s+/\*([0-9a-f]{4,})\*/", line):
            chains[section, int(match[1], 16)], is_fresh = chain, True
    return chains


@pytest.mark.parametrize("source", ["asserts.cu", "assert_forms.cu", "other.cu"])
@pytest.mark.parametrize(
    ("arch", "build"), [(75, "lineinfo"), (90, "lineinfo"), (120, "lineinfo"), (86, "debug")]
)
def test_lines(source, arch, build):
    cubin = toolchain.compile_cubin(KERNELS / source, arch, build)
    rows = (line.split("\t") for line in tool("source_lines", cubin).splitlines())
    ours = {(section, int(offset)): chain for section, offset, *chain in rows}
    theirs = nvdisasm_chains(cubin)
    assert len({section for section, _ in theirs}) > 3
    assert (
        build == "debug" or source == "other.cu" or any(len(chain) > 1 for chain in theirs.values())
    )
    assert {place: ours[place] for place in theirs} == theirs
