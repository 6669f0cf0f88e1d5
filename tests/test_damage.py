"""No damage to a dump makes the analyzer crash, hang or write a broken report."""

import gzip
import struct
from random import Random

import pytest

from model import elf
from model.assert_cases import many_guilty
from support.cases import make, stage
from support.product import DEMO, cuwhy, finding, hint_ids, validated

RELOCATED_IMAGE, GLOBAL_MEMORY = 0x80000007, 0x80000002
ROUNDS = 60


def spans(dump):
    """The dump's headers and its small sections, and those of the cubin in it."""
    table, count = struct.unpack_from("<Q12xH", dump, 40)
    count = count or elf.SECTION_HEADER.unpack_from(dump, table)[5]
    outer, inner = [(0, 64), *[(table, 64 * count)] * 20], []
    for _, kind, _, _, offset, size, *_ in elf.SECTION_HEADER.iter_unpack(
        dump[table : table + 64 * count]
    ):
        if kind == RELOCATED_IMAGE:
            for section in elf.read_sections(dump[offset : offset + size]):
                inner += [
                    (offset + section.header_offset, 64),
                    (offset + section.offset, section.size),
                ]
        elif kind != GLOBAL_MEMORY:
            outer.append((offset, size))
    return [[span for span in each if span[1]] for each in (outer, inner)]


def damaged(dump, places, rng):
    result = bytearray(dump)
    for _ in range(rng.choice((3, 30, 300))):
        start, size = rng.choice(places)
        at = min(start + rng.randrange(size), len(dump) - 8)
        noise = rng.choice(
            (bytes([dump[at] ^ 1 << rng.randrange(8)]), b"\xff" * 4, bytes(4), rng.randbytes(8))
        )
        result[at : at + len(noise)] = noise
    return result


def check_survives(path):
    result = cuwhy("--format", "json", "--output", "text=/dev/null", "--verbose", path)
    assert bool(validated(result.stdout)["findings"]) == (result.returncode == 1)
    assert result.returncode == 1 or result.stderr
    cuwhy("args", path)
    cuwhy("addr", path, "0x7e0000000000")


NAMES = [
    "demo",
    "in-inlined-callee-sm120-lineinfo",
    "pointer-in-struct-sm86-debug",
    "pointer-in-struct-all-skips-sm75",
    "in-a-loop-sm90-lineinfo",
    "address-intact-no-memory-sm90",
    "no-exception-sm90-lineinfo",
]


@pytest.mark.parametrize("part", [0, 1], ids=["tables", "cubin"])
@pytest.mark.parametrize("name", NAMES)
def test_random_damage(name, part, tmp_path):
    dump = (
        gzip.decompress(DEMO.read_bytes())
        if name == "demo"
        else make(name, tmp_path)[0].read_bytes()
    )
    places, rng, path = spans(dump)[part], Random(f"{name} {part}"), tmp_path / "damaged"
    for _ in range(ROUNDS):
        path.write_bytes(damaged(dump, places, rng))
        check_survives(path)


def test_a_cut_file_never_changes_the_answer(tmp_path):
    path, _ = stage(many_guilty, tmp_path, headers_first=True, pooled=False, other_modules=0)
    dump, whole, partial = path.read_bytes(), finding(path), 0
    for percent in range(1, 100):
        path.write_bytes(dump[: len(dump) * percent // 100])
        result = cuwhy("--format", "json", path)
        findings = validated(result.stdout)["findings"]
        assert findings or "cut" in result.stderr
        for found in findings:
            assert "dump-truncated" in hint_ids(found)
            assert (
                found["offenders"][:1] in ([], whole["offenders"][:1])
                or found["offenders"][0]["basis"] == "inferred"
            )
            assert found["assert"]["condition"] in (None, whole["assert"]["condition"])
            partial += 1
    assert partial > 5
