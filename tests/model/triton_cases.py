"""Scenarios for triton_kernels.py: the set `triton`."""

import hashlib
import math
import sys
from functools import partial
from pathlib import Path

from . import toolchain
from .access_cases import BAD_INDEX, wild_index
from .bad_access import BadAccess, Culprit
from .failed_assert import INDEX, FailedAssert
from .recipe import NO_GLOBAL_MEMORY, Recipe
from .scene import Binary, Thread

SOURCE = Path(__file__).with_name("triton_kernels.py")
THREADS, ROWS, WIDTH = 128, 1000, 64
SCRATCH = [0, 0]  # two pointers that Triton adds to every kernel's arguments


def compile_kernel(name, arch, block):
    triton = toolchain.installed("triton")
    digest = hashlib.sha256(
        bytes(SOURCE) + SOURCE.read_bytes() + (triton / "bootstrap.packages").read_bytes()
    ).hexdigest()[:12]
    environment = [f"PYTHONPATH={triton}", f"TRITON_CACHE_DIR={toolchain.CACHE / 'triton'}"]
    return toolchain.cached(
        f"cubins/triton-{name}-{block}-{digest}.sm_{arch}.cubin",
        lambda cubin: toolchain.run(
            "env", *environment, sys.executable, "-P", SOURCE, name, str(arch), str(block), cubin
        ),
    )


def _start(scene, name, arguments, items, block):
    """Returns the function that gives an item's thread. Each takes consecutive items."""
    scene.start(
        name, [*arguments, *SCRATCH], grid=math.ceil(items / block), block=THREADS, is_mangled=False
    )
    return lambda item: Thread.at(item // block, item % block // (block // THREADS))


def embedding(block, scene):
    tokens = scene.rng.randint(20, 90)
    ids, bad, items = scene.indices("q", tokens, ROWS), scene.rng.randrange(tokens), tokens * WIDTH
    ids[bad] = scene.far_beyond(ROWS)
    thread_of = _start(
        scene,
        "embedding",
        [ids, scene.floats(ROWS * WIDTH), scene.zeros("f", items), items],
        items,
        block,
    )
    culprits = {thread_of(item): bad for item in range(bad * WIDTH, (bad + 1) * WIDTH)}
    expected = FailedAssert(
        "A token id fails torch.compile's check",
        INDEX,
        "index out of bounds: 0 <= row < 1000",
        culprits,
        ids,
        ROWS,
        offender_count=1,
        line=scene.line_of("tl.device_assert("),
    ).stage(scene)
    expected.add({"assert.file": str(SOURCE)})
    return expected


def gather(block, scene):
    count, size = scene.rng.randint(600, 3000), scene.rng.randint(300, 5000)
    table, ids, bad = (
        scene.floats(size),
        scene.indices("q", count, size),
        scene.rng.randrange(count),
    )
    ids[bad] = wild_index(scene)
    thread_of = _start(scene, "gather", [ids, table, scene.zeros("f", count), count], count, block)
    culprit = Culprit(thread_of(bad), table.address_of(ids[bad]), bad)
    return BadAccess(
        "A masked load has a corrupt index",
        "read",
        4,
        [culprit],
        "picked = tl.load(",
        table.address,
        ids,
        **BAD_INDEX,
    ).stage(scene)


def double(block, scene):
    count = block * scene.rng.randint(2, 6) + 4 * scene.rng.randint(1, 7)
    source, per_thread = scene.floats(count, ends_region=True), block // THREADS
    thread_of = _start(scene, "double", [source, scene.zeros("f", count + block)], count, block)
    culprits = [
        Culprit(thread_of(item), source.address_of(item))
        for item in range(count, count + 32 * per_thread, per_thread)
    ]
    return BadAccess(
        "A load has no mask",
        "read",
        4 * per_thread,
        culprits,
        "unmasked = tl.load(",
        source.address,
        hints=["missing-bounds-check"],
    ).stage(scene)


def recipes():
    builds = [
        (80, 128, "", {}),
        (90, 512, "", {}),
        (120, 512, "", {}),
        (90, 128, "-no-memory", NO_GLOBAL_MEMORY),
    ]
    return [
        Recipe(
            f"triton-{scenario.__name__}{label}-{block}-sm{arch}",
            partial(scenario, block),
            Binary(
                arch, partial(compile_kernel, scenario.__name__, arch, block), SOURCE, "lineinfo"
            ),
            shape,
        )
        for scenario in (embedding, gather, double)
        for arch, block, label, shape in builds
    ]
