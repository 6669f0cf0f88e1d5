"""What each data instruction does to one lane. Control flow and exchanges are in warp.py.

Only what the scenarios need is here; anything else raises NotImplementedError.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace

from .lane import Lane, from_float, mask, to_float, to_signed
from .memory import LOCAL_WINDOW, SHARED_WINDOW, WINDOW_SIZE, Region
from .sass import TRUE_PREDICATE, Instruction, Operand, Predicate, Register

Handler = Callable[[Lane, Instruction], None]
HANDLERS: dict[str, Handler] = {}

# opcode -> address space; None is a generic address
LOADS = {"LDG": "global", "LDS": "shared", "LDL": "local", "LD": None}
STORES = {"STG": "global", "STS": "shared", "STL": "local", "ST": None}
ATOMICS = {"RED": "global", "REDG": "global", "ATOMG": "global", "ATOM": None}
COPIES = {"LDGSTS": "global"}
MEMORY_OPCODES = LOADS | STORES | ATOMICS | COPIES

COMPARISONS = {
    "EQ": operator.eq,
    "NE": operator.ne,
    "LT": operator.lt,
    "LE": operator.le,
    "GT": operator.gt,
    "GE": operator.ge,
}


def is_uniform(instruction: Instruction) -> bool:
    """Whether it runs once for the whole warp."""
    return instruction.opcode.startswith("U") or instruction.opcode in ("S2UR", "R2UR", "LDCU")


def execute(lane: Lane, instruction: Instruction) -> None:
    handler = HANDLERS.get(instruction.opcode.removeprefix("U"))
    if handler is None:
        raise NotImplementedError(instruction.text)
    handler(lane, instruction)


def handles(*opcodes: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(opcodes, handler))
        return handler

    return register


# Memory


@dataclass(frozen=True)
class Access:
    kind: str
    space: str
    address: int
    size: int
    region: Region | None

    @property
    def misaligned(self) -> bool:
        return self.address % self.size != 0

    @property
    def faults(self) -> bool:
        return self.region is None or self.misaligned

    def load(self) -> int:
        return int.from_bytes(self.region.read(self.address, self.size), "little")

    def store(self, value: int) -> None:
        self.region.write(self.address, (value & mask(8 * self.size)).to_bytes(self.size, "little"))


def access_of(lane: Lane, instruction: Instruction) -> Access:
    opcode, size = instruction.opcode, instruction.bits // 8
    space = MEMORY_OPCODES[opcode]
    address = lane.address(instruction.address, 24 if space in ("shared", "local") else 64)
    if space is None:
        space, address = from_generic(address)
    kind = "read" if opcode in LOADS | COPIES else "write" if opcode in STORES else "atomic"
    return Access(kind, space, address, size, lane.memory(space).find(address, size))


def from_generic(address: int) -> tuple[str, int]:
    for space, window in (("shared", SHARED_WINDOW), ("local", LOCAL_WINDOW)):
        if 0 <= address - window < WINDOW_SIZE:
            return space, address - window
    return "global", address


def _write_loaded(lane: Lane, instruction: Instruction, value: int) -> None:
    if instruction.has("S8", "S16"):
        value = to_signed(value, instruction.bits)
    lane.write(instruction.operands[0], value, instruction.bits)


@handles(*LOADS)
def _load(lane: Lane, instruction: Instruction) -> None:
    _write_loaded(lane, instruction, access_of(lane, instruction).load())


@handles(*COPIES)
def _copy_to_shared(lane: Lane, instruction: Instruction) -> None:
    source, target = access_of(lane, instruction), lane.address(instruction.operands[0], 24)
    lane.shared.find(target).write(target, source.region.read(source.address, source.size))


@handles("LDC", "LDCU")
def _load_constant(lane: Lane, instruction: Instruction) -> None:
    _write_loaded(lane, instruction, lane.read(instruction.operands[1], instruction.bits))


@handles(*STORES)
def _store(lane: Lane, instruction: Instruction) -> None:
    access_of(lane, instruction).store(lane.read(instruction.operands[1], instruction.bits))


@handles(*ATOMICS)
def _atomic_add(lane: Lane, instruction: Instruction) -> None:
    if not instruction.has("ADD") or instruction.has("F16x2", "F64"):
        raise NotImplementedError(instruction.text)
    access = access_of(lane, instruction)
    old, term = access.load(), lane.read(instruction.operands[-1], instruction.bits)
    access.store(
        from_float(to_float(old) + to_float(term)) if instruction.has("F32") else old + term
    )
    if instruction.opcode.startswith("ATOM"):
        lane.write(instruction.operands[0], True)
        lane.write(instruction.operands[1], old, instruction.bits)


# Moves


@handles("MOV", "R2UR")
def _move(lane: Lane, instruction: Instruction) -> None:
    target, source = instruction.operands[:2]
    lane.write(target, lane.read(source, instruction.bits), instruction.bits)


@handles("S2R", "S2UR", "CS2R")
def _read_special(lane: Lane, instruction: Instruction) -> None:
    target, name = instruction.operands
    pair = instruction.opcode == "CS2R" and not instruction.has("32")
    lane.write(target, lane.special(name.text), 64 if pair else 32)


@handles("LEPC")
def _read_pc(lane: Lane, instruction: Instruction) -> None:
    target, *label = instruction.operands
    lane.write(target, lane.read(label[0], 64) if label else lane.pc, 64)


@handles("SEL")
def _select(lane: Lane, instruction: Instruction) -> None:
    target, if_true, if_false, condition = instruction.operands
    chosen = if_true if lane.test(condition) else if_false
    lane.write(target, lane.read(chosen, instruction.bits), instruction.bits)


@handles("PRMT")
def _permute_bytes(lane: Lane, instruction: Instruction) -> None:
    target, low, selectors, high = instruction.operands
    source, result = lane.read(low) | lane.read(high) << 32, 0
    for position in range(4):
        selector = lane.read(selectors) >> 4 * position & 15
        byte = source >> 8 * (selector & 7) & 255
        result |= (255 * (byte >> 7) if selector & 8 else byte) << 8 * position
    lane.write(target, result)


@handles("P2R")
def _pack_predicates(lane: Lane, instruction: Instruction) -> None:
    target, _, background, wanted = instruction.operands
    packed = sum(lane.own.predicates[number] << number for number in range(TRUE_PREDICATE))
    lane.write(target, packed & lane.read(wanted) | lane.read(background) & ~lane.read(wanted))


# Integer arithmetic


def _with_carries(
    lane: Lane, instruction: Instruction
) -> tuple[Operand, list[Operand], list[Operand], int]:
    """Split `target, carries out..., sources..., carries in...`, and add up the last."""
    target, *rest = instruction.operands
    sources = [operand for operand in rest if not isinstance(operand, Predicate)]
    first = rest.index(sources[0])
    carry_in = sum(lane.test(carry) for carry in rest[first + len(sources) :])
    return target, rest[:first], sources, carry_in


def _write_carries(lane: Lane, carries: list[Operand], overflow: int) -> None:
    for position, carry in enumerate(carries):
        lane.write(carry, overflow > position)


@handles("IADD", "IADD3", "VIADD")
def _add(lane: Lane, instruction: Instruction) -> None:
    target, carries, sources, carry_in = _with_carries(lane, instruction)
    total = sum(lane.read(source, instruction.bits) for source in sources) + carry_in
    lane.write(target, total, instruction.bits)
    _write_carries(lane, carries, total >> instruction.bits)


@handles("IMAD")
def _multiply_add(lane: Lane, instruction: Instruction) -> None:
    target, carries, (left, right, addend), carry_in = _with_carries(lane, instruction)
    bits, signed = 64 if instruction.has("WIDE", "HI") else 32, not instruction.has("U32")
    product = lane.read_integer(left, 32, signed) * lane.read_integer(right, 32, signed)
    total = (product & mask(bits)) + lane.read(addend, bits) + carry_in
    if instruction.has("HI"):
        lane.write(target, total >> 32)
    else:
        lane.write(target, total, bits)
    _write_carries(lane, carries, total >> bits)


@handles("LEA")
def _shift_add(lane: Lane, instruction: Instruction) -> None:
    target, carries, (scaled, addend, *high, shift), carry_in = _with_carries(lane, instruction)
    prefix = scaled.prefix
    value = lane.read_integer(replace(scaled, prefix=""), 32, signed=instruction.has("SX32"))
    if high:
        value |= lane.read(high[0]) << 32
    value = value << lane.read(shift) >> (32 if instruction.has("HI") else 0) & mask(32)
    if prefix:
        value = (~value & mask(32)) + (prefix == "-")
    total = value + lane.read(addend) + carry_in
    lane.write(target, total)
    _write_carries(lane, carries, total >> 32)


@handles("SHF")
def _funnel_shift(lane: Lane, instruction: Instruction) -> None:
    target, low, shift, high = instruction.operands
    value = lane.read(low) | lane.read_integer(high, 32, instruction.has("S32", "S64")) << 32
    count = lane.read(shift)
    count = count % instruction.bits if instruction.has("W") else min(count, instruction.bits)
    value = value << count if instruction.has("L") else value >> count
    lane.write(target, value >> 32 if instruction.has("HI") else value)


@handles("SGXT")
def _extend(lane: Lane, instruction: Instruction) -> None:
    target, source, count = instruction.operands
    value, bits = lane.read(source), min(lane.read(count), 32)
    lane.write(
        target, value & mask(bits) if instruction.has("U32") or not bits else to_signed(value, bits)
    )


@handles("IABS")
def _absolute(lane: Lane, instruction: Instruction) -> None:
    target, source = instruction.operands
    lane.write(target, abs(lane.read_integer(source, 32, signed=True)))


@handles("IMNMX", "VIMNMX", "VIADDMNMX")
def _minimum_or_maximum(lane: Lane, instruction: Instruction) -> None:
    operands, bits = instruction.operands, instruction.bits
    target, *sources = [operand for operand in operands if not isinstance(operand, Predicate)]
    last_source = max(i for i, operand in enumerate(operands) if operand is sources[-1])
    signed = not instruction.has("U32", "U64")
    *terms, other = [lane.read_integer(source, bits, signed) for source in sources]
    first = to_signed(sum(terms), bits) if signed else sum(terms) & mask(bits)
    lane.write(target, (min if lane.test(operands[last_source + 1]) else max)(first, other), bits)


@handles("VIMNMX3")
def _extreme_of_three(lane: Lane, instruction: Instruction) -> None:
    target, *sources, takes_minimum = instruction.operands
    numbers = [lane.read_integer(source, 32, not instruction.has("U32")) for source in sources]
    lane.write(target, (min if lane.test(takes_minimum) else max)(numbers))


# Logic and comparisons


def _truth_table(table: int, a: int, b: int, c: int) -> int:
    result = 0
    for row in range(8):
        if table >> row & 1:
            result |= (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
    return result & mask(32)


@handles("LOP3")
def _logic(lane: Lane, instruction: Instruction) -> None:
    *nonzero, target, a, b, c, table, extra = instruction.operands
    result = _truth_table(lane.read(table), lane.read(a), lane.read(b), lane.read(c))
    lane.write(target, result)
    if nonzero:
        lane.write(nonzero[0], result != 0 or lane.test(extra))


@handles("PLOP3")
def _predicate_logic(lane: Lane, instruction: Instruction) -> None:
    first, second, *sources, first_table, second_table = instruction.operands
    inputs = [int(lane.test(source)) for source in sources]
    lane.write(first, _truth_table(lane.read(first_table), *inputs) & 1)
    lane.write(second, _truth_table(lane.read(second_table), *inputs) & 1)


def _write_comparison(lane: Lane, instruction: Instruction, outcome: bool) -> None:
    combine = (
        operator.and_
        if instruction.has("AND")
        else operator.or_
        if instruction.has("OR")
        else operator.xor
    )
    other = lane.test(instruction.operands[4])
    lane.write(instruction.operands[0], combine(outcome, other))
    lane.write(instruction.operands[1], combine(not outcome, other))


@handles("ISETP")
def _compare_integers(lane: Lane, instruction: Instruction) -> None:
    signed = not instruction.has("U32", "U64")
    left, right = (
        lane.read_integer(source, instruction.bits, signed) for source in instruction.operands[2:4]
    )
    outcome = COMPARISONS[instruction.modifiers[0]](left, right)
    if instruction.has("EX") and left == right:  # equal high words: the low words decide
        outcome = lane.test(instruction.operands[5])
    _write_comparison(lane, instruction, outcome)


@handles("FSETP", "DSETP")
def _compare_floats(lane: Lane, instruction: Instruction) -> None:
    bits, test = 64 if instruction.opcode == "DSETP" else 32, instruction.modifiers[0]
    left, right = (lane.read_float(source, bits) for source in instruction.operands[2:4])
    if math.isnan(left) or math.isnan(right):
        outcome = test == "NAN" or test.endswith("U")
    else:
        outcome = test == "NUM" or test != "NAN" and COMPARISONS[test[:2]](left, right)
    _write_comparison(lane, instruction, outcome)


# Floating point

FLOAT_FUNCTIONS: dict[str, Callable[..., float]] = {
    "FADD": operator.add,
    "FMUL": operator.mul,
    "FFMA": lambda a, b, c: a * b + c,
    "DADD": operator.add,
    "DMUL": operator.mul,
}


@handles(*FLOAT_FUNCTIONS)
def _float_arithmetic(lane: Lane, instruction: Instruction) -> None:
    target, *sources = instruction.operands
    opcode = instruction.opcode.removeprefix("U")
    bits = 64 if opcode.startswith("D") else 32
    result = FLOAT_FUNCTIONS[opcode](*(lane.read_float(source, bits) for source in sources))
    lane.write(target, from_float(result, bits), bits)


@handles("FSEL", "FMNMX")
def _choose_float(lane: Lane, instruction: Instruction) -> None:
    target, left, right, condition = instruction.operands
    choices = [lane.read_float(left), lane.read_float(right)]
    if instruction.opcode == "FMNMX":
        choices.sort()
    lane.write(target, from_float(choices[0 if lane.test(condition) else 1]))


@handles("FCHK")
def _check_division(lane: Lane, instruction: Instruction) -> None:
    lane.write(instruction.operands[0], False)  # the fast path suits all the data we plant


@handles("MUFU")
def _transcendental(lane: Lane, instruction: Instruction) -> None:
    target, source = instruction.operands
    if not instruction.has("RCP"):
        raise NotImplementedError(instruction.text)
    number = lane.read_float(source)
    lane.write(target, from_float(1 / number if number else math.inf))


@handles("I2F", "I2FP")
def _integer_to_float(lane: Lane, instruction: Instruction) -> None:
    target, source = instruction.operands
    value = lane.read_integer(source, instruction.bits, not instruction.has("U16", "U32", "U64"))
    nearest = from_float(float(value))
    lane.write(target, nearest + (instruction.has("RP") and 0 < to_float(nearest) < value))


@handles("F2I")
def _float_to_integer(lane: Lane, instruction: Instruction) -> None:
    target, source = instruction.operands
    if not (instruction.has("TRUNC") and instruction.has("U32", "U64")):
        raise NotImplementedError(instruction.text)
    number = lane.read_float(source)
    value = 0 if math.isnan(number) else int(max(0, min(number, mask(instruction.bits))))
    lane.write(target, value, instruction.bits)


@handles("HADD2")
def _half_to_float(lane: Lane, instruction: Instruction) -> None:
    target, left, right = instruction.operands
    if not instruction.has("F32"):
        raise NotImplementedError(instruction.text)
    lane.write(target, from_float(lane.read_float(left, 16) + lane.read_float(right, 16)))


@handles("HFMA2")
def _constant_from_halves(lane: Lane, instruction: Instruction) -> None:
    """`HFMA2 Rd, -RZ, RZ, high, low` is how the compiler loads a constant on an idle pipe."""
    if "-RZ, RZ," not in instruction.text:
        raise NotImplementedError(instruction.text)
    high, low = (from_float(lane.read_float(half), 16) for half in instruction.operands[3:])
    lane.write(instruction.operands[0], high << 16 | low)


@handles("BMOV")
def _move_barrier(lane: Lane, instruction: Instruction) -> None:
    """Warp keeps convergence barriers per call depth, so there is nothing to save or restore."""
    if isinstance(instruction.operands[0], Register):
        lane.write(instruction.operands[0], 0)


@handles(
    "NOP",
    "YIELD",
    "WARPSYNC",
    "ENDCOLLECTIVE",
    "MEMBAR",
    "ERRBAR",
    "CGAERRBAR",
    "DEPBAR",
    "LDGDEPBAR",
)
def _no_effect(lane: Lane, instruction: Instruction) -> None:
    pass
