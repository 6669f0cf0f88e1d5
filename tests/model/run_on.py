"""What a warp does between a bad access and the moment at which the GPU stops it."""

from enum import Enum, auto

from . import opcodes
from .dump import Code
from .lane import Lane
from .sass import INSTRUCTION_SIZE, ZERO_REGISTER, Address, Instruction, Register
from .scene import ScenarioError, Scene
from .warp import Reason, Warp, enabled_lanes

# Real lanes have been seen this far past the error PC. In a loop, they can run longer than that.
FARTHEST_RUN_ON = 0xC50
MOST_STEPS = 3 * FARTHEST_RUN_ON // INSTRUCTION_SIZE

BadAccesses = list[tuple[Lane, int, int]]  # each with its lane, PC and address


class Aftermath(Enum):
    """What is left of the guilty warp when the dump is taken."""

    ANY = auto()
    ADDRESS_INTACT = auto()
    ADDRESS_OVERWRITTEN = auto()
    BEFORE_ERROR_PC = auto()  # it has gone round a loop
    WARP_EXITED = auto()


def exception_for(scene: Scene, access: opcodes.Access) -> Code:
    if access.misaligned:
        return Code.MISALIGNED_ADDRESS
    if access.space != "global":
        return Code.OUT_OF_RANGE_ADDRESS
    return Code.MMU_FAULT if scene.shape.mmu_fault else Code.ILLEGAL_ADDRESS


def run_past_fault(
    scene: Scene, warp: Warp, guilty: list[Lane], aftermath: Aftermath
) -> BadAccesses:
    """The warp goes on through branches, loops and further bad accesses. It does not exit."""
    instruction, error_pc = warp.next_instruction(), guilty[0].pc
    address = opcodes.access_of(guilty[0], instruction).address
    completes = {
        Aftermath.ADDRESS_INTACT: False,
        Aftermath.ADDRESS_OVERWRITTEN: True,
        Aftermath.BEFORE_ERROR_PC: True,
    }.get(aftermath, scene.shape.load_completes)
    untouchable = set()
    if aftermath is Aftermath.ADDRESS_INTACT:
        untouchable |= _registers(instruction.address, 2)
    made = _addresses(warp, guilty)
    untouchable |= _pass_access(warp, guilty, completes)

    is_bounded = aftermath in (Aftermath.ANY, Aftermath.ADDRESS_INTACT)
    steps = scene.rng.randint(1, scene.rng.choice((12, MOST_STEPS // 3, MOST_STEPS)))
    for _ in range(steps if is_bounded else MOST_STEPS):
        pc = warp.active_lanes()[0].pc
        if aftermath is Aftermath.BEFORE_ERROR_PC and pc < error_pc:
            return made
        if pc - error_pc >= FARTHEST_RUN_ON or _must_wait(warp, untouchable):
            break
        try:
            stop = warp.step()
        except NotImplementedError:
            break
        if stop and stop.reason is Reason.FAULT:
            made += _addresses(warp, stop.lanes)
            untouchable |= _pass_access(warp, stop.lanes, completes)
        elif stop or not warp.active_lanes():
            break
    if aftermath is Aftermath.BEFORE_ERROR_PC:
        raise ScenarioError(f"no loop leads back over {instruction.text}")
    is_intact = opcodes.access_of(guilty[0], instruction).address == address
    if aftermath is Aftermath.ADDRESS_OVERWRITTEN and is_intact:
        raise ScenarioError(f"nothing overwrites the address of {instruction.text}")
    return made


def _addresses(warp: Warp, lanes: list[Lane]) -> BadAccesses:
    instruction = warp.next_instruction()
    return [(lane, lane.pc, opcodes.access_of(lane, instruction).address) for lane in lanes]


def _pass_access(warp: Warp, guilty: list[Lane], completes: bool) -> set[tuple[bool, int]]:
    """Returns the registers of a result that never comes."""
    instruction, active = warp.next_instruction(), warp.active_lanes()
    target = instruction.operands[0] if instruction.opcode in opcodes.LOADS else None
    for lane in enabled_lanes(active, instruction) if completes or not target else []:
        if lane not in guilty:
            opcodes.execute(lane, instruction)
        elif target:
            lane.write(target, 0, instruction.bits)
    for lane in active:
        lane.pc += INSTRUCTION_SIZE
    return set() if completes else _registers(target, max(instruction.bits // 32, 1))


def _must_wait(warp: Warp, untouchable: set[tuple[bool, int]]) -> bool:
    instruction = warp.next_instruction()
    if instruction.opcode in ("EXIT", "BAR"):
        return bool(enabled_lanes(warp.active_lanes(), instruction))
    return any(untouchable & _registers(part, _width(instruction)) for part in instruction.operands)


def _width(instruction: Instruction) -> int:
    return 4 if instruction.bits == 128 else 2


def _registers(operand: object, width: int) -> set[tuple[bool, int]]:
    """(is uniform, number) of the registers that an operand up to `width` words wide covers."""
    firsts = operand.registers if isinstance(operand, Address) else [operand]
    return {
        (first.uniform, first.number + word)
        for first in firsts
        for word in range(width)
        if isinstance(first, Register) and first.number != ZERO_REGISTER
    }
