"""Cubins out of a stock libtorch_cuda.so."""

import ctypes
import mmap
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import elf, toolchain

SOURCES = (
    "Loss",
    "NLLLoss2d",
    "Indexing",
    "IndexKernel",
    "IndexKernelUtils",
    "ScatterGatherKernel",
    "EmbeddingBag",
    "TensorCompare",
    "MultinomialKernel",
)

FATBIN_MAGIC, KIND_ELF, FLAG_LZ4, FLAG_ZSTD = 0xBA55ED50, 2, 0x2000, 0x8000
FATBIN_HEADER = struct.Struct("<I2xHQ")
FATBIN_ENTRY = struct.Struct("<H2xIQI8xI8xQ8xQ")


@dataclass(frozen=True)
class Package:
    """A conda-forge build of libtorch."""

    version: str
    command: str = "check"  # of ./bootstrap, which installs it

    def cubins(self, arch: int) -> Iterator[bytes]:
        return cubins_in(
            toolchain.installed(f"libtorch-{self.version}/lib/libtorch_cuda.so", self.command), arch
        )

    def cubin(self, source: str, arch: int) -> Path:
        """The cubin compiled from aten/src/ATen/native/cuda/<source>.cu."""
        folder = toolchain.cached(
            f"cubins/torch-{self.version}.sm_{arch}", lambda folder: self._extract(arch, folder)
        )
        return folder / f"{source}.cubin"

    def _extract(self, arch: int, folder: Path) -> None:
        folder.mkdir()
        for cubin in self.cubins(arch):
            strings = b"".join(
                section.contents(cubin)
                for section in elf.read_sections(cubin)
                if section.name == ".nv.global.init"
            )
            for source in SOURCES:  # an assert's file name is the only label a cubin has
                if f"native/cuda/{source}.cu\0".encode() in strings:
                    (folder / f"{source}.cubin").write_bytes(cubin)


def cubins_in(library: Path, wanted_arch: int) -> Iterator[bytes]:
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        section = next(s for s in elf.read_sections(data) if s.name == ".nv_fatbin")
        yield from cubins_of_fatbins(
            data, range(section.offset, section.offset + section.size), wanted_arch
        )


def cubins_of_fatbins(data: bytes | mmap.mmap, span: range, wanted_arch: int) -> Iterator[bytes]:
    codecs = toolchain.installed("cuda/lib")
    for at in _fatbin_entries(data, span):
        kind, header, padded, packed, arch, flags, size = FATBIN_ENTRY.unpack_from(data, at)
        if kind == KIND_ELF and arch == wanted_arch:
            payload = data[at + header : at + header + padded]
            compressed = flags & (FLAG_LZ4 | FLAG_ZSTD)
            yield _decompress(codecs, payload[:packed], flags, size) if compressed else payload


def _fatbin_entries(library: bytes | mmap.mmap, span: range) -> Iterator[int]:
    at = span.start
    while at + FATBIN_HEADER.size <= span.stop:
        magic, header_size, size = FATBIN_HEADER.unpack_from(library, at)
        if magic != FATBIN_MAGIC:  # padding
            at += 8
            continue
        at += header_size
        end = at + size
        while at < end:
            yield at
            _, header_size, padded_size, *_ = FATBIN_ENTRY.unpack_from(library, at)
            at += header_size + padded_size


def _decompress(codecs: Path, packed: bytes, flags: int, size: int) -> bytes:
    plain = ctypes.create_string_buffer(size)
    if flags & FLAG_ZSTD:
        written = ctypes.CDLL(codecs / "libzstd.so.1").ZSTD_decompress(
            plain, ctypes.c_size_t(size), packed, ctypes.c_size_t(len(packed))
        )
    else:
        written = ctypes.CDLL(codecs / "liblz4.so.1").LZ4_decompress_safe(
            packed, plain, len(packed), size
        )
    if written != size:
        raise RuntimeError("a cubin in libtorch does not decompress")
    return plain.raw
