"""Judging the analyzer on an archive from kernels/capture, or on a folder of such files."""

import json
import lzma
import tarfile
from pathlib import Path

from model.expected import HINTS
from support.cases import judge


def unpack(archive, folder):
    with tarfile.open(archive) as tar:
        for member in filter(tarfile.TarInfo.isfile, tar):
            (folder / Path(member.name).name).write_bytes(tar.extractfile(member).read())


def trials(archive):
    with tarfile.open(archive) as tar:
        names = sorted(name for name in tar.getnames() if name.endswith(".nvcudmp.xz"))
    return [name.removesuffix(".nvcudmp.xz") for name in names]


def planted(output, is_full):
    """Only a full dump has to give every answer. None may give a wrong one."""
    facts, hints, tolerated = {}, set(), set()
    for line in output.splitlines():
        if line.startswith("planted "):
            _, field, text = line.split(" ", 2)
            if field in ("hint", "perhaps"):
                (hints if field == "hint" else tolerated).add(json.loads(text))
            else:
                facts[field] = json.loads(text)
    allowed = hints | tolerated | {"dump-lacks-memory", "use-after-free"}
    return {
        "exit": [1],
        "require": facts if is_full else {},
        "if_given": facts,
        "hints": hints if is_full else [],
        "not_hints": set(HINTS) - allowed,
    }


def judge_trial(folder, name, scratch):
    """(what is stated falsely, what is left out)"""
    for kind in ("nvcudmp", "journal"):
        if (folder / f"{name}.{kind}.xz").exists():
            (scratch / kind).write_bytes(
                lzma.decompress((folder / f"{name}.{kind}.xz").read_bytes())
            )
    is_full = name.endswith((".full", ".recorded"))
    return judge(scratch, planted((folder / f"{name}.out").read_text(), is_full))
