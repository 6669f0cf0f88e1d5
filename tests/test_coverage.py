"""How much of the memory instructions in real libraries the decoder knows."""

import re
from collections import Counter

import numpy
import pytest

from model import elf, toolchain
from model.libtorch import cubins_in
from support.listing import INSTRUCTION_SIZE, agree, mnemonic, nvdisasm_lines
from support.product import tool

LIBRARIES = {
    "libtorch": ["libtorch-2.10.0/lib/libtorch_cuda.so"],
    "torch-wheel": ["torch-wheel/torch/lib/libtorch_cuda.so"],
    "cublas": ["cublas/lib/libcublas.so.13", "cublas/lib/libcublasLt.so.13"],
}
# Generic ones count too, since they mostly reach global memory. Bulk copies are tallied apart.
GLOBAL = re.compile(r"(LDG|STG|LD|ST|LDGSTS|ATOM|ATOMG|RED|REDG)$")
BULK = re.compile(r"UTMA(LDG|STG|REDG|PF)|UBLK")
OPCODE_MASK, UNSCHEDULED_MASK = 0xFFF, 2**41 - 1
WORDS = numpy.dtype([("low", "<u8"), ("high", "<u8")])


def code_of(library, arch):
    for path in LIBRARIES[library]:
        for cubin in cubins_in(toolchain.installed(path, "check-long"), arch):
            sections = [
                each.contents(cubin)
                for each in elf.read_sections(cubin)
                if each.is_code and each.name.startswith(".text.")
            ]
            yield numpy.frombuffer(b"".join(sections), WORDS)


def listed(instructions, arch, path):
    path.write_bytes(b"".join(instructions))
    return nvdisasm_lines(toolchain.nvdisasm(), arch, path)


def census(library, arch, path):
    """nvdisasm names each opcode. Gives the global instructions' counts, and the other totals."""
    counts, totals, names, examples = Counter(), Counter(), {}, {}
    for code in code_of(library, arch):
        opcodes = code["low"] & OPCODE_MASK
        present, firsts, sizes = numpy.unique(opcodes, return_index=True, return_counts=True)
        new = {
            int(opcode): code[first].tobytes()
            for opcode, first in zip(present, firsts)
            if opcode not in names
        }
        if new:
            names |= {
                opcode: mnemonic(text or "illegal")
                for opcode, text in zip(new, listed(new.values(), arch, path))
            }
        totals["all"] += len(code)
        totals["bulk"] += sum(
            int(size) for opcode, size in zip(present, sizes) if BULK.match(names[opcode])
        )
        chosen = code[
            numpy.isin(opcodes, [opcode for opcode, name in names.items() if GLOBAL.match(name)])
        ]
        keys = list(zip(chosen["low"].tolist(), (chosen["high"] & UNSCHEDULED_MASK).tolist()))
        counts.update(keys)
        raw = chosen.tobytes()
        for index, key in enumerate(keys):
            if key not in examples:
                examples[key] = raw[INSTRUCTION_SIZE * index : INSTRUCTION_SIZE * (index + 1)]
    return {examples[key]: count for key, count in counts.items()}, totals


@pytest.mark.long
@pytest.mark.parametrize("arch", [80, 90, 120])
@pytest.mark.parametrize("library", LIBRARIES)
def test_global_memory_instructions_decode_as_nvdisasm_reads_them(library, arch, tmp_path):
    path, agreed, unclaimed, different = tmp_path / "code", 0, Counter(), []
    counts, totals = census(library, arch, path)
    theirs = listed(counts, arch, path)
    for (raw, count), ours, text in zip(
        counts.items(), tool("disassemble", arch, path).splitlines(), theirs, strict=True
    ):
        if ours.startswith("?"):
            unclaimed[re.sub(r"\d+|@\S+ ", "", text) + f" {raw[1] & 15:x}{raw[0]:02x}"] += count
        elif agree(ours, text):
            agreed += count
        else:
            different.append((ours, text))
    total = sum(counts.values())
    print(
        f"{library}, sm_{arch}: {agreed:,} of {total:,} agree; "
        f"{totals['bulk']:,} bulk copies; {totals['all']:,} instructions in all"
    )
    print("not claimed:", unclaimed.most_common(6))
    assert different[:10] == []
    assert agreed >= 0.999 * total > 10_000
