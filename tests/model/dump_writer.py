"""Lay a Dump out as the ELF file of cudacoredump.h, in a form that cuda-gdb opens."""

import struct
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from . import elf
from .cubin import Module
from .dump import BlockRecord, Dump, SmRecord, WarpRecord
from .launch import WARP_SIZE, unflatten
from .memory import LOCAL_WINDOW, SHARED_WINDOW, STACK_TOP
from .shape import GPUS, Skip

SECTION_TYPES = {
    name: 0x80000001 + i
    for i, name in enumerate(
        "managed global local shared regs elfimg relfimg bt devtbl ctxtbl smtbl gridtbl ctatbl "
        "wptbl lntbl modtbl pred param uregs upred cbankstbl meta cbu_bar".split()
    )
}

# table -> (newest row layout, {first driver: row size}). Older rows are prefixes of newer ones.
TABLES = {
    "devtbl": ("<3Q15I4x", {0: 80, 575: 88}),
    "ctxtbl": ("<4Q2I", {0: 40}),
    "modtbl": ("<Q", {0: 8}),
    "gridtbl": ("<7Q15I4x3I4x", {0: 104, 525: 120, 565: 136}),
    "cbankstbl": ("<Q2I", {0: 16}),
    "smtbl": ("<I4x2IQ4IQ", {0: 8, 555: 40, 580: 48}),
    "ctatbl": ("<Q3I4x3I4x3I4x", {0: 24, 525: 40, 565: 56}),
    "wptbl": ("<Q5I4xI4xI4x4II4xQ", {0: 32, 525: 40, 570: 48, 575: 64, 590: 80}),
    "lntbl": ("<2Q9I12x", {0: 48, 575: 56, 615: 64}),
    "bt": ("<2QI4x", {0: 24}),
    "meta": ("<Q6I", {0: 32}),
}
CUDA_VERSIONS = {570: (12, 8), 575: (12, 9), 580: (13, 0), 590: (13, 1), 615: (13, 4)}
FIRST_DRIVER_WITH_BANKS, FIRST_DRIVER_WITH_BARRIERS = 550, 575
CONTEXT, FIRST_MODULE, GRID_ID, HOST_THREAD, TIMESTAMP = (
    0x55550000C000,
    0x555600000000,
    7,
    4242,
    1700000000,
)
IDENT, ET_CORE, EM_CUDA = b"\x7fELF\2\1\1\x33\7", 4, 190  # OS ABI 0x33, version 7
FILE_HEADER = struct.Struct("<9s7x2HI3QI6H")


class Row(NamedTuple):
    """The table row that owns a section, and the suffix that it gives to the section's name."""

    section: int = 0
    index: int = 0
    suffix: str = ""


class Section(NamedTuple):
    name: str
    type: int
    data: bytes | bytearray
    size: int
    address: int = 0
    link: int = 0
    info: int = 0
    entry_size: int = 0


def write_dump(dump: Dump, path: Path) -> None:
    builder = _SectionBuilder(dump)
    _save(
        builder.sections,
        builder.strings,
        path,
        dump.shape.headers_first,
        dump.shape.extended_numbering,
    )


class _SectionBuilder:
    """The sections in the driver's order: global memory, the devices, metadata."""

    def __init__(self, dump: Dump) -> None:
        self.dump, self.shape, self.launch = dump, dump.shape, dump.launch
        self._gpus = [dump, dump.other_gpu] if dump.other_gpu else [dump]
        self.gpu = GPUS[dump.arch]
        self.sections: list[Section] = []
        self.strings = bytearray(1)
        self.row_sizes = {
            table: sizes[max(first for first in sizes if first <= self.shape.driver)]
            for table, (_, sizes) in TABLES.items()
        }
        self._add_memory()
        self._add_devices()
        if cuda_version := CUDA_VERSIONS.get(self.shape.driver):
            self._table(
                "meta",
                Row(),
                [
                    (
                        self._string("cuwhy model"),
                        self.shape.driver,
                        0,
                        *cuda_version,
                        self.shape.skip,
                        TIMESTAMP,
                    )
                ],
            )

    def _keeps(self, part: Skip) -> bool:
        return part not in self.shape.skip

    def _string(self, text: str) -> int:
        if not text:
            return 0
        offset = len(self.strings)
        self.strings += text.encode() + b"\0"
        return offset

    def _add(
        self,
        kind: str,
        owner: Row,
        data: bytes | bytearray,
        *,
        address: int = 0,
        entry_size: int = 0,
        size: int = 0,
    ) -> int:
        self.sections.append(
            Section(
                f".cudbg.{kind}{owner.suffix}",
                SECTION_TYPES[kind],
                data,
                size or len(data),
                address,
                owner.section,
                owner.index,
                entry_size,
            )
        )
        return len(self.sections) + 2  # after the null section and two string tables

    def _table(self, kind: str, owner: Row, rows: Iterable[tuple], label: str = "") -> list[Row]:
        layout, size = TABLES[kind][0], self.row_sizes[kind]
        packed = [struct.pack(layout, *row)[:size] for row in rows]
        section = self._add(kind, owner, b"".join(packed), entry_size=size)
        return [
            Row(section, index, owner.suffix + (f".{label}{index}" if label else ""))
            for index in range(len(packed))
        ]

    def _module_handle(self, module: Module) -> int:
        return FIRST_MODULE + 0x100 * self.dump.modules.index(module)

    def _add_memory(self) -> None:
        keeps_banks = (
            self._keeps(Skip.CONSTBANK_MEMORY) and self.shape.driver >= FIRST_DRIVER_WITH_BANKS
        )
        kept = [
            region
            for dump in self._gpus
            for region in dump.regions
            if region.is_dumped
            and (keeps_banks if region.is_constant_bank else self._keeps(Skip.GLOBAL_MEMORY))
        ]
        for number, region in enumerate(kept):
            self._add(
                "global",
                Row(suffix=f".{number}"),
                region.data,
                address=region.start,
                size=region.size,
            )

    def _add_devices(self) -> None:
        gpu, arch = self.gpu, self.dump.arch
        names = [self._string(name) for name in (gpu.name, gpu.chip, f"sm_{arch}")]
        pci_bus, registers, predicates, instruction_size, uniform_registers = 0x18, 256, 8, 16, 64
        devices = self._table(
            "devtbl",
            Row(),
            [
                (
                    *names,
                    index,
                    pci_bus + index,
                    0,
                    gpu.sms,
                    gpu.warps_per_sm,
                    WARP_SIZE,
                    registers,
                    predicates,
                    arch // 10,
                    arch % 10,
                    instruction_size,
                    0,
                    uniform_registers,
                    predicates,
                    16,
                )
                for index in range(self.shape.devices)
            ],
            "dev",
        )
        running = {self.shape.device + i: dump for i, dump in enumerate(self._gpus)}
        for device in devices:
            if device.index in running:
                self.dump, self.launch = running[device.index], running[device.index].launch
                self._add_context(device)
                self._add_grid(device)
                self._add_sms(device, self.dump.sms)
            else:
                self._table("ctxtbl", device, [])
                self._table("gridtbl", device, [])
                self._add_sms(device, [SmRecord()] * gpu.sms)

    def _add_context(self, device: Row) -> None:
        (context,) = self._table(
            "ctxtbl",
            device,
            [(CONTEXT, SHARED_WINDOW, LOCAL_WINDOW, 0, device.index, HOST_THREAD)],
            "ctx",
        )
        handles = [(self._module_handle(module),) for module in self.dump.modules]
        for row, module in zip(self._table("modtbl", context, handles), self.dump.modules):
            self._add("relfimg", row, module.image)
            if self._keeps(Skip.NONRELOCATED_ELF_IMAGES):
                self._add("elfimg", row, module.cubin.bytes)

    def _add_grid(self, device: Row) -> None:
        launch = self.launch
        if launch is None:
            self._table("gridtbl", device, [])
            return
        handle, kernel = self._module_handle(launch.module), launch.kernel
        application_kernel, from_host, active, no_cluster = 2, 0, 2, [0] * 6
        (grid,) = self._table(
            "gridtbl",
            device,
            [
                (
                    GRID_ID,
                    CONTEXT,
                    handle + 0x80,
                    launch.entry,
                    handle,
                    0,
                    kernel.parameter_base,
                    application_kernel,
                    from_host,
                    active,
                    kernel.registers,
                    *launch.grid,
                    *launch.block,
                    0,
                    HOST_THREAD,
                    *no_cluster,
                )
            ],
            "grid",
        )
        if self._keeps(Skip.CONSTBANK_MEMORY):
            self._add("param", grid, launch.parameters)
        if self.shape.driver >= FIRST_DRIVER_WITH_BANKS:
            self._table(
                "cbankstbl",
                grid,
                [
                    (region.start, region.size, bank)
                    for bank, region in self.dump.bank_regions.items()
                ],
            )

    def _add_sms(self, device: Row, sms: list[SmRecord]) -> None:
        rows = [
            (
                number,
                sm.exception,
                sm.error_pc is not None,
                sm.error_pc or 0,
                sm.target_block is not None,
                *(sm.target_block or (0, 0, 0)),
                self._string(sm.exception_text),
            )
            for number, sm in enumerate(sms)
        ]
        for sm_row, sm in zip(self._table("smtbl", device, rows, "sm"), sms):
            blocks = [(GRID_ID, *block.index, *[0] * 6) for block in sm.blocks]
            first_slot = 0
            for row, block in zip(self._table("ctatbl", sm_row, blocks, "cta"), sm.blocks):
                self._add_block(row, block, first_slot)
                first_slot += self.launch.warps_per_block

    def _add_block(self, owner: Row, block: BlockRecord, first_slot: int) -> None:
        if block.shared and self._keeps(Skip.SHARED_MEMORY):
            self._add("shared", owner, block.shared)
        rows = []
        for warp in block.warps:
            valid = sum(1 << lane.number for lane in warp.lanes)
            active = sum(lane.active << lane.number for lane in warp.lanes)
            in_driver = sum(lane.in_driver << lane.number for lane in warp.lanes)
            rows.append(
                (
                    warp.error_pc or 0,
                    first_slot + warp.index,
                    valid,
                    active,
                    warp.broken,
                    warp.error_pc is not None,
                    len(warp.lanes[0].registers) // 4,
                    len(block.shared),
                    in_driver,
                    active,
                    valid ^ 0xFFFFFFFF,
                    0,
                    warp.barrier_scope,
                    self._string(warp.barrier_text),
                )
            )
        for row, warp in zip(self._table("wptbl", owner, rows, "wp"), block.warps):
            self._add("uregs", row, warp.uniform_registers, entry_size=4)
            self._add("upred", row, warp.uniform_predicates, entry_size=4)
            if self.shape.driver >= FIRST_DRIVER_WITH_BARRIERS:
                self._add("cbu_bar", row, bytes(64), entry_size=4)
            self._add_lanes(row, warp)

    def _add_lanes(self, owner: Row, warp: WarpRecord) -> None:
        offset_of = self.launch.module.offset_in_function
        rows = [
            (
                lane.pc,
                offset_of(lane.pc),
                lane.number,
                *unflatten(WARP_SIZE * warp.index + lane.number, self.launch.block),
                lane.exception,
                len(lane.returns),
                lane.in_driver,
                0,
                1,
            )
            for lane in warp.lanes
        ]
        for row, lane in zip(self._table("lntbl", owner, rows, "ln"), warp.lanes):
            if lane.stack and self._keeps(Skip.LOCAL_MEMORY):
                self._add("local", row, lane.stack, address=STACK_TOP - len(lane.stack))
            self._add("regs", row, lane.registers, entry_size=4)
            self._add("pred", row, lane.predicates, entry_size=4)
            self._table(
                "bt", row, [(offset_of(pc), pc, level) for level, pc in enumerate(lane.returns)]
            )


def _save(
    content: list[Section], strings: bytearray, path: Path, headers_first: bool, extended: bool
) -> None:
    names = "\0".join(["", ".shstrtab", ".strtab", *(s.name for s in content), ""]).encode()
    sections = [
        Section(".shstrtab", elf.SHT_STRTAB, names, len(names)),
        Section(".strtab", elf.SHT_STRTAB, strings, len(strings)),
        *content,
    ]
    count, names_index = len(sections) + 1, 1
    extended = extended or count >= elf.SHN_LORESERVE
    overflow = (count, names_index) if extended else (0, 0)
    headers = bytearray(elf.SECTION_HEADER.pack(0, 0, 0, 0, 0, *overflow, 0, 0, 0))
    offset = FILE_HEADER.size + (elf.SECTION_HEADER.size * count if headers_first else 0)
    name_offset = 1
    with path.open("wb") as file:
        file.seek(offset)
        for section in sections:
            headers += elf.SECTION_HEADER.pack(
                name_offset,
                section.type,
                0,
                section.address,
                offset,
                section.size,
                section.link,
                section.info,
                8,
                section.entry_size,
            )
            name_offset += len(section.name) + 1
            file.write(section.data)
            padded_size = elf.align_up(section.size, 8)
            offset += padded_size
            if padded_size > len(section.data):
                file.seek(offset)
        file.truncate(offset)
        table_offset = FILE_HEADER.size if headers_first else offset
        file.seek(table_offset)
        file.write(headers)
        file.seek(0)
        file.write(
            FILE_HEADER.pack(
                IDENT,
                ET_CORE,
                EM_CUDA,
                1,
                0,
                0,
                table_offset,
                0,
                FILE_HEADER.size,
                0,
                0,
                elf.SECTION_HEADER.size,
                *((0, elf.SHN_XINDEX) if extended else (count, names_index)),
            )
        )
