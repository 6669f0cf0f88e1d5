"""`make check CAPTURE=ARCHIVE`: the analyzer on dumps that a real driver wrote."""

import json
import lzma
import os
import subprocess
import sys
import tarfile

import pytest

from model import toolchain
from support.capture import judge_trial, trials, unpack
from support.cases import make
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


@pytest.mark.long
def test_the_script_builds_and_packs_also_without_a_gpu(tmp_path):
    command = [
        sys.executable,
        ROOT / "kernels/capture",
        tmp_path / "a.tar.gz",
        "--arch",
        "sm_90",
        "--only",
        "asserts.token.plain",
    ]
    nvcc = toolchain.nvcc()[0]
    path = os.pathsep.join([os.environ["PATH"], os.path.dirname(nvcc)])
    subprocess.run(command, check=True, env=os.environ | {"PATH": path})
    with tarfile.open(tmp_path / "a.tar.gz") as tar:
        assert (
            b"planted offenders.0.index"
            in tar.extractfile("asserts.token.plain.recorded.out").read()
        )
