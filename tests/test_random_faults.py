"""Whole dumps of random kernels: no address, element, hint or basis is wrong."""

from collections import Counter
from random import Random

import pytest

from model.dump_writer import write_dump
from model.recipe import ALL_SKIPS, NO_GLOBAL_MEMORY, compiled
from model.run_on import FARTHEST_RUN_ON
from model.scene import Scene, Thread
from model.shape import Shape
from support.faulty_kernels import (
    DATA_ARGUMENT,
    INDEX_ARGUMENT,
    PRELUDE,
    FaultyKernel,
    Launcher,
    shape_for,
)
from support.product import finding, hint_ids, is_sanitized

BUILDS = [(arch, "plain") for arch in (75, 80, 86, 89, 90, 100, 120)] + [(90, "debug")]
KERNELS_PER_BATCH = 25
SAME_MEMORY = "Memory has not changed since the thread read it."


def has_stated_excuse(found, truth, basis):
    """An answer that says it rests on unchanged memory is not wrong if memory has changed."""
    return (
        truth.changed_to is not None and basis == "inferred" and SAME_MEMORY in found["assumptions"]
    )


def false_about_access(found, truth):
    access, place = found["access"], found["thread"]
    thread = place["thread"] and Thread(tuple(place["block"]), tuple(place["thread"]))
    if thread and thread not in truth.addresses:
        yield f"thread {thread}"
    if access["argument"] not in (None, DATA_ARGUMENT):
        yield f"argument {access['argument']}"
    if access["address"] is None:
        return
    address = int(access["address"], 16)
    if address not in truth.addresses.get(thread, ()):
        if not has_stated_excuse(found, truth, access["basis"]):
            yield f"address {address:#x} ({access['basis']})"
    elif access["offset"] and (truth.pointer + int(access["offset"]) - address) % 2**64:
        yield f"offset {access['offset']}"
    if access["basis"] == "read" and address not in truth.in_registers:
        yield "the basis is read, but no register holds the address"


def false_about_element(found, truth):
    for offender in found["offenders"][:1]:
        index, address, value = truth.element or (None, 0, None)
        stated = {"argument": INDEX_ARGUMENT, "index": index, "address": hex(address)}
        if not truth.element or any(offender[key] not in (None, stated[key]) for key in stated):
            yield f"element {offender}"
        elif offender["value"] not in (None, str(value)):
            is_low_half = any("low 32 bits" in text for text in found["assumptions"])
            is_low_half &= (
                offender["basis"] == "inferred" and not (int(offender["value"]) - value) % 2**32
            )
            if not is_low_half and not has_stated_excuse(found, truth, offender["basis"]):
                yield f"value {offender['value']} ({offender['basis']}), not {value}"


def falsehoods(found, truth, shape):
    yield from false_about_access(found, truth)
    yield from false_about_element(found, truth)
    allowed = {truth.hint, *truth.vaguer_hints}
    allowed |= set() if shape.has_global_memory else {"dump-lacks-memory"}
    yield from (f"hint {name}" for name in hint_ids(found) if name not in allowed)
    bases = [found["access"]["basis"], *(offender["basis"] for offender in found["offenders"][:1])]
    if "inferred" in bases and not found["assumptions"]:
        yield "the basis is inferred, but no assumption is stated"
    if not (found["access"]["address"] or found["offenders"] or found["gave_up"]):
        yield "no answer, and no reason for that"


def is_answered(found, truth):
    has_place = found["access"]["address"] or found["class"].startswith("assert")
    has_element = any(o["value"] and o["index"] is not None for o in found["offenders"][:1])
    return bool(has_place and hint_ids(found) and (has_element or not truth.element))


def stage(kernel, binary, folder):
    rng = Random(kernel.name)
    (skips,) = rng.choices(({}, NO_GLOBAL_MEMORY, ALL_SKIPS), (6, 1, 1))
    shape = Shape.draw(rng, binary.arch, **shape_for(kernel.name), **skips)
    scene = Scene(binary, shape, rng)
    truth = Launcher(kernel, scene).run()
    write_dump(scene.finish(), folder / f"{kernel.name}.nvcudmp")
    return shape, truth


def judge_batch(number, folder):
    """What is false, and how many of each kind of dump are answered in full."""
    seeds = range(number * KERNELS_PER_BATCH, (number + 1) * KERNELS_PER_BATCH)
    kernels, source = [FaultyKernel(seed) for seed in seeds], folder / "faulty.cu"
    source.write_text(PRELUDE + "".join(kernel.text() for kernel in kernels))
    binary = compiled(source, *BUILDS[number % len(BUILDS)])
    wrong, tally = [], Counter()
    for kernel in kernels:
        shape, truth = stage(kernel, binary, folder)
        found = finding(folder / f"{kernel.name}.nvcudmp")
        false = list(falsehoods(found, truth, shape))
        wrong += [f"{kernel.name} ({kernel.mistake}; {shape.describe()}): {text}" for text in false]
        kind = "whole" if shape.has_global_memory else "without memory"
        kind = (
            "index changed since"
            if truth.changed_to is not None or kernel.overwrites_index
            else kind
        )
        tally[kind] += 1
        tally[None, "before the error PC"] += truth.run_on < 0
        tally[None, "far past it"] += truth.run_on >= FARTHEST_RUN_ON
        tally[kind, "answered"] += is_answered(found, truth)
        if not false:
            (folder / f"{kernel.name}.nvcudmp").unlink()
    return wrong, tally


def check(batches, folder):
    wrong, tally = [], Counter()
    for number in batches:
        false, counted = judge_batch(number, folder)
        wrong, tally = wrong + false, tally + counted
    for kind in sorted(kind for kind in tally if isinstance(kind, str)):
        print(f"{kind}: {tally[kind, 'answered']} of {tally[kind]} answered")
    assert wrong == []
    return tally


@pytest.mark.parametrize("batch", range(100, 100 + len(BUILDS), 2 if is_sanitized() else 1))
def test_a_sample(batch, tmp_path):
    tally = check([batch], tmp_path)
    assert tally["whole", "answered"] >= 0.8 * tally["whole"]


@pytest.mark.long
def test_two_thousand_kernels(tmp_path):
    tally = check(range(2000 // KERNELS_PER_BATCH), tmp_path)
    assert tally["whole", "answered"] >= 0.97 * tally["whole"]
    places = {place: tally[None, place] for place in ("before the error PC", "far past it")}
    print(f"the guilty lane stands: {places}")
    assert min(places.values()) >= 10
