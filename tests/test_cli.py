"""The command line, on the bundled dump. These tests need no CUDA tools."""

import gzip
import os
import pty
import re
import struct
import subprocess

import pytest

from support.product import CUWHY, DEMO, ROOT, cuwhy, finding, hint_ids, report, validated

PLAIN = gzip.decompress(DEMO.read_bytes())


@pytest.fixture
def dump(tmp_path):
    (tmp_path / "dump").write_bytes(PLAIN)
    return tmp_path / "dump"


def essence(found):
    return {key: value for key, value in found.items() if key != "evidence"}


def test_the_demo_is_diagnosed():
    found = finding(DEMO)
    assert found["class"] == "assert.class-index"
    assert found["offenders"][0]["value"] == found["assert"]["bound"] == found["tensor"]["max"]
    assert found["offenders"][0]["basis"] == "replayed"
    assert hint_ids(found) == ["labels-start-at-one"]
    assert cuwhy(DEMO).returncode == cuwhy("diagnose", DEMO).returncode == 1


def zstd(data):
    return pytest.importorskip("zstandard").compress(data)


PACKINGS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "gzip-members": lambda data: gzip.compress(data[:999]) + gzip.compress(data[999:]) + bytes(512),
    "zstd": zstd,
    "zstd-frames": lambda data: zstd(data[:999]) + zstd(data[999:]),
}


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_a_file_and_a_pipe_give_the_same_however_packed(pack, tmp_path):
    path, scratch = tmp_path / "named.txt", tmp_path / "scratch"
    path.write_bytes(pack(PLAIN))
    scratch.mkdir()
    wanted, env = essence(finding(DEMO)), {"TMPDIR": str(scratch)}
    assert essence(finding(path, env=env)) == wanted
    assert essence(finding("-", input=path.read_bytes(), env=env)) == wanted
    assert list(scratch.iterdir()) == []


def with_header(kind, machine):
    return PLAIN[:16] + struct.pack("<2H", kind, machine) + PLAIN[20:]


REFUSALS = {
    "core file of a host process": with_header(4, 62),
    "program or library for the host": with_header(3, 62),
    "a cubin": with_header(2, 190),
    "cut inside its ELF header": PLAIN[:40],
    "the dump is cut": PLAIN[:100],
    "neither a GPU dump nor text": bytes(range(256)) * 9,
    "gzip data is damaged": DEMO.read_bytes()[:10] + b"\xff" * 99,
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause(cause, dump):
    dump.write_bytes(REFUSALS[cause])
    result = cuwhy("--format", "json", dump)
    assert result.returncode == 2
    assert cause in result.stderr
    assert cause in validated(result.stdout)["inputs"][0]["error"]


def test_a_bad_input_does_not_stop_the_others(tmp_path):
    result = cuwhy("--format", "json", tmp_path / "absent", CUWHY, DEMO)
    assert result.returncode == 1
    assert [each["status"] for each in validated(result.stdout)["inputs"]] == [
        "error",
        "error",
        "ok",
    ]


def test_no_room_to_unpack_names_the_variable():
    assert "set TMPDIR" in cuwhy(DEMO, env={"TMPDIR": "/nonexistent"}).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--nonsense", DEMO],
        ["--format", "yaml", DEMO],
        ["--format"],
        ["--output", "json", DEMO],
        ["diagnose"],
        ["args"],
        ["tensor", DEMO],
        ["tensor", DEMO, "2", "--count", "-1"],
        ["tensor", DEMO, "2", "--type", "real"],
        ["--color", "red", DEMO],
    ],
)
def test_wrong_usage(arguments):
    result = cuwhy(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert "--help" in result.stderr


@pytest.mark.parametrize(
    "command",
    [[], *([name] for name in "diagnose run args addr tensor shrink explain doctor".split())],
)
def test_every_option_in_the_help_is_in_the_manual(command):
    result = cuwhy(*command, "--help")
    options = set(re.findall(r"--[a-z]+", result.stdout))
    assert result.returncode == 0
    assert "--help" in options
    assert options <= set(re.findall(r"--[a-z]+", (ROOT / "docs/commands.md").read_text()))


def on_terminal(**env):
    ours, theirs = pty.openpty()
    env = (
        {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
        | {"TERM": "xterm"}
        | env
    )
    subprocess.run([CUWHY, DEMO], stdout=theirs, env=env, check=False)
    try:
        return os.read(ours, 1 << 16)
    finally:
        os.close(ours)
        os.close(theirs)


def test_colour_is_for_terminals_that_want_it():
    assert b"\033[" in on_terminal()
    assert b"\033[" not in on_terminal(NO_COLOR="1")
    assert b"\033[" not in on_terminal(TERM="dumb")
    assert "\033[" not in cuwhy(DEMO).stdout
    assert (
        re.sub(r"\033\[[\d;]*m", "", cuwhy("--color", "always", DEMO).stdout) == cuwhy(DEMO).stdout
    )


def test_further_outputs(tmp_path):
    result = cuwhy("--output", f"json={tmp_path}/a=b", "--output", f"text={tmp_path}/text", DEMO)
    assert validated((tmp_path / "a=b").read_text()) == report(DEMO)
    assert (tmp_path / "text").read_text() == result.stdout


def test_an_output_replaces_neither_an_input_nor_another_dump(dump, tmp_path):
    (tmp_path / "link").symlink_to(dump)
    assert "is an input" in cuwhy("--output", f"json={tmp_path}/link", dump).stderr
    assert "is a GPU dump" in cuwhy("--output", f"json={dump}", DEMO).stderr
    assert cuwhy("tensor", dump, "2", "--npy", dump).returncode == 2
    assert dump.read_bytes() == PLAIN


def test_a_full_disk_is_reported():
    with open("/dev/full", "wb") as full:
        result = cuwhy("args", DEMO, stdout=full)
    assert result.returncode == 2
    assert "No space left" in result.stderr


def test_text_from_a_dump_stays_text(dump):
    evil = b"\033[2J\n::error::\xff\xe2\x80\xae"
    dump.write_bytes(
        PLAIN.replace(b"label >= 0 && label < n_classes", evil.ljust(31)).replace(
            b"NVIDIA H100", b"\033]0;x\a     "
        )
    )
    renamed = dump.rename(dump.with_name("a\033\nb"))
    text = cuwhy(renamed).stdout
    assert r"\x1b[2J\x0a::error::\xff\xe2\x80\xae" in text
    assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", text)
    assert finding(renamed)["assert"]["condition"].startswith(r"\x1b[2J")


def test_the_same_failure_in_two_processes_is_one_finding(tmp_path):
    paths = [tmp_path / f"core.node{rank}.{100 + rank}.nvcudmp" for rank in range(2)]
    for path in paths:
        path.write_bytes(PLAIN)
    found = finding(*paths, paths[0])
    assert [(each["host"], each["pid"]) for each in found["occurrences"]] == [
        ("node0", 100),
        ("node1", 101),
    ]
    assert found["count"] == 2
