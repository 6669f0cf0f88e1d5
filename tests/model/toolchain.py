"""External programs, and the cache that keeps what they make."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

# Where ./bootstrap puts the conda-forge packages, each in a folder of its own.
TOOLS = Path(
    os.environ.get("CUWHY_TOOLS") or Path(__file__).resolve().parents[2] / "build/tools"
).absolute()
CACHE = TOOLS / "cache"
BUILD_FLAGS = {"plain": [], "lineinfo": ["-lineinfo"], "debug": ["-G"]}


class MissingToolError(Exception):
    """Its text says what is missing, and how to get it."""


def installed(path: str, command: str = "check") -> Path:
    """A file of one of the packages that ./bootstrap installs."""
    if not (TOOLS / path).exists():
        raise MissingToolError(
            f"{path} is missing: with micromamba or conda on PATH, run ./bootstrap {command}"
        )
    return TOOLS / path


def newest(program: str) -> Path:
    return installed(f"nvcc-13.5/nvidia/cu13/bin/{program}")


def nvcc(is_newest: bool = False) -> list[str | Path]:
    """The command. conda-forge's comes with the C++ compiler that it needs."""
    if is_newest:
        return [newest("nvcc"), *nvcc()[1:]]
    if shutil.which("nvcc"):
        return ["nvcc"]
    folder = installed("nvcc/bin")
    return [folder / "nvcc", "-ccbin", next(folder.glob("*-g++"))]


def nvdisasm(arch: int = 90) -> Path:
    """Releases from 13 on refuse sm_70."""
    if arch < 75:
        return installed("nvdisasm-12.9/bin/nvdisasm", "check-long")
    return installed("cuda/bin/nvdisasm")


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The file or folder CACHE/name, made once even if several processes ask for it."""
    path = CACHE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.state", "a+") as state:
        fcntl.flock(state, fcntl.LOCK_EX)
        state.seek(0)
        if not state.read() or not path.exists():
            shutil.rmtree(path, ignore_errors=True)
            make(path)
            state.write("complete\n")
    return path


def run(*command: str | Path, cwd: Path | None = None) -> str:
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


@cache
def _nvcc_version(is_newest: bool) -> str:
    return run(*nvcc(is_newest), "--version")


def compile_cubin(source: Path, arch: int, build: str, is_newest: bool = False) -> Path:
    digest = hashlib.sha256(source.read_bytes() + _nvcc_version(is_newest).encode()).hexdigest()[
        :12
    ]
    return cached(
        f"cubins/{source.stem}-{digest}.sm_{arch}.{build}.cubin",
        lambda cubin: run(
            *nvcc(is_newest),
            "-cubin",
            f"-arch=sm_{arch}",
            *BUILD_FLAGS[build],
            "-o",
            cubin,
            source.name,
            cwd=source.parent,
        ),
    )


def disassemble(cubin: Path, symbol_index: int | None = None, arch: int = 90) -> str:
    """nvdisasm's listing of one function, or of them all."""
    selection = [] if symbol_index is None else ["-fun", str(symbol_index)]
    name = f"{cubin.relative_to(CACHE)}{''.join(selection)}.sass"
    return cached(
        name, lambda listing: listing.write_text(run(nvdisasm(arch), "-c", *selection, cubin))
    ).read_text()


def header(name: str) -> Path:
    """One of NVIDIA's: the one that ./bootstrap has got, or else the toolkit's own."""
    found = [*TOOLS.glob(f"headers/**/{name}"), *TOOLS.glob(f"nccl/**/{name}")]
    found += Path("/usr/local/cuda/include").glob(name)
    return found[0] if found else installed(f"headers/include/{name}")
