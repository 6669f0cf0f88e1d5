"""cuwhy doctor"""

import json
import random
import re
import shutil
import subprocess

import pytest

from model.toolchain import header, installed, nvcc
from support.product import ROOT, cuwhy

TARGETS = {
    "ampere": ["-gencode=arch=compute_80,code=sm_80"],
    "ptx": ["-gencode=arch=compute_80,code=compute_80"],
    "specific": ["-gencode=arch=compute_90a,code=[sm_90a,compute_90a]"],
    "family": ["-gencode=arch=compute_100f,code=[sm_100f,compute_100f]"],
}


def doctor(*arguments, **settings):
    result = cuwhy("doctor", "--format", "json", *arguments, env=settings)
    answer = json.loads(result.stdout)
    problems = any(check["outcome"] == "problem" for check in answer["checks"])
    assert (result.returncode == 1) == problems
    return answer


def checks(*arguments, **settings):
    return {check["id"]: check["outcome"] for check in doctor(*arguments, **settings)["checks"]}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("binaries")
    (folder / "k.cu").write_text("__global__ void k(int *x) { *x = 1; }\nint main() {}")
    mixed = [*TARGETS["ampere"], *TARGETS["specific"]]
    forms = {name: ["-fatbin", *flags] for name, flags in TARGETS.items()} | {
        "program": [*mixed, "-cudart=shared"],
        "object.o": ["-c", "-rdc=true", *mixed],
        "library.a": ["-lib", *mixed],
        "cubin": ["-cubin", "-arch=sm_90a"],
    }
    for name, flags in forms.items():
        subprocess.run([*nvcc(), *flags, "-o", name, "k.cu"], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def nvml(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nvml")
    source, library = ROOT / "tests/stand_ins/nvml.c", folder / "libnvidia-ml.so.1"
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-I{header('nvml.h').parent}", source, "-o", library],
        check=True,
    )
    return {"LD_LIBRARY_PATH": str(folder), "NVML_CUDA": "13000"}


def check_against_cuobjdump(path):
    listing = subprocess.check_output(
        [installed("cuobjdump/bin/cuobjdump"), "-lelf", "-lptx", path], text=True
    )
    (binary,) = doctor(path)["binaries"]
    # cuobjdump does not show the f of machine code for a family.
    assert {name.rstrip("f") for name in binary["cubins"]} == set(
        re.findall(r"\.(sm_\w+)\.cubin", listing)
    )
    assert set(binary["ptx"]) == {
        f"compute_{name}" for name in re.findall(r"\.sm_(\w+)\.ptx", listing)
    }
    assert binary["cubins"] or binary["ptx"]


def test_our_own_binaries_agree_with_cuobjdump(built):
    for name in (*TARGETS, "program", "object.o", "library.a", "cubin"):
        check_against_cuobjdump(built / name)


@pytest.mark.parametrize(
    "library",
    [
        "libtorch-2.10.0/lib/libtorch_cuda.so",
        pytest.param("libtorch-2.5.1/lib/libtorch_cuda.so", marks=pytest.mark.long),
        pytest.param("torch-wheel/torch/lib/libtorch_cuda.so", marks=pytest.mark.long),
    ],
)
def test_libtorch_agrees_with_cuobjdump(library):
    check_against_cuobjdump(installed(library))


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("ampere", {"sm_75": "no-code", "sm_80": "has-code", "8.9": "has-code", "90": "no-code"}),
        ("ptx", {"sm_75": "no-code", "sm_80": "ptx-only", "12.0": "ptx-only"}),
        ("specific", {"sm_90": "has-code", "sm_100": "no-code"}),
        ("family", {"sm_103": "has-code", "sm_120": "no-code"}),
    ],
)
def test_what_runs_on_a_named_gpu(built, name, verdicts):
    for gpu, verdict in verdicts.items():
        assert doctor("--gpu", gpu, built / name)["checks"][-1]["id"] == verdict


def test_the_driver_through_nvml(built, nvml):
    answer = doctor(built / "ampere", **nvml)
    assert answer["driver"] == {"source": "NVML", "version": "555.1", "cuda": "13.0"}
    assert answer["gpus"] == [{"name": "Stand-in", "arch": 90, "memory": 1 << 60}]
    assert answer["checks"][-1]["id"] == "no-code"
    old = nvml | {"NVML_CUDA": "11080"}
    assert checks(built / "ptx", **old)["ptx-too-new"] == "problem"
    assert checks(built / "program", **old)["driver-too-old"] == "problem"
    assert "version mismatch" in doctor(**nvml, NVML_RESULT="18")["checks"][0]["text"]
    assert checks(**nvml, CUDA_VISIBLE_DEVICES="1")["visible-devices"] == "problem"
    assert checks(**nvml, CUDA_VISIBLE_DEVICES="0,1")["visible-devices"] == "warning"
    assert "visible-devices" not in checks(**nvml, CUDA_VISIBLE_DEVICES="0")


def test_the_driver_through_nvidia_smi_or_not_at_all(nvml, tmp_path):
    unloaded = nvml | {"NVML_RESULT": "9", "PATH": str(tmp_path)}
    assert checks(**unloaded)["no-driver"] == "warning"
    (tmp_path / "timeout").symlink_to(shutil.which("timeout"))
    stand_in = tmp_path / "nvidia-smi"
    stand_in.write_text(
        '#!/bin/sh\n[ $# = 0 ] && echo "| CUDA Version: 12.8 |" || echo "570.1, 12.0, 2, A, B"'
    )
    stand_in.chmod(0o755)
    answer = doctor(**unloaded)
    assert answer["driver"] == {"source": "nvidia-smi", "version": "570.1", "cuda": "12.8"}
    assert answer["gpus"] == [{"name": "A, B", "arch": 120, "memory": 2 << 20}]


def test_dump_settings(nvml, tmp_path):
    def with_dumps(file, flags=""):
        return checks(
            **nvml,
            CUDA_ENABLE_COREDUMP_ON_EXCEPTION="1",
            CUDA_COREDUMP_FILE=file,
            CUDA_COREDUMP_GENERATION_FLAGS=flags,
        )

    good = f"{tmp_path}/core.%p"
    assert checks(CUDA_ENABLE_COREDUMP_ON_EXCEPTION="0")["dumps-off"] == "warning"
    assert with_dumps(good) == {"dumps-on": "ok", "dump-room": "warning"}
    assert with_dumps(good, "skip_global_memory")["dump-room"] == "ok"
    assert with_dumps(f"{tmp_path}/absent/core.%p")["dump-file"] == "problem"
    assert with_dumps(str(tmp_path))["dump-file"] == "problem"
    assert with_dumps(f"{tmp_path}/core")["dump-name"] == "warning"
    for flag in ("skip_abort", "skip_everything", "gzip_compress"):
        assert with_dumps(good, flag)["dump-flag"] == "warning"


def test_damaged_binaries_are_refused_or_read(built, tmp_path):
    dice = random.Random(5)
    paths = []
    for number, name in enumerate(["specific", "object.o", "library.a", "cubin"] * 100):
        data = bytearray((built / name).read_bytes())
        for _ in range(40):
            data[
                dice.choice(
                    [dice.randrange(200), -dice.randrange(1, 1500), dice.randrange(len(data))]
                )
            ] = dice.randrange(256)
        paths.append(tmp_path / str(number))
        paths[-1].write_bytes(data if number % 5 else data[: dice.randrange(len(data))])
    errors = [binary["error"] for binary in doctor(*paths, tmp_path / "absent")["binaries"]]
    assert len(errors) == 401 and len(set(errors)) > 4
    assert cuwhy("doctor", ROOT / "README.md").returncode == 2
    assert cuwhy("doctor", "--gpu", "fast").returncode == 2
