"""What a failed job on many nodes leaves behind, as model dumps."""

import gzip
import shutil
import struct

from model import access_cases, assert_cases
from model.dump_writer import TIMESTAMP
from model.shape import Skip
from model.toolchain import cached
from support.cases import stage

RANKS, HOSTS = 256, 32
SMALL = {
    "driver": 580,
    "pooled": False,
    "other_modules": 0,
    "other_warps": 0,
    "skip": Skip.NONRELOCATED_ELF_IMAGES,
}


def retime(dump, seconds):
    return dump.replace(struct.pack("<I", TIMESTAMP), struct.pack("<I", TIMESTAMP + seconds))


def make_fleet(folder):
    """A folder for each host. Every fourth rank has the other bug, and four files are ruined."""
    return shutil.copytree(cached("fleet", _write_fleet), folder, dirs_exist_ok=True)


def _write_fleet(folder):
    for rank in range(RANKS):
        node = folder / f"gpu{rank * HOSTS // RANKS}"
        node.mkdir(parents=True, exist_ok=True)
        bug = (
            (assert_cases.large_index, "asserts.cu")
            if rank % 4
            else (access_cases.corrupt_index, "accesses.cu")
        )
        path, _ = stage(bug[0], folder, bug[1], seed=rank, **SMALL)
        dump = retime(path.read_bytes(), rank * 7 % 5)
        path.unlink()
        (node / f"core.{node.name}.{1000 + rank}.rank{rank}.nvcudmp").write_bytes(dump)
    for pid, ruin in enumerate(
        (b"", dump[:100], bytes(5000), gzip.compress(dump)[:20] + bytes(range(256)))
    ):
        (folder / f"gpu{pid}/core.gpu{pid}.{pid}.nvcudmp").write_bytes(ruin)
