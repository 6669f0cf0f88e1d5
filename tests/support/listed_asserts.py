"""The text of asserts, worked out from nvdisasm's listing and the model's loader alone."""

import re
import struct

from model import toolchain
from model.cubin import Cubin, Module
from model.sass import Constant, Literal, Register, parse_instruction

BASE, ASSERT_ROUTINE = 1 << 40, 1 << 50
MESSAGE, FILE, LINE = 4, 6, 8
MOVES = ("MOV", "UMOV", "R2UR", "LDC", "ULDC", "LDCU")


class Constants:
    """The registers that hold a constant, within one basic block."""

    def __init__(self, address_bank):
        self.bank, self.words = address_bank, {}

    def read(self, operand, word=0):
        match operand:
            case Literal(text=text) if re.fullmatch(r"-?0x\w+", text):
                return int(text, 0) >> 32 * word & 0xFFFFFFFF
            case Register(number=255):
                return 0
            case Register(prefix=""):
                return self.words.get((operand.uniform, operand.number + word))
            case Constant(bank=4, address=address):
                terms = [address.offset, 4 * word, *map(self.read, address.registers)]
                return None if None in terms else struct.unpack_from("<I", self.bank, sum(terms))[0]
        return None

    def pair(self, number):
        low, high = (self.read(Register(number), word) for word in range(2))
        return None if low is None or high is None else high << 32 | low

    def execute(self, instruction):
        targets = [operand for operand in instruction.operands[:2] if isinstance(operand, Register)]
        if (
            not targets
            or instruction.opcode.startswith(("ST", "RED"))
            or "SETP" in instruction.opcode
        ):
            return
        width = max(
            instruction.bits // 32,
            1
            + (
                instruction.has("WIDE")
                or instruction.opcode in ("CS2R", "LEPC", "DADD", "DMUL", "DFMA")
            ),
        )
        values = [None] * width
        is_move = instruction.opcode in MOVES or (
            instruction.opcode == "IMAD"
            and ", RZ, RZ, " in instruction.text
            and not instruction.has("X", "WIDE")
        )
        if is_move and not instruction.guard:
            values = [self.read(instruction.operands[-1], word) for word in range(width)]
        elif (
            instruction.opcode == "HFMA2"
            and "-RZ, RZ," in instruction.text
            and not instruction.guard
        ):
            high, low = (float(half.text) for half in instruction.operands[3:])
            values = struct.unpack("<I", struct.pack("<2e", low, high))
        for word, value in enumerate(values):
            self.words[targets[0].uniform, targets[0].number + word] = value


def listed_asserts(path):
    """{(section, offset): (line, file, condition)} where the call's own basic block tells."""
    module = Module(Cubin(path), BASE, {"__assertfail": ASSERT_ROUTINE})
    strings, start = module.contents(".nv.global.init"), module.section_addresses[".nv.global.init"]
    bank, sites, section, block = module.contents(".nv.constant4"), {}, None, []
    for line in toolchain.disassemble(path).splitlines():
        if match := re.match(r"\s+\.section\s+([^,]+)", line):
            section = match[1]
        elif line.endswith(":"):
            block = []
        elif match := re.match(r"\s+/\*([0-9a-f]{4,})\*/\s+(.*?)\s*;", line):
            if "CALL" not in match[2]:
                block.append(match[2])
                continue
            if "CALL.ABS" in match[2]:
                constants = Constants(bank)
                for text in block[-60:]:
                    constants.execute(parse_instruction(text))
                callee = constants.pair(parse_instruction(match[2]).operands[-1].number)
                addresses, number = (
                    [constants.pair(FILE), constants.pair(MESSAGE)],
                    constants.read(Register(LINE)),
                )
                if callee == ASSERT_ROUTINE and None not in (*addresses, number):
                    texts = (
                        strings[address - start :].partition(b"\0")[0].decode()
                        for address in addresses
                    )
                    sites[section, int(match[1], 16)] = (str(number), *texts)
            block = []
    return sites
