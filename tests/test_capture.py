"""`make check CAPTURE=ARCHIVE`: the analyzer on dumps that a real driver wrote."""

import json
import lzma
import os
import subprocess
import sys
import tarfile
from random import Random
from runpy import run_path

import pytest

from dump_file import Elf
from model import toolchain
from model.recipe import ALL_SKIPS
from open_points import LOAD_MARK, MARKS, answers_from
from support.capture import judge_trial, trials, unpack
from support.cases import dump_of, make
from support.product import ROOT, finding

ARCHIVE = os.environ.get("CUWHY_CAPTURE")

if ARCHIVE:

    @pytest.fixture(scope="module")
    def captured(tmp_path_factory):
        folder = tmp_path_factory.mktemp("capture")
        unpack(ARCHIVE, folder)
        return folder

    def test_the_archive_has_dumps():
        assert trials(ARCHIVE)

    @pytest.mark.parametrize("name", trials(ARCHIVE))
    def test_captured_dump(name, captured, tmp_path):
        assert judge_trial(captured, name, tmp_path) == ([], [])


@pytest.mark.parametrize("error", [0, 1])
def test_the_scoring_on_an_archive_of_a_model_dump(error, tmp_path):
    path, _ = make("negative-index-sm100", tmp_path)
    index = finding(path)["offenders"][0]["index"]
    name, archive = "asserts.token.plain.full", tmp_path / "capture.tar.gz"
    (tmp_path / f"{name}.nvcudmp.xz").write_bytes(lzma.compress(path.read_bytes(), preset=0))
    (tmp_path / f"{name}.out").write_text(
        f'planted offenders.0.index {json.dumps(index + error)}\nplanted hint "bad-index"\n'
    )
    with tarfile.open(archive, "w:gz") as tar:
        for file in tmp_path.glob(f"{name}.*"):
            tar.add(file, file.name)
    folder, scratch = tmp_path / "unpacked", tmp_path / "scratch"
    folder.mkdir()
    scratch.mkdir()
    unpack(archive, folder)
    assert trials(archive) == [name]
    wrong, missing = judge_trial(folder, name, scratch)
    assert (len(wrong), missing) == (error, [])


def test_parts_stay_under_their_limit_and_lose_nothing_that_fits(tmp_path, capsys):
    pack, folder = run_path(ROOT / "kernels/capture")["pack"], tmp_path / "files"
    folder.mkdir()
    (folder / "a.log").write_text("text\n" * 100_000)
    for number, size in enumerate((40, 50, 60, 60, 70, 300)):
        (folder / f"{number}.nvcudmp.xz").write_bytes(Random(number).randbytes(size << 10))
    pack(folder, tmp_path / "c.tar.gz", 100 << 10, 3)
    sizes = {path.name: path.stat().st_size for path in tmp_path.glob("c.*")}
    assert sorted(sizes) == ["c.2.tar.gz", "c.3.tar.gz", "c.tar.gz"]
    assert max(sizes.values()) <= 100 << 10
    assert trials(tmp_path / "c.tar.gz") == ["0", "1", "2", "3"]
    assert "4.nvcudmp.xz does not fit\n5.nvcudmp.xz does not fit" in capsys.readouterr().out


def probe_answers(case, level, folder, **shape):
    """From a model dump of a kernel of probes.cu."""
    printed = []

    def launch(scene):
        out, pinned = scene.zeros("I", 8), scene.region(4096)
        pinned.is_dumped = False
        printed.append(
            f"probe small {scene.zeros('B', 1000).address:#x}\nprobe pinned {pinned.start:#x}\n"
        )
        if case == "assert":
            scene.start("keep_marks", [out, scene.buffer("I", MARKS), 0], grid=1, block=1)
        else:
            arguments = [out, scene.buffer("Q", [0x3000 << 32 | LOAD_MARK]), 2]
            scene.start("load_over_mark", arguments, grid=1, block=1)

    dump = Elf(dump_of(launch, folder, "programs/probes.cu", **shape))
    return dict(answers_from(dump, case, level, printed[0]))


@pytest.mark.parametrize(
    ("case", "trait", "question", "if_set", "if_not"),
    [
        ("assert", "pooled", "Is a memory section", "a pool", "one allocation"),
        ("assert", "headers_first", "Do the section headers", "yes", "no"),
        ("assert", "clobbered", "Do an assert's argument", "no", "yes"),
        ("assert", "inside_driver", "Where does", "in the driver", "just after its call"),
        ("assert", "sm_records_assert", "How is an assert", "and 12 on the SM", "and 0 on the SM"),
        ("load", "load_completes", "Does a faulting load", "yes", "no"),
        ("load", "has_error_pc", "How is a bad access", "error PC: yes", "error PC: no"),
    ],
)
def test_an_open_point_is_settled_either_way(case, trait, question, if_set, if_not, tmp_path):
    for is_set, wanted in (True, if_set), (False, if_not):
        answers = probe_answers(case, "full", tmp_path, **{trait: is_set})
        (answer,) = [text for asked, text in answers.items() if asked.startswith(question)]
        assert wanted in answer


def test_the_other_open_points_come_out_as_the_model_has_them(tmp_path):
    answers = probe_answers("assert", "full", tmp_path)
    assert "6 are in registers and 0 on" in answers["Are preserved registers intact, or spilled?"]
    assert (
        answers["Is pinned memory in the dump?"] == answers["Are its instructions patched?"] == "no"
    )
    assert answers["Does the loaded image keep its strings?"] == "yes"
    assert answers["Does the loaded image keep its relocations?"] == "yes"
    assert list(probe_answers("assert", "no-shared", tmp_path).values()) == ["yes"]
    assert list(probe_answers("assert", "light", tmp_path, **ALL_SKIPS).values()) == ["no"]


@pytest.mark.long
def test_the_script_builds_and_packs_also_without_a_gpu(tmp_path):
    command = [
        sys.executable,
        ROOT / "kernels/capture",
        tmp_path / "a.tar.gz",
        "--arch",
        "sm_90",
        "--only",
        "(asserts.token|probes.load).plain",
    ]
    nvcc = toolchain.nvcc()[0]
    path = os.pathsep.join([os.environ["PATH"], os.path.dirname(nvcc)])
    output = subprocess.check_output(command, text=True, env=os.environ | {"PATH": path})
    for program in ("probes", "asserts", "accesses", "other", "cooperative"):
        assert f"\n{program} cannot run here" not in f"\n{output}"
    assert "Does a job with a CUPTI subscriber write a dump? no" in output
    with tarfile.open(tmp_path / "a.tar.gz") as tar:
        assert (
            b"planted offenders.0.index"
            in tar.extractfile("asserts.token.plain.recorded.out").read()
        )
