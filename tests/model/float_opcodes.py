"""What each floating-point instruction does to one lane. MUFU is exact here, unlike on a GPU."""

import math
from collections.abc import Callable
from fractions import Fraction

from .lane import Lane, from_float, mask, to_float, to_signed
from .opcodes import COMPARISONS, handles, write_comparison
from .sass import Instruction, Literal, Operand, Predicate

WIDTHS = {"F16": 16, "BF16": 16, "F32": 32, "F64": 64}
SMALLEST_NORMAL = 2.0**-126
TO_WHOLE = {"TRUNC": math.trunc, "FLOOR": math.floor, "CEIL": math.ceil}


def _decode(bits: int, kind: str) -> float:
    return to_float(bits << 16) if kind == "BF16" else to_float(bits, WIDTHS[kind])


def _encode(number: float | Fraction | int, kind: str, instruction: Instruction) -> int:
    """The bits of an exact result, rounded as the instruction says."""
    if number != number:
        return mask(WIDTHS[kind] - 1)
    try:
        bits = from_float(float(number), 32 if kind == "BF16" else WIDTHS[kind])
    except OverflowError:
        bits = from_float(math.inf if number > 0 else -math.inf, WIDTHS[kind])
    if kind == "BF16":
        bits = bits + 0x7FFF + (bits >> 16 & 1) >> 16
    if not instruction.has("RZ", "RM", "RP") or _decode(bits, kind) == number:
        return bits
    is_outward = instruction.has("RP" if number > 0 else "RM")
    is_too_far = abs(_decode(bits, kind)) > abs(number)
    return bits + (is_outward and not is_too_far) - (is_too_far and not is_outward)


def _read(lane: Lane, operand: Operand, kind: str = "F32", half: int = 0) -> float:
    """`half` is the one that a 16-bit operand gives unless it names another."""
    if isinstance(operand, Literal):
        return float(operand.text.replace("QNAN", "nan"))
    half = {"H0_H0": 0, "H1_H1": 1, "H1": 1}.get(operand.suffix, half)
    kind = "F32" if operand.suffix == "F32" else kind
    bits = lane.raw(operand, max(WIDTHS[kind], 32))
    number = _decode(bits >> 16 * half & mask(16) if WIDTHS[kind] == 16 else bits, kind)
    number = abs(number) if operand.absolute else number
    return -number if operand.prefix == "-" else number


def _sources(lane: Lane, instruction: Instruction, operands: list, kind: str) -> list[float]:
    numbers = [_read(lane, operand, kind) for operand in operands]
    if instruction.has("FTZ") and kind == "F32":
        return [math.copysign(0, x) if abs(x) < SMALLEST_NORMAL else x for x in numbers]
    return numbers


def _kinds(instruction: Instruction) -> list[str]:
    return [modifier for modifier in instruction.modifiers if modifier in WIDTHS]


def _own_kind(instruction: Instruction) -> str:
    return "F64" if instruction.opcode.startswith("D") else "F32"


def _write(lane: Lane, instruction: Instruction, number: float | Fraction, kind: str) -> None:
    if instruction.has("SAT"):
        number = min(max(number, 0), 1) if number == number else 0
    if instruction.has("FTZ") and 0 < abs(number) < SMALLEST_NORMAL:
        number = math.copysign(0, number)
    lane.write(instruction.operands[0], _encode(number, kind, instruction), WIDTHS[kind])


ARITHMETIC: dict[str, Callable[..., float]] = {
    "ADD": lambda a, b: a + b,
    "MUL": lambda a, b: a * b,
    "FMA": lambda a, b, c: a * b + c,
}
SCALES = {"D2": 0.5, "D4": 0.25, "D8": 0.125, "M2": 2, "M4": 4, "M8": 8}


@handles("FADD", "FMUL", "FFMA", "DADD", "DMUL", "DFMA")
def _arithmetic(lane: Lane, instruction: Instruction) -> None:
    kind, function = _own_kind(instruction), ARITHMETIC[instruction.opcode[-3:]]
    numbers = _sources(lane, instruction, instruction.operands[1:], kind)
    numbers[0] *= next((SCALES[name] for name in instruction.modifiers if name in SCALES), 1)
    result = function(*numbers)
    needs_exact = instruction.opcode == "DFMA" or instruction.has("RZ", "RM", "RP")
    if needs_exact and all(map(math.isfinite, numbers)):
        result = function(*map(Fraction, numbers)) or result  # a fraction has no -0
    _write(lane, instruction, result, kind)


def _holds(test: str, left: float, right: float) -> bool:
    if math.isnan(left) or math.isnan(right):
        return test == "NAN" or test.endswith("U")
    return test == "NUM" or test != "NAN" and COMPARISONS[test[:2]](left, right)


@handles("FSETP", "DSETP")
def _compare(lane: Lane, instruction: Instruction) -> None:
    numbers = _sources(lane, instruction, instruction.operands[2:4], _own_kind(instruction))
    write_comparison(lane, instruction, _holds(instruction.modifiers[0], *numbers))


@handles("FSET")
def _compare_to_number(lane: Lane, instruction: Instruction) -> None:
    target, *sources, other = instruction.operands
    if not (instruction.has("BF") and instruction.has("AND")):
        raise NotImplementedError(instruction.text)
    holds = _holds(instruction.modifiers[1], *_sources(lane, instruction, sources, "F32"))
    lane.write(target, from_float(holds and lane.test(other)))


@handles("FSEL")
def _select(lane: Lane, instruction: Instruction) -> None:
    """The compiler also selects halves of doubles with it, so a NaN keeps its bits."""
    target, if_true, if_false, condition = instruction.operands
    chosen = if_true if lane.test(condition) else if_false
    if isinstance(chosen, Literal) or chosen.prefix or chosen.absolute:
        lane.write(target, from_float(_read(lane, chosen)))
    else:
        lane.write(target, lane.raw(chosen))


@handles("FMNMX")
def _minimum_or_maximum(lane: Lane, instruction: Instruction) -> None:
    _, *sources, takes_minimum = instruction.operands
    numbers = [x for x in _sources(lane, instruction, sources, "F32") if not math.isnan(x)]
    if instruction.has("NAN") and len(numbers) < len(sources):
        numbers = []
    chosen = (min if lane.test(takes_minimum) else max)(numbers, default=math.nan)
    _write(lane, instruction, chosen, "F32")


@handles("FCHK")
def _check_division(lane: Lane, instruction: Instruction) -> None:
    """Whether a division needs its slow path, which is right for all numbers."""
    flag, *sources = instruction.operands
    lane.write(flag, not all(2.0**-60 < abs(_read(lane, source)) < 2.0**60 for source in sources))


def _reciprocal(number: float) -> float:
    return 1 / number if number else math.copysign(math.inf, number)


def _root(number: float) -> float:
    return math.sqrt(number) if number >= 0 else math.nan


TRANSCENDENTALS: dict[str, Callable[[float], float]] = {
    "RCP": _reciprocal,
    "SQRT": _root,
    "RSQ": lambda x: _reciprocal(_root(x)),
    "EX2": lambda x: math.inf if x > 128 else 2.0**x,
    "LG2": lambda x: math.log2(x) if x > 0 else -math.inf if x == 0 else math.nan,
    "SIN": lambda x: math.sin(math.tau * x) if math.isfinite(x) else math.nan,
    "COS": lambda x: math.cos(math.tau * x) if math.isfinite(x) else math.nan,
    "TANH": math.tanh,
}


@handles("MUFU")
def _transcendental(lane: Lane, instruction: Instruction) -> None:
    target, source = instruction.operands
    name = instruction.modifiers[0]
    if not name.endswith("64H"):
        _write(lane, instruction, TRANSCENDENTALS[name](_read(lane, source)), "F32")
        return
    # It takes and gives the upper word of a double.
    number = (
        _read(lane, source) if isinstance(source, Literal) else to_float(lane.raw(source) << 32, 64)
    )
    lane.write(target, from_float(TRANSCENDENTALS[name[:3]](number), 64) >> 32)


# Conversions


def _is_signed(instruction: Instruction) -> bool:
    return not instruction.has("U8", "U16", "U32", "U64")


@handles("I2F", "I2FP")
def _from_integer(lane: Lane, instruction: Instruction) -> None:
    source, bits = instruction.operands[1], instruction.bits
    shift = {"B1": 8, "B2": 16, "B3": 24, "H1": 16}.get(getattr(source, "suffix", ""), 0)
    value = lane.read(source, max(bits, 32)) >> shift & mask(bits)
    number = to_signed(value, bits) if _is_signed(instruction) else value
    _write(lane, instruction, number, [*_kinds(instruction), "F32"][0])


def _whole(number: float, instruction: Instruction) -> int:
    return next((TO_WHOLE[name] for name in TO_WHOLE if instruction.has(name)), round)(number)


@handles("F2I")
def _to_integer(lane: Lane, instruction: Instruction) -> None:
    target, source = instruction.operands
    bits, number = instruction.bits, _read(lane, source, [*_kinds(instruction), "F32"][0])
    lowest = -(1 << bits - 1) if _is_signed(instruction) else 0
    limited = 0 if math.isnan(number) else max(lowest, min(number, lowest + mask(bits)))
    lane.write(target, _whole(limited, instruction), bits)


@handles("FRND")
def _round(lane: Lane, instruction: Instruction) -> None:
    kind = [*_kinds(instruction), "F32"][0]
    number = _read(lane, instruction.operands[1], kind)
    if math.isfinite(number):
        number = math.copysign(_whole(number, instruction), number)
    _write(lane, instruction, number, kind)


@handles("F2F")
def _convert(lane: Lane, instruction: Instruction) -> None:
    to, source = _kinds(instruction)
    _write(lane, instruction, _read(lane, instruction.operands[1], source), to)


@handles("F2FP")
def _pack_halves(lane: Lane, instruction: Instruction) -> None:
    if not instruction.has("PACK_AB") or len(instruction.operands) != 3:
        raise NotImplementedError(instruction.text)
    target, *sources = instruction.operands
    kind = "BF16" if instruction.has("BF16") else "F16"
    high, low = (_encode(_read(lane, source), kind, instruction) for source in sources)
    lane.write(target, high << 16 | low)


# Pairs of 16-bit numbers


def _halves(lane: Lane, instruction: Instruction, operands: list) -> list[list[float]]:
    """The sources of the low half, and those of the high one. A literal pair is high, then low."""
    kind, rest = "BF16" if instruction.has("BF16_V2") else "F16", list(operands)
    low, high = [], []
    while rest:
        upper = rest.pop(0)
        lower = rest.pop(0) if isinstance(upper, Literal) else upper
        low.append(_read(lane, lower, kind, 0))
        high.append(_read(lane, upper, kind, 1))
    return [low, high]


@handles("HADD2", "HMUL2", "HFMA2")
def _half_arithmetic(lane: Lane, instruction: Instruction) -> None:
    target, *sources = instruction.operands
    function = ARITHMETIC[instruction.opcode[1:4]]
    low, high = (function(*numbers) for numbers in _halves(lane, instruction, sources))
    if instruction.has("F32"):
        _write(lane, instruction, low, "F32")
        return
    kind = "BF16" if instruction.has("BF16_V2") else "F16"
    lane.write(target, _encode(high, kind, instruction) << 16 | _encode(low, kind, instruction))


@handles("HSETP2")
def _compare_halves(lane: Lane, instruction: Instruction) -> None:
    sources = [operand for operand in instruction.operands if not isinstance(operand, Predicate)]
    if not instruction.has("AND") or instruction.has("H_AND"):
        raise NotImplementedError(instruction.text)
    test = instruction.modifiers[instruction.has("BF16_V2")]
    other = lane.test(instruction.operands[-1])
    for flag, numbers in zip(instruction.operands, _halves(lane, instruction, sources)):
        lane.write(flag, _holds(test, *numbers) and other)
