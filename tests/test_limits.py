"""Past a limit, or on a machine that misbehaves: a clear error, and nothing left behind."""

import gzip
import os
import resource
import signal
import struct
import subprocess
import time
import zlib

import pytest

from log_cases import ILLEGAL
from support.cases import make
from support.product import CUWHY, DEMO, ROOT, SANITIZER_OPTIONS, cuwhy, finding, is_sanitized, tool

DUMP = gzip.decompress(DEMO.read_bytes())


def capped(*arguments, file_size=resource.RLIM_INFINITY, **options):
    """In 256 MiB, which ASan's own mappings exceed, and 20 seconds of processor time."""
    limits_memory = not is_sanitized()

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))
        if limits_memory:
            resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    return cuwhy(*arguments, preexec_fn=cap, **options)


def test_too_many_sections():
    header = bytearray(DUMP[:64])
    struct.pack_into("<Q12xH", header, 40, 64, 0)
    struct.pack_into("<H", header, 58, 64)
    assert "the limit is" in capped("-", input=header + struct.pack("<32xQ24x", 1 << 40)).stderr


def zstd_frame(start, stated_size):
    """A raw block, and then runs of zeros."""
    header = struct.pack("<IBBQ", 0xFD2FB528, 0xC0, 0x50, stated_size)
    return (
        header
        + struct.pack("<I", len(start) << 3)[:3]
        + start
        + (struct.pack("<I", 1 << 20 | 2)[:3] + b"\0") * 50_000
    )


def test_too_much_to_unpack():
    assert "more than the limit" in capped("-", input=zstd_frame(DUMP[:64], 5 << 40)).stderr
    assert (
        "no section table" in capped("-", input=zstd_frame(DUMP[:40] + bytes(24), 1 << 40)).stderr
    )
    packer = zlib.compressobj(1, wbits=31)
    bomb = packer.compress(b'{"schema": 1, "inputs": [], "findings": [') + b"".join(
        packer.compress(b" " * (1 << 20)) for _ in range(260)
    )
    assert "more than the limit" in capped("-", input=bomb + packer.flush()).stderr


def test_an_endless_line():
    assert (
        "illegal memory access"
        in capped("-", input=b"x" * (300 << 20) + b" " + ILLEGAL.encode()).stdout
    )


def test_a_name_that_expands_without_end(tmp_path):
    name = "_Z1f1AIiiE" + "".join(
        f"S_IS{'0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ'[i]}_S{'0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ'[i]}_E"
        for i in range(34)
    )
    result = capped(
        "-",
        input=f"========= Invalid __global__ read of size 4\n"
        f"========= at 0x10 in {name}\n".encode(),
    )
    assert result.returncode == 1
    assert len(result.stdout) < 5000


def test_a_replay_without_end(tmp_path):
    path, _ = make("in-a-loop-sm90-lineinfo", tmp_path)
    found, data = finding(path), path.read_bytes()
    count = next(each for each in found["kernel"]["arguments"] if each["type"] == "int")
    pointer = struct.pack("<Q", int(found["kernel"]["arguments"][count["index"] - 1]["value"], 16))
    endless = data.replace(
        pointer + struct.pack("<i", int(count["value"])), struct.pack("<Qi", 1 << 50, 2**31 - 1)
    )
    assert endless != data
    path.write_bytes(endless)
    assert capped(path).returncode == 1


def test_a_full_disk(tmp_path):
    (tmp_path / "report").write_text("old")
    plain = tmp_path / "dump"
    plain.write_bytes(DUMP)
    for words in (
        ["--output", f"json={tmp_path}/report", plain],
        ["shrink", plain, "-o", tmp_path / "small"],
        [DEMO],
    ):
        assert (
            "File too large" in capped(*words, file_size=500, env={"TMPDIR": str(tmp_path)}).stderr
        )
    assert {path.name: path.stat().st_size for path in tmp_path.iterdir()} == {
        "report": 3,
        "dump": len(DUMP),
    }
    with open("/dev/full", "w") as full:
        assert "No space" in cuwhy(DEMO, stdout=full).stderr


def test_a_closed_pipe(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    result = cuwhy("--output", f"json={tmp_path}/report", DEMO, stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, "")
    assert finding(tmp_path / "report")


def test_an_unreadable_file_stops_no_other(tmp_path):
    result = cuwhy("/proc/self/mem", DEMO)
    assert result.returncode == 1
    assert "/proc/self/mem: cannot" in result.stderr


def test_a_dump_that_is_still_being_written():
    for size in range(1, len(DUMP), len(DUMP) // 25):
        for rest in (b"", bytes(len(DUMP) - size)):
            result = cuwhy("-", input=DUMP[:size] + rest)
            assert result.returncode == 1 or result.stderr.startswith("cuwhy: ")


@pytest.mark.parametrize("others", [[], [DEMO]], ids=["alone", "among others"])
def test_a_dump_that_is_cut_while_it_is_mapped(others, tmp_path):
    source = tmp_path / "cut.c"
    source.write_text(
        "#include <dlfcn.h>\n#include <sys/stat.h>\n#include <unistd.h>\n"
        "void *mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) {\n"
        '    void *mapping = ((__typeof__(mmap) *)dlsym(RTLD_NEXT, "mmap"))'
        "(at, size, protection, flags, fd, offset);\n"
        f'    if (size == {len(DUMP) + 1}) truncate("{tmp_path}/dump", 0);\n'
        "    return mapping;\n}\n"
    )
    subprocess.run(
        ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", tmp_path / "cut.so"], check=True
    )
    (tmp_path / "dump").write_bytes(DUMP + b"\0")
    env = {
        "LD_PRELOAD": str(tmp_path / "cut.so"),
        "ASAN_OPTIONS": "exitcode=99:verify_asan_link_order=0",
    }
    result = cuwhy(tmp_path / "dump", *others, env=env)
    assert "while it was being read" in result.stderr
    assert result.returncode == (1 if others else 2)


def test_a_kill_leaves_no_temporary_file(tmp_path):
    with subprocess.Popen(
        [CUWHY, "-"],
        stdin=subprocess.PIPE,
        env=os.environ | SANITIZER_OPTIONS | {"TMPDIR": str(tmp_path)},
    ) as job:
        job.stdin.write(DUMP + bytes(1 << 20))
        job.stdin.flush()
        time.sleep(0.1)
        links = [
            os.readlink(f"/proc/{job.pid}/fd/{fd}") for fd in os.listdir(f"/proc/{job.pid}/fd")
        ]
        job.send_signal(signal.SIGKILL)
    assert any(link.startswith(str(tmp_path)) for link in links)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/fuzz/found").glob("*.gz")), ids=lambda path: path.name
)
def test_what_fuzzing_has_found(path):
    tool(
        "../fuzz/fuzzer", path, env=os.environ | {"CUWHY_FUZZ": path.name.split("-")[0]}, timeout=60
    )
