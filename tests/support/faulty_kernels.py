"""Seeded random kernels, each with one planted mistake among random arithmetic, loops and branches.

The source says who is guilty. The interpreter gives the registers, and has to agree with it.
"""

import struct
from dataclasses import dataclass, field
from random import Random

from model import opcodes
from model.failure import record_failure
from model.scene import ScenarioError, Thread
from model.warp import Reason
from support.random_kernels import FIELDS, FIELDS_FORMAT, TABLE_LENGTH, Kernel

PRELUDE = f"""#include <assert.h>
#include <stdint.h>
struct fields {{ {"; ".join(FIELDS)}; }};
"""
INDEX_TYPES = {"int32_t": "i", "uint32_t": "I", "int64_t": "q"}
ELEMENT_TYPES = {"uint8_t": "B", "int16_t": "h", "int32_t": "i", "int64_t": "q"}
BLOCK, GRID = 64, 2
THREADS = BLOCK * GRID
DATA_ARGUMENT, INDEX_ARGUMENT = 1, 2

# mistake -> (how often, the hint that names it). Any other hint about the cause is false.
MISTAKES = {
    "bad-index": (6, "bad-index"),
    "assert": (4, "bad-index"),
    "past-end": (1, "missing-bounds-check"),
    "before-start": (1, "negative-offset"),
    "overflow": (1, "int32-overflow"),
    "null": (1, "null-pointer"),
    "freed": (1, "absent-pointer"),
    "host": (1, "host-pointer"),
    "misaligned": (1, "misaligned-pointer"),
    "bad-index-into-pinned": (1, "bad-index"),
}
# These list several causes, and the true one is among them.
VAGUER_HINTS = {
    "host": ("absent-pointer",),
    "bad-index-into-pinned": ("absent-pointer",),
    "misaligned": ("check-alignment",),
}
UNINDEXED = ("past-end", "before-start", "overflow")


class FaultyKernel(Kernel):
    def __init__(self, seed):
        self.start(seed)
        rng = self.rng
        (self.mistake,) = rng.choices(list(MISTAKES), [weight for weight, _ in MISTAKES.values()])
        self.index_type = rng.choice(list(INDEX_TYPES))
        self.kind = rng.choice(("read", "read", "write", "atomic"))
        if self.mistake == "overflow":  # the model cannot write to gibibytes of memory
            self.kind = "read"
        narrowest = self.mistake == "misaligned"
        self.element_type = rng.choice(list(ELEMENT_TYPES)[narrowest:])
        if self.kind == "atomic":
            self.element_type = "int32_t"
        self.is_indexed = self.mistake not in UNINDEXED and (
            self.mistake not in ("null", "freed", "host", "misaligned") or rng.random() < 0.5
        )
        self.is_loop, self.stride = rng.random() < 0.6, rng.choice((1, 1, 4, 12))
        self.statements(rng.randint(0, 2))
        self.lines.append("int64_t sum = 0;")
        outer = dict(self.variables)
        if self.is_loop:
            self.lines += ["", rng.choice(("#pragma unroll 1", "#pragma unroll 2", ""))]
            self.lines.append("for (int j = v0; j < n; j += blockDim.x * gridDim.x) {")
        else:
            self.lines.append("int j = v0; if (j < n) {")
        self._body()
        self.lines.append(f"sum ^= {list(self.variables)[-1]}; }}")
        self.variables = outer
        self.leaves.append("sum")
        self.statements(rng.randint(0, 3))
        self.lines.append(f"out[v0] = sum + {list(self.variables)[-1]};")

    def statements(self, count):
        for _ in range(count):
            self.rng.choice([self.assignment] * 3 + [self.loop, self.branch])()

    def _body(self):
        rng = self.rng
        if self.is_indexed:
            self.lines.append(f"{self.index_type} k = index[j];")
        self.statements(rng.randint(0, 1))
        if self.mistake == "assert":
            self.lines.append("assert(k >= 0 && k < limit);")
        column = "0"
        if self.stride > 1 and self.mistake not in UNINDEXED:
            column = f"({self.expression('int32_t', 1)} & 3)"
        place = {
            "past-end": f"(int64_t)j * {self.stride}",
            "before-start": f"(int64_t)j * {self.stride} - limit",
            "overflow": "(int32_t)((uint32_t)j * (uint32_t)limit)",
        }.get(
            self.mistake, f"(int64_t){'k' if self.is_indexed else 'j'} * {self.stride} + {column}"
        )
        self.lines.append(
            {
                "read": f"{self.element_type} got = data[{place}]; sum += got;",
                "write": f"data[{place}] = j;",
                "atomic": f"atomicAdd(&data[{place}], 1);",
            }[self.kind]
        )
        kept = list(self.leaves)
        self.leaves += ["k"] * (self.is_indexed and rng.random() < 0.3)
        self.leaves += ["got"] * 3 * (self.kind == "read" and rng.random() < 0.5)
        self.overwrites_index = self.is_indexed and rng.random() < 0.1
        if self.overwrites_index:
            self.lines.append(f"index[j] = {self.expression('int32_t', 1)};")
        self.statements(rng.randint(0, 3))
        self.leaves = kept

    def text(self):
        head = (
            f'extern "C" __global__ void {self.name}(int64_t *out, {self.element_type} *data, '
            f"{self.index_type} *index, const char *table, int64_t r, int32_t p, uint32_t q, "
            "int n, int limit, struct fields s) {"
        )
        return "\n  ".join([head, *self.lines]) + "\n}\n"


@dataclass
class Truth:
    hint: str
    vaguer_hints: tuple[str, ...]
    # Each thread's bad accesses at the faulting instruction, up to the moment of the dump.
    addresses: dict[Thread, set[int]] = field(default_factory=dict)
    pointer: int = 0
    element: tuple[int, int, int] | None = None  # its index, address and value
    changed_to: int | None = None  # what something else has since made of that element
    # Whether the guilty lanes' registers hold an address as the faulting instruction takes it.
    in_registers: set[int] = field(default_factory=set)
    run_on: int = 0  # from the error PC to where the guilty lane stands


class Launcher:
    """Sets a kernel's mistake up in a scene, and runs the guilty warp into it."""

    def __init__(self, kernel, scene):
        self.kernel, self.scene, self.rng = kernel, scene, scene.rng
        self.count = self.rng.randint(THREADS + 1, 6 * THREADS) if kernel.is_loop else THREADS
        self.limit, self.item = self.rng.randint(800, 3000), self.rng.randrange(self.count)
        self.code = ELEMENT_TYPES[kernel.element_type]
        self.size = struct.calcsize(self.code)
        self.index = scene.indices(INDEX_TYPES[kernel.index_type], self.count, self.limit)
        self.truth = Truth(MISTAKES[kernel.mistake][1], VAGUER_HINTS.get(kernel.mistake, ()))

    def _wild(self):
        rng, kind = self.rng, self.kernel.index_type
        if self.kernel.mistake == "assert" and rng.random() < 0.7:
            return self.limit + rng.choice((0, rng.randrange(1 << 20)))
        bits = rng.choice((30, 31, 44, 58) if kind == "int64_t" else (30, 31))
        return rng.randrange(1 << bits - 1, 1 << bits) * rng.choice((1, 1 if "u" in kind else -1))

    def _pointer(self):
        scene, kernel, mistake = self.scene, self.kernel, self.kernel.mistake
        row = kernel.stride * self.size
        if mistake == "past-end":
            self.item = max(self.item, 1)
            return scene.region(self.item * row).start
        if mistake == "overflow":
            self.item = max(self.item, 8)
            self.limit = -(-(2**31) // self.item)
            return scene.region(min(self.count * self.limit, 2**32) * self.size).start
        region = scene.region((self.limit + 1) * row + 8)
        if mistake == "before-start":
            self.item, self.limit = 0, self.rng.randint(1, 9)
        if mistake == "freed":
            scene.memory.regions.remove(region)
        region.is_dumped = mistake != "bad-index-into-pinned"
        if mistake in ("null", "freed", "host", "misaligned"):
            self.item %= THREADS
        return {
            "null": 0,
            "host": 0x563000000000 + 256 * self.rng.getrandbits(24),
            "misaligned": region.start + 1,
        }.get(mistake, region.start)

    def _start(self):
        scene, rng = self.scene, self.rng
        table = scene.buffer("B", list(rng.randbytes(8 * TABLE_LENGTH)))
        out = scene.zeros("q", THREADS)
        self.truth.pointer = self._pointer()
        if self.truth.hint == "bad-index":
            self.index[self.item] = self._wild()
            self.truth.element = self.item, self.index.address_of(self.item), self.index[self.item]
        numbers = [rng.getrandbits(rng.randint(1, bits)) for bits in (63, 31, 32)]
        fields = rng.randbytes(struct.calcsize(FIELDS_FORMAT))
        scene.start(
            self.kernel.name,
            [out, self.truth.pointer, self.index, table, *numbers, self.count, self.limit, fields],
            grid=GRID,
            block=BLOCK,
            is_mangled=False,
        )

    def run(self):
        self._start()
        scene, guilty = self.scene, self.scene.thread_for(self.item % THREADS)
        block, number = scene.warp_of(guilty)
        warp = scene.new_block(block).warp(number)
        stop = warp.run()
        wanted = Reason.ASSERT if self.kernel.mistake == "assert" else Reason.FAULT
        threads = [Thread.of(lane) for lane in stop.lanes]
        if stop.reason is not wanted or (self.truth.element and threads != [guilty]):
            raise ScenarioError(f"expected {wanted.name} in {guilty}, got {stop.reason.name}")
        if wanted is Reason.ASSERT:
            self.truth.addresses[guilty] = set()
            record_failure(scene, warp, stop)
        else:
            self._fault(warp, stop)
        if self.truth.element and self.rng.random() < 0.2:
            self.index[self.item] = self.truth.changed_to = self._wild()
        return self.truth

    def _fault(self, warp, stop):
        instruction, error_pc = warp.next_instruction(), stop.lanes[0].pc
        first = opcodes.access_of(stop.lanes[0], instruction)
        if self.truth.element:
            row = self.truth.pointer + self.truth.element[2] * self.kernel.stride * self.size
            if (first.address - row) % 2**64 >= 4 * self.size:
                raise ScenarioError(
                    f"{instruction.text} faults at {first.address:#x}, not {row:#x}"
                )
        for lane, pc, address in record_failure(self.scene, warp, stop):
            if pc == error_pc or not self.scene.shape.has_error_pc:
                self.truth.addresses.setdefault(Thread.of(lane), set()).add(address)
        self.truth.run_on = stop.lanes[0].pc - error_pc
        self.truth.in_registers = {
            opcodes.access_of(lane, instruction).address for lane in warp.lanes
        }


def shape_for(seed):
    """Memory anywhere: as usual, under a debugger or WSL, on AArch64, and in the heap's area."""
    rng = Random(f"shape {seed}")
    bases = (0x7E00 << 32, 0x7FFF << 32, 0x7FF8 << 32, 0x7 << 32, 0x5500 << 32, 0xAAAB << 32)
    bases += (0xFFFF << 32, rng.randrange(0x10, 0x7F00) << 32)
    return {
        "memory_base": rng.choice(bases) + (rng.getrandbits(10) << 21),
        "has_error_pc": rng.random() < 0.8,
        "pooled": False,
        "other_modules": 0,
    }
