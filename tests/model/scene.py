"""The GPU that a scenario sets up: modules, buffers, one launch, and the warps left running."""

import math
import struct
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

from . import toolchain
from .cubin import Cubin, Kernel, Module
from .dump import BlockRecord, Code, Dump, LaneRecord, SmRecord, WarpRecord
from .elf import align_up
from .expected import Expected, any_of, decimal
from .lane import Lane
from .launch import PRINT_ROUTINE_OFFSET, WARP_SIZE, Dim3, Launch, dim3, flatten, unflatten
from .memory import STACK_TOP, Memory, Region
from .sass import Program
from .shape import GPUS, Shape
from .warp import Block, Warp

KERNELS = Path(__file__).resolve().parents[2] / "kernels"
POOL_SIZE, POOL_ALIGNMENT, LARGEST_POOLED = 2 << 20, 512, 256 << 10
CODE_ROOM = 256 << 20
UNIFORM_REGISTERS = 64
HALF = "e"  # the one element type that `array` lacks


class ScenarioError(Exception):
    """The machine code did not do what the scenario planted."""


@dataclass(frozen=True)
class Binary:
    arch: int
    make_cubin: Callable[[], Path]
    source: Path | None = None  # only for kernels that we compile
    build: str = "plain"


@dataclass(frozen=True)
class Buffer:
    """`count` elements of a `struct` type such as "q" or "f"."""

    region: Region
    address: int
    type: str
    count: int

    @property
    def element_size(self) -> int:
        return struct.calcsize(self.type)

    def address_of(self, index: int) -> int:
        return self.address + index * self.element_size

    def bytes_of(self, index: int) -> bytes:
        return self.region.read(self.address_of(index), self.element_size)

    def __getitem__(self, index: int) -> int | float:
        return struct.unpack(self.type, self.bytes_of(index))[0]

    def __setitem__(self, index: int, value: int | float) -> None:
        self.region.write(self.address_of(index), struct.pack(self.type, value))


class Thread(NamedTuple):
    block: Dim3
    thread: Dim3

    @classmethod
    def at(cls, block: int | tuple[int, ...], thread: int | tuple[int, ...]) -> "Thread":
        return cls(dim3(block, 0), dim3(thread, 0))

    @classmethod
    def of(cls, lane: Lane) -> "Thread":
        return cls(lane.block, lane.thread)


Argument = Buffer | int | float | bytes


class Scene:
    launch: Launch

    def __init__(self, binary: Binary, shape: Shape, rng: Random) -> None:
        self.binary, self.shape, self.rng = binary, shape, rng
        self.memory = Memory()
        self.modules: list[Module] = []
        self.busy_sms: list[SmRecord] = []
        self.grid_has_finished = False
        self.bank_regions: dict[int, Region] = {}
        self._next_code = 0x7A0000000000 + (rng.getrandbits(18) << 21)
        self._next_heap = 0x7E0000000000 + (rng.getrandbits(18) << 21)
        if shape.memory_base is not None:
            self._next_code, self._next_heap = shape.memory_base, shape.memory_base + CODE_ROOM
        self._pool = self.region(POOL_SIZE, rng.randbytes(POOL_SIZE)) if shape.pooled else None
        self._pool_used = 0

    # Setting up

    def region(self, size: int, data: bytes = b"") -> Region:
        """A new region, with unmapped space on both sides."""
        start = self._next_heap
        self._next_heap += align_up(size, POOL_SIZE) + POOL_SIZE * self.rng.randint(1, 8)
        return self.memory.add(Region(start, size, bytearray(data)))

    def zeros(self, type: str, count: int, ends_region: bool = False) -> Buffer:
        size = count * struct.calcsize(type)
        if not self._pool or size > LARGEST_POOLED:
            region = self.region(size)
            return Buffer(region, region.start, type, count)
        offset = self._pool_used + POOL_ALIGNMENT * self.rng.randint(0, 16)
        self._pool_used = align_up(offset + size, POOL_ALIGNMENT)
        address = self._pool.end - size if ends_region else self._pool.start + offset
        self._pool.write(address, bytes(size))
        return Buffer(self._pool, address, type, count)

    def buffer(self, type: str, values: Sequence[int | float], ends_region: bool = False) -> Buffer:
        buffer = self.zeros(type, len(values), ends_region)
        packed = struct.pack(f"{len(values)}e", *values) if type == HALF else array(type, values)
        buffer.region.write(buffer.address, bytes(packed))
        return buffer

    def floats(self, count: int, type: str = "f", ends_region: bool = False) -> Buffer:
        """Random numbers strictly between 0 and 1."""
        return self.buffer(type, [self.rng.uniform(0.01, 0.99) for _ in range(count)], ends_region)

    def indices(self, type: str, count: int, bound: int) -> Buffer:
        """Random integers in range(bound)."""
        return self.buffer(type, [self.rng.randrange(bound) for _ in range(count)])

    def far_beyond(self, bound: int) -> int:
        """An index that is too large, and that no register holds by chance."""
        return bound + self.rng.randrange(20_000, 900_000)

    def start(
        self,
        name: str,
        arguments: Sequence[Argument],
        *,
        grid: int | tuple[int, ...],
        block: int | tuple[int, ...],
        instance: str = "",
        dynamic_shared: int = 0,
        is_mangled: bool = True,
    ) -> None:
        """Launch kernel `name`. `instance` is a pattern for what follows it when mangled."""
        cubin = Cubin(self.binary.make_cubin())
        kernel = cubin.kernel(f"{len(name)}{name}{instance}" if is_mangled else f"^{name}$")
        assert_routine = self._reserve_code(1 << 16) + 0x300
        self._load_other_modules(self.shape.other_modules // 2)
        module = self._load(
            cubin,
            {"__assertfail": assert_routine, "vprintf": assert_routine + PRINT_ROUTINE_OFFSET},
            kernel.name if self.shape.lazy_loading else None,
        )
        self._load_other_modules(self.shape.other_modules - self.shape.other_modules // 2)
        listing = toolchain.disassemble(
            cubin.path, None if self.binary.source else kernel.symbol_index, self.binary.arch
        )
        self.launch = Launch(
            self.binary.arch,
            module,
            Program(module, listing),
            self.memory,
            kernel,
            _pack_arguments(kernel, arguments),
            dim3(grid, 1),
            dim3(block, 1),
            dynamic_shared,
            assert_routine,
            self._reserve_code(1 << 16),
        )
        first_bank = bytearray(self.launch.banks[0])
        self.bank_regions = {
            0: self.memory.add(
                Region(self.launch.first_bank, len(first_bank), first_bank, is_constant_bank=True)
            )
        }
        for bank, section in self.launch.bank_sections.items():
            self.bank_regions[bank] = self.memory.find(module.section_addresses[section])

    def start_over(
        self,
        items: int,
        name: str,
        arguments: Sequence[Argument],
        block: int = 128,
        instance: str = "",
    ) -> None:
        """Launch one thread per item."""
        self.start(name, arguments, grid=math.ceil(items / block), block=block, instance=instance)

    def thread_for(self, item: int) -> Thread:
        """The thread whose blockIdx.x * blockDim.x + threadIdx.x is `item`."""
        return Thread.at(*divmod(item, self.launch.block[0]))

    def line_of(self, text: str) -> int:
        lines = self.binary.source.read_text().splitlines()
        (number,) = [number for number, line in enumerate(lines, 1) if text in line]
        return number

    def _reserve_code(self, size: int) -> int:
        start = self._next_code
        self._next_code += align_up(size, 1 << 16)
        return start

    def _load(self, cubin: Cubin, externs: dict[str, int], only_kernel: str | None) -> Module:
        module = Module(cubin, self._next_code, externs, only_kernel)
        self._reserve_code(module.end - self._next_code)
        self.modules.append(module)
        for name, address in module.section_addresses.items():
            if not cubin.section_named[name].is_code:
                data = bytearray(module.contents(name))
                self.memory.add(Region(address, len(data), data, name.startswith(".nv.constant")))
        return module

    def _load_other_modules(self, count: int) -> None:
        if count:
            filler = Cubin(
                toolchain.compile_cubin(KERNELS / "filler.cu", self.binary.arch, "lineinfo")
            )
            for _ in range(count):
                self._load(filler, {}, None)

    # Running and recording

    def warp_of(self, thread: Thread) -> tuple[Dim3, int]:
        return thread.block, flatten(thread.thread, self.launch.block) // WARP_SIZE

    def new_block(self, index: Dim3) -> Block:
        return Block(self.launch, index, self.rng)

    def record(self, block: Block) -> BlockRecord:
        """The block as it stands: its warps that have started and not exited."""
        warps = [
            self._record_warp(warp) for _, warp in sorted(block.warps.items()) if warp.live_lanes
        ]
        return BlockRecord(block.index, bytes(block.shared.regions[0].data), warps)

    def _record_warp(self, warp: Warp) -> WarpRecord:
        active, registers = warp.active_lanes(), align_up(self.launch.kernel.registers, 8)
        lanes = [
            LaneRecord(
                lane.number,
                lane.pc,
                lane.own.packed_words(registers),
                lane.own.packed_predicates(),
                active=lane in active,
                returns=tuple(reversed(lane.returns)),
                stack=_used_stack(lane),
            )
            for lane in warp.live_lanes
        ]
        return WarpRecord(
            warp.index,
            lanes,
            warp.uniform.packed_words(UNIFORM_REGISTERS),
            warp.uniform.packed_predicates(),
        )

    def record_exception(self, warp: Warp, code: Code, error_pc: int) -> None:
        """Every active lane carries the code, guilty or not; in some shapes none does."""
        error_pc = error_pc if self.shape.has_error_pc else None
        block = self.record(warp.block)
        record = block.warp(warp.index)
        record.error_pc = error_pc
        for lane in record.lanes:
            if lane.active and self.shape.lanes_carry_code:
                lane.exception = code
        self.busy_sms.append(SmRecord([block], code, error_pc))

    def finish(self) -> Dump:
        others = [] if self.grid_has_finished else self._other_sms()
        busy = others[: len(others) // 2] + self.busy_sms + others[len(others) // 2 :]
        sms = [SmRecord() for _ in range(GPUS[self.binary.arch].sms)]
        for number, sm in zip(sorted(self.rng.sample(range(len(sms)), len(busy))), busy):
            sms[number] = sm
        return Dump(
            self.binary.arch,
            self.shape,
            self.modules,
            self.memory.regions,
            None if self.grid_has_finished else self.launch,
            self.bank_regions,
            sms,
        )

    def _other_sms(self) -> list[SmRecord]:
        """Innocent warps of other blocks, caught a few instructions after their start."""
        taken = {block.index for sm in self.busy_sms for block in sm.blocks}
        count = math.prod(self.launch.grid)
        drawn = self.rng.sample(range(count), min(count, self.shape.other_warps))
        blocks = [
            self.new_block(index)
            for linear in drawn
            if (index := unflatten(linear, self.launch.grid)) not in taken
        ]
        for block in blocks:
            warp = block.warp(self.rng.randrange(self.launch.warps_per_block))
            for _ in range(self.rng.randint(2, 16)):
                if warp.next_instruction().opcode in ("EXIT", "BAR") or warp.step():
                    break
        return [SmRecord([self.record(block)]) for block in blocks]

    # Answers that every kind of failure shares

    def expect(self, group: str, about: str, classes: Iterable[str]) -> Expected:
        expected = Expected(group, about)
        expected.add(
            {
                "class": any_of(classes),
                "device.index": self.shape.device,
                "kernel.mangled": self.launch.kernel.name,
            }
        )
        if not self.shape.has_global_memory:
            expected.add_hints(["dump-lacks-memory"], derivable=False)
        return expected

    def offender_facts(self, data: Buffer, indices: Sequence[int]) -> dict[str, object]:
        argument, parameter_offset = self.launch.locate_pointer(data.address)
        return {
            "offenders.0.argument": argument,
            "offenders.0.parameter_offset": parameter_offset,
            "offenders.0.index": any_of(indices),
            "offenders.0.address": any_of(hex(data.address_of(index)) for index in indices),
            "offenders.0.value": decimal(*(data[index] for index in indices)),
        }


def thread_facts(threads: Sequence[Thread]) -> dict[str, object]:
    return {
        "thread.block": any_of(thread.block for thread in threads),
        "thread.thread": any_of(thread.thread for thread in threads),
    }


def _pack_arguments(kernel: Kernel, arguments: Sequence[Argument]) -> bytes:
    packed = bytearray(kernel.parameter_size)
    for (offset, size), argument in zip(kernel.parameters, arguments, strict=True):
        match argument:
            case Buffer(address=address):
                data = struct.pack("<Q", address)
            case float():
                data = struct.pack("<f" if size == 4 else "<d", argument)
            case int():
                data = argument.to_bytes(size, "little", signed=argument < 0)
            case _:
                data = argument
        if len(data) != size:
            raise ScenarioError(
                f"the argument at offset {offset} needs {size} bytes, not {len(data)}"
            )
        packed[offset : offset + size] = data
    return bytes(packed)


def _used_stack(lane: Lane) -> bytes:
    pointer = lane.own.words[1]
    if not lane.stack.start - 256 <= pointer < STACK_TOP:
        return b""
    bottom = max(pointer, lane.stack.start)
    return lane.stack.read(bottom, STACK_TOP - bottom)
