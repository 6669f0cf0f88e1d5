"""Just enough of a dump's format to see what a driver does. It shares nothing with the analyzer."""

import struct
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

FIRST_TYPE = 0x80000001
KINDS = (
    "managed global local shared registers image relocated-image backtrace devices contexts sms "
    "grids blocks warps lanes modules predicates parameters uniform-registers uniform-predicates "
    "banks metadata barriers"
).split()
IS_CODE = 4  # in a section's flags


@dataclass(frozen=True)
class Section:
    index: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    table: int  # with `row`, what it belongs to
    row: int
    row_size: int

    @property
    def kind(self) -> str:
        known = 0 <= self.type - FIRST_TYPE < len(KINDS)
        return KINDS[self.type - FIRST_TYPE] if known else f"{self.type:#x}"

    def holds(self, address: int) -> bool:
        return 0 <= address - self.address < self.size


class Elf:
    """A dump, or a cubin that lies at `start` of one."""

    def __init__(self, path: Path, start: int = 0) -> None:
        self.path, self.start = path, start
        self.table_offset, count = struct.unpack("<40xQ12xH2x", self._read(0, 64))
        count = count or struct.unpack("<32xQ24x", self._read(self.table_offset, 64))[0]
        headers = struct.iter_unpack("<4xI4Q2I8xQ", self._read(self.table_offset, 64 * count))
        self.sections = [Section(index, *header) for index, header in enumerate(headers)]

    def _read(self, offset: int, size: int) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.start + offset)
            return file.read(size)

    def contents(self, section: Section) -> bytes:
        return self._read(section.offset, section.size)

    def of_kind(self, *kinds: str) -> list[Section]:
        return [section for section in self.sections if section.kind in kinds]

    def rows(self, kind: str) -> list[tuple[Section, int, bytes]]:
        """The table, number and bytes of each row. Fields that an older driver lacks are zeros."""
        return [
            (table, number, data[at : at + table.row_size].ljust(128, b"\0"))
            for table in self.of_kind(kind)
            for data in [self.contents(table)]
            for number, at in enumerate(range(0, table.size, table.row_size or 1))
        ]

    def child(self, table: Section, row: int, kind: str) -> bytes:
        owned = (
            each for each in self.of_kind(kind) if (each.table, each.row) == (table.index, row)
        )
        return b"".join(map(self.contents, owned))

    def cubins(self, kind: str) -> list["Elf"]:
        return [Elf(self.path, section.offset) for section in self.of_kind(kind) if section.size]

    def code(self) -> list[Section]:
        return [section for section in self.sections if section.flags & IS_CODE]

    def listing(self) -> str:
        """Each memory section, and the count and bytes of each kind."""
        lines = [f"{len(self.sections)} section headers at {self.table_offset}"]
        lines += [
            f"{each.kind} {each.address:#x} size {each.size} at {each.offset}"
            for each in self.of_kind("managed", "global")
        ]
        sizes = defaultdict(list)
        for section in self.sections:
            sizes[section.kind, section.row_size].append(section.size)
        lines += [
            f"{kind}: {len(found)} sections, {sum(found)} bytes, rows of {row_size}"
            for (kind, row_size), found in sizes.items()
        ]
        return "\n".join(lines) + "\n"
