"""Driving real debuggers with the extension loaded from an installed prefix."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from model import toolchain
from support.product import BUILD, SANITIZER_OPTIONS

CUDA_GDBS = {"13.2": "cuda", "13.2-python": "cuda-gdb-python", "12.9-python": "cuda-gdb-12.9"}
SEPARATOR = "<<next>>"


def cuda_gdb_path(name):
    return toolchain.installed(f"{CUDA_GDBS[name]}/bin/cuda-gdb")


def stock_gdb_path():
    if not shutil.which("gdb"):
        raise toolchain.MissingToolError("gdb is missing: install it")
    return "gdb"


def install(folder):
    """It is then moved, to a path that needs quoting."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    subprocess.run(
        ["flock", BUILD, "make", "-s", "-C", BUILD, "install", f"prefix={folder}/plain"],
        env=environment,
        check=True,
        capture_output=True,
    )
    return (folder / "plain").rename(folder / 'it\'s a "prefix" $HOME')


@dataclass
class Session:
    start: str  # what was printed before the first command
    outputs: list[str]  # of each command
    status: int
    pid: int


def drive(command, commands, env=None, cwd=None):
    words = [word for each in commands for word in ("-ex", f"echo {SEPARATOR}", "-ex", each)]
    environment = os.environ | SANITIZER_OPTIONS | {"LC_ALL": "C.UTF-8"} | (env or {})
    with subprocess.Popen(
        [*command, "-nx", "-batch", *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        env=environment,
        cwd=cwd,
    ) as process:
        output = process.communicate(timeout=300)[0]
    assert "Sanitizer" not in output
    assert "runtime error" not in output
    start, *outputs = output.split(SEPARATOR)
    return Session(start, outputs, process.returncode, process.pid)


def workspace_of(session):
    return Path(f"/tmp/cuwhy-gdb-{session.pid}")
