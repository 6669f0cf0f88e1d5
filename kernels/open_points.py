"""What no public source says about the driver's dumps, settled from those of programs/probes.cu."""

import re
import struct
from collections.abc import Iterator

from dump_file import Elf

Answer = tuple[str, str]  # a question, and what this dump says about it

# As in probes.cu.
MARKS, ASSERT_LINE, LOAD_MARK = [0xC0DE0000 + i for i in range(6)], 7777, 0xFEEDFAC8
SMALL_ALLOCATION, CONDITION = 1000, b"is_fine\0"
LINE_REGISTER, ASSERT_EXCEPTION, INSTRUCTION_SIZE = 8, 12, 16
RELOCATION_TYPES = (4, 9)
CALL_OPCODES = (0x343, 0x943)


def yes_or_no(truth: object) -> str:
    return "yes" if truth else "no"


def words(data: bytes) -> list[int]:
    return [word for (word,) in struct.iter_unpack("<I", data[: len(data) // 4 * 4])]


class Probe:
    """A dump of a launch with one thread."""

    def __init__(self, dump: Elf) -> None:
        self.dump = dump
        _, _, warp = dump.rows("warps")[0]
        self.error_pc, self.is_broken, self.has_error_pc, self.syscall_lanes = struct.unpack_from(
            "<Q12x2I20xI", warp
        )
        table, row, lane = dump.rows("lanes")[0]
        self.pc, self.exception, self.syscall_depth = struct.unpack_from("<Q24xI4xI", lane)
        self.registers = words(dump.child(table, row, "registers"))
        self.stack = words(dump.child(table, row, "local"))
        self.sm_exception = max(words(sm)[2] for _, _, sm in dump.rows("sms"))

    def opcode_at(self, address: int) -> int | None:
        for cubin in self.dump.cubins("relocated-image"):
            for code in cubin.code():
                if code.address and code.holds(address):
                    return words(cubin.contents(code)[address - code.address :][:4])[0] & 0xFFF
        return None

    def marking(self) -> str:
        return (
            f"exception {self.exception} on the lane and {self.sm_exception} on the SM; "
            f"error PC: {yes_or_no(self.has_error_pc)}; broken: {yes_or_no(self.is_broken)}; "
            f"in a syscall: {yes_or_no(self.syscall_lanes or self.syscall_depth)}"
        )


def about_layout(dump: Elf, addresses: dict[str, int]) -> Iterator[Answer]:
    memory = dump.of_kind("managed", "global")
    size = next((each.size for each in memory if each.holds(addresses["small"])), 0)
    kind = "a pool" if size > 4 * SMALL_ALLOCATION else "one allocation" if size else "absent"
    yield "Is a memory section one allocation or a pool?", f"{kind} ({size} bytes around 1,000)"
    yield (
        "Is pinned memory in the dump?",
        yes_or_no(any(each.holds(addresses["pinned"]) for each in memory)),
    )
    yield (
        "Do the section headers come first?",
        yes_or_no(all(dump.table_offset < each.offset for each in memory)),
    )


def about_code(dump: Elf) -> Iterator[Answer]:
    loaded, compiled = dump.cubins("relocated-image"), dump.cubins("image")
    sections = [(cubin, section) for cubin in loaded for section in cubin.sections]
    yield (
        "Does the loaded image keep its relocations?",
        yes_or_no(
            any(section.type in RELOCATION_TYPES and section.size for _, section in sections)
        ),
    )
    yield (
        "Does the loaded image keep its strings?",
        yes_or_no(any(CONDITION in cubin.contents(section) for cubin, section in sections)),
    )
    originals = {cubin.contents(code) for cubin in compiled for code in cubin.code()}
    if originals:
        codes = (cubin.contents(code) for cubin in loaded for code in cubin.code())
        yield "Are its instructions patched?", yes_or_no(not originals.issuperset(codes))


def about_assert(probe: Probe) -> Iterator[Answer]:
    yield "How is an assert marked?", probe.marking()
    if probe.opcode_at(probe.pc) is None:
        place = "in the driver's code"
    elif probe.opcode_at(probe.pc - INSTRUCTION_SIZE) in CALL_OPCODES:
        place = "just after its call"
    else:
        place = "at its call" if probe.opcode_at(probe.pc) in CALL_OPCODES else "elsewhere"
    yield "Where does an asserting thread stand?", place
    yield (
        "Do an assert's argument registers survive?",
        yes_or_no(probe.registers[LINE_REGISTER : LINE_REGISTER + 1] == [ASSERT_LINE]),
    )
    kept, spilled = (
        sum(mark in found for mark in MARKS) for found in (probe.registers, probe.stack)
    )
    yield (
        "Are preserved registers intact, or spilled?",
        f"of {len(MARKS)} values, {kept} are in registers and {spilled} on the stack",
    )


def about_load(probe: Probe) -> Iterator[Answer]:
    yield "How is a bad access marked?", probe.marking()
    yield "Does a faulting load write its result?", yes_or_no(LOAD_MARK not in probe.registers)


def answers_from(dump: Elf | None, case: str, level: str, output: str) -> Iterator[Answer]:
    """`output` is what the probe printed, and `level` names the driver's settings in capture."""
    if level == "recorded":
        yield "Does a job with a CUPTI subscriber write a dump?", yes_or_no(dump)
    if level == "unknown-flag":
        yield "Is a dump written despite an unknown flag?", yes_or_no(dump)
    if not dump:
        return
    if case == "assert" and level.startswith(("no-", "light")):
        yield (
            f"Are the parameters there at the level {level}?",
            yes_or_no(dump.of_kind("parameters")),
        )
    if level != "full":
        return
    if not dump.rows("lanes"):
        yield f"Is the failed warp in the dump ({case})?", "no"
    elif case == "assert":
        yield from about_assert(Probe(dump))
    else:
        yield from about_load(Probe(dump))
    if case == "assert":
        printed = re.findall(r"^probe (\w+) (\w+)$", output, re.MULTILINE)
        yield from about_layout(dump, {name: int(address, 16) for name, address in printed})
        yield from about_code(dump)
