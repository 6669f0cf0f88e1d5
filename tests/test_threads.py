"""Many failing threads, several failures, and registers that cannot be trusted."""

import struct
from dataclasses import replace

from model import assert_cases
from model.dump import Code
from model.recipe import NO_GLOBAL_MEMORY
from support.cases import agrees, stage
from support.product import cuwhy, finding, hint_ids


def altered(scenario, alter):
    def staged(scene):
        expected = scenario(scene)
        for sm in scene.busy_sms:
            for warp in (warp for block in sm.blocks for warp in block.warps):
                warp.lanes = [
                    alter(lane) if lane.exception == Code.ASSERT else lane for lane in warp.lanes
                ]
        return expected

    return staged


def driver_has_saved_registers(lane):
    """Its routine has pushed the preserved registers, and uses them."""
    (stack_pointer,) = struct.unpack_from("<I", lane.registers, 4)
    return replace(
        lane,
        registers=struct.pack("<2I", 0, stack_pointer - 96).ljust(len(lane.registers), b"\x77"),
    )


def test_all_asserting_threads_are_counted_in_one_finding(tmp_path):
    asserting = []
    scenario = altered(assert_cases.many_guilty, lambda lane: asserting.append(lane) or lane)
    found = finding(stage(scenario, tmp_path)[0])
    assert found["thread_count"] == len(asserting) > 10


def test_clobbered_registers_leave_an_inferred_answer_from_memory(tmp_path):
    path, case = stage(
        altered(assert_cases.large_index, driver_has_saved_registers),
        tmp_path,
        inside_driver=True,
        driver=580,
    )
    found = finding(path)
    assert agrees(found["offenders"][0]["value"], case["require"]["offenders.0.value"])
    assert found["offenders"][0]["basis"] == "inferred"
    assert any("Memory has not changed" in assumption for assumption in found["assumptions"])


def test_clobbered_registers_are_not_taken_for_the_value(tmp_path):
    scenario = altered(assert_cases.large_index, driver_has_saved_registers)
    found = finding(
        stage(scenario, tmp_path, inside_driver=True, driver=580, **NO_GLOBAL_MEMORY)[0]
    )
    assert [offender["value"] for offender in found["offenders"]] in ([], [None])
    assert "dump-lacks-memory" in hint_ids(found)


def test_the_value_that_was_read_wins_over_a_later_bad_one(tmp_path):
    def scenario(scene):
        expected = assert_cases.large_index(scene)
        address = int(expected.require["offenders.0.address"], 16)
        scene.memory.find(address).write(address, struct.pack("<i", 7_000_000))
        return expected

    path, case = stage(scenario, tmp_path, inside_driver=False)
    assert agrees(finding(path)["offenders"][0]["value"], case["require"]["offenders.0.value"])
    assert "has changed since" in " ".join(cuwhy(path).stdout.split())
