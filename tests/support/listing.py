"""Compare the decoder with nvdisasm on raw machine code."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from support.product import tool

INSTRUCTION_SIZE = 16
NOP = (0x000FC000000000000000000000007918).to_bytes(INSTRUCTION_SIZE, "little")
LINE = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(.*?)\s*;")
DECIMAL = re.compile(r"(?<= )-?\d[\d.]*(?:e[-+]\d+)?(?=,|$)")

# Spellings that differ without a difference in meaning.
SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\.reuse", ""),
        (r"(IMAD)\.(?:MOV|SHL|IADD)", r"\1"),  # nvdisasm's nicknames for special cases
        (r"\] \[", "]["),
        (r" +,", ","),
        (r"(c\[\w+\])\[(?:U?RZ|0x0)\]", r"\1[0]"),
        (r"\+URZ|\bRZ\.U32\+", ""),  # a term that is zero
        (r"SNAN", "QNAN"),
        (r"(\.H\d_H\d)\|", r"|\1"),
        (r"((?:RET|BRXU?|CALL)\S* (?:!?P\w, )?U?R\w+) ", r"\1, "),
    )
]


def normalised(text):
    for pattern, replacement in SPELLINGS:
        text = pattern.sub(replacement, text)
    return DECIMAL.sub(lambda number: repr(float(number[0])), text)


def agree(ours, theirs):
    if ours == theirs:
        return True
    if re.search(r"SR\d+$", ours):  # a special register that the decoder gives only a number
        return ours.rpartition(" ")[0] == theirs.rpartition(" ")[0]
    return normalised(ours) == normalised(theirs)


def nvdisasm_lines(nvdisasm, arch, path: Path):
    """The text of each instruction, or None where nvdisasm finds it illegal."""
    code, illegal = bytearray(path.read_bytes()), set()
    legal = path.with_suffix(".legal")
    while True:
        legal.write_bytes(code)
        command = [nvdisasm, "-b", f"SM{arch}", "-ndf", legal]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        refused = {int(at, 16) for at in re.findall(r"at address 0x([0-9a-f]+)", result.stderr)}
        if not refused:
            result.check_returncode()
            break
        illegal |= refused
        for at in refused:
            code[at : at + INSTRUCTION_SIZE] = NOP
    texts = {int(at, 16): text for at, text in LINE.findall(result.stdout)}
    offsets = range(0, len(code), INSTRUCTION_SIZE)
    return [None if at in illegal else texts.get(at) for at in offsets]


def mnemonic(text):
    return re.match(r"(?:@\S+ )?(\w+)", text)[1]


@dataclass
class Comparison:
    agreed: Counter = field(default_factory=Counter)  # by mnemonic
    unclaimed: Counter = field(default_factory=Counter)
    differences: list = field(default_factory=list)

    def add(self, nvdisasm, arch, path):
        ours = tool("disassemble", arch, path).splitlines()
        for mine, theirs in zip(ours, nvdisasm_lines(nvdisasm, arch, path), strict=True):
            if theirs is None:
                continue
            if mine.startswith("?"):
                self.unclaimed[mnemonic(theirs)] += 1
            elif agree(mine, theirs):
                self.agreed[mnemonic(theirs)] += 1
            else:
                self.differences.append((arch, mine, theirs))
