"""Judging the analyzer on an archive from kernels/capture, or on a folder of such files."""

import lzma
import tarfile
from pathlib import Path

from support.cases import judge
from support.planted import planted


def parts(archive):
    """capture.tar.gz, capture.2.tar.gz and so on."""
    stem, _, rest = Path(archive).name.partition(".")
    return [Path(archive), *Path(archive).parent.glob(f"{stem}.[0-9]*.{rest}")]


def unpack(archive, folder):
    for part in parts(archive):
        with tarfile.open(part) as tar:
            for member in filter(tarfile.TarInfo.isfile, tar):
                (folder / Path(member.name).name).write_bytes(tar.extractfile(member).read())


def trials(archive):
    names = []
    for part in parts(archive):
        with tarfile.open(part) as tar:
            names += [name for name in tar.getnames() if name.endswith(".nvcudmp.xz")]
    return sorted(name.removesuffix(".nvcudmp.xz") for name in names)


def judge_trial(folder, name, scratch):
    """(what is stated falsely, what is left out)"""
    for kind in ("nvcudmp", "journal"):
        if (folder / f"{name}.{kind}.xz").exists():
            (scratch / kind).write_bytes(
                lzma.decompress((folder / f"{name}.{kind}.xz").read_bytes())
            )
    is_full = name.endswith((".full", ".recorded"))
    case = planted((folder / f"{name}.out").read_text(), is_full)
    # These are true wherever they appear, and depend on the driver or the journal.
    case["may_hint"] |= {
        "use-after-free",
        "likely-causes",
        "trap",
        "polling",
        "bulk-copy",
        "warp-exited",
    }
    return judge(scratch, case)
