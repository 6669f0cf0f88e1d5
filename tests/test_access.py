"""What the report says about a bad access beyond the planted answers, and `cuwhy addr`."""

import json
import re
import struct

import pytest

from model import access_cases, other_cases
from model.dump import Code
from model.scene import KERNELS
from support.cases import agrees, make, stage
from support.product import cuwhy, finding, hint_ids


def located(path, address):
    result = cuwhy("addr", "--format", "json", path, address)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["address"]


@pytest.fixture
def gather(tmp_path):
    return stage(
        access_cases.corrupt_index, tmp_path, "accesses.cu", build="lineinfo", pooled=False
    )


def test_the_summary_is_one_sentence_with_the_whole_story(gather):
    path, case = gather
    facts = case["require"]
    offset, size = int(facts["access.offset"]), finding(path)["access"]["region"]["size"]
    story = (
        f"read 4 bytes at arg1 + {offset:,}, far past its {size:,}-byte region, "
        f"because arg2[{facts['offenders.0.index']}] = {facts['offenders.0.value']}"
    )
    assert story in cuwhy(path).stdout


def test_verbose_shows_the_instructions_that_built_the_address(gather):
    path, case = gather
    load, *_, last = finding(path)["derivation"]
    assert load["instruction"].startswith("LDG.E.64")
    assert agrees(load["result"], case["require"]["offenders.0.value"])
    assert agrees(last["result"], str(int(case["require"]["access.address"], 16) >> 32))
    assert load["instruction"] in cuwhy("--verbose", path).stdout
    assert load["instruction"] not in cuwhy(path).stdout


def test_the_source_line_is_shown_only_from_a_source_file(gather, tmp_path):
    path, _ = gather
    assert "| float picked = table[row];" in cuwhy(path).stdout

    for name, is_shown in (("accesses.cu", True), ("credentials", False)):
        (tmp_path / name).write_text("secret\n" * 20)
        folder = ".".ljust(len(str(KERNELS)), "/").encode()
        moved = (
            path.read_bytes().replace(bytes(KERNELS), folder).replace(b"accesses.cu", name.encode())
        )
        (tmp_path / "moved").write_bytes(moved)
        text = cuwhy("moved", cwd=tmp_path).stdout
        assert ("secret" in text) == is_shown


def test_addr_places_data_and_code(gather):
    path, case = gather
    found, facts = finding(path), case["require"]
    element = located(path, facts["offenders.0.address"])
    assert (element["kind"], element["argument"], element["offset"]) == (
        "global",
        2,
        str(8 * facts["offenders.0.index"]),
    )
    region = found["access"]["region"]
    past = located(path, hex(int(region["start"], 16) + region["size"] + 8))
    assert (past["kind"], past["below"], past["argument"], past["offset"]) == (
        "unknown",
        region,
        1,
        str(region["size"] + 8),
    )
    code = located(path, found["error_pc"])
    assert (code["kind"], code["symbol"], code["line"]) == (
        "code",
        "gather",
        facts["frames.0.line"],
    )
    assert "arg2 + " in cuwhy("addr", path, facts["offenders.0.address"]).stdout


@pytest.mark.parametrize(
    ("address", "kind"),
    [("0", "null"), ("0x55d0_c6b3c000", "host"), ("FFFFFFFFFFFFFFFF", "impossible")],
)
def test_addr_knows_some_addresses_by_their_value(gather, address, kind):
    assert located(gather[0], address)["kind"] == kind


@pytest.mark.parametrize("text", ["", "0x", "table", "-1", "0x10000000000000000"])
def test_addr_refuses_what_is_no_address(gather, text):
    assert cuwhy("addr", gather[0], "--", text).returncode == 2


def test_an_index_that_was_overwritten_since_is_taken_from_the_registers(tmp_path):
    def scenario(scene):
        expected = access_cases.corrupt_index(scene)
        address = int(expected.require["offenders.0.address"], 16)
        scene.memory.find(address).write(address, struct.pack("<q", 3))
        return expected

    path, case = stage(scenario, tmp_path, "accesses.cu", load_completes=False)
    found = finding(path)
    assert found["access"]["address"] == case["require"]["access.address"]
    assert found["offenders"][0]["value"] == case["require"]["offenders.0.value"]


def test_no_lane_is_blamed_if_every_address_is_valid(tmp_path):
    def scenario(scene):
        expected = other_cases.illegal_instruction(scene)
        sm = scene.busy_sms[0]
        (warp,) = sm.blocks[0].warps
        while "LDG" not in scene.launch.program.text_at(warp.error_pc):
            warp.error_pc -= 16
        sm.exception, sm.error_pc = Code.ILLEGAL_ADDRESS, warp.error_pc
        return expected

    found = finding(stage(scenario, tmp_path, "other.cu", driver=580, lanes_carry_code=False)[0])
    assert (found["class"], found["access"]["kind"]) == ("memory.illegal-address", "read")
    assert (found["access"]["address"], found["thread"]["thread"], found["hints"]) == (
        None,
        None,
        [],
    )


def test_a_hang_is_grouped_by_where_the_threads_stand(tmp_path):
    path, _ = make("no-exception-sm90-lineinfo", tmp_path)
    found = finding(path)
    (place,) = found["places"]
    assert place["thread_count"] == found["thread_count"] == 64 * found["kernel"]["grid"][0]
    assert (
        "while (*flag == 0)" in (KERNELS / "other.cu").read_text().splitlines()[place["line"] - 1]
    )
    assert hint_ids(found) == ["polling"]


def test_a_trap_names_the_element_that_led_to_it(tmp_path):
    path, case = make("trap-sm86", tmp_path)
    assert finding(path)["offenders"][0]["index"] == case["if_given"]["offenders.0.index"]


def test_a_stack_overflow_says_how_deep_the_recursion_is(tmp_path):
    assert re.search(
        r"in chain_length, \d\d+ calls deep in a recursion",
        finding(make("stack-overflow-sm80", tmp_path)[0])["summary"],
    )
