"""Stock PyTorch kernels that are given a tensor which was left on the CPU.

Unlike elsewhere, the interpreter itself says who is guilty: these kernels are not ours.
"""

import struct
from functools import partial

from . import opcodes
from .bad_access import BadAccess, Culprit
from .recipe import Recipe
from .scene import Binary, ScenarioError, Thread
from .torch_launches import Launcher
from .torch_mistakes import BadTensor
from .torch_set import KERNELS, ONE_IMAGE, TORCH_2_10
from .warp import Reason


def _harmless(name, scene, length, bound):
    is_float = KERNELS[name].classes[0] in ("assert.value-range", "assert.probability")
    return BadTensor(
        scene.floats(length) if is_float else scene.indices("q", length, bound), [], ""
    )


def left_on_cpu(name, scene):
    launched = KERNELS[name].launch(
        Launcher(scene, partial(_harmless, name), TORCH_2_10.elements_per_thread)
    )
    pointer, launch = 0x550000000000 + 64 * scene.rng.getrandbits(34), scene.launch
    launch.parameters = launch.parameters.replace(
        struct.pack("<Q", launched.tensor.data.address), struct.pack("<Q", pointer)
    )
    del launch.banks  # made anew from the parameters
    scene.bank_regions[0].data[:] = launch.banks[0]

    block = scene.new_block((0, 0, 0))
    stop = block.run(0)
    if stop.reason is not Reason.FAULT:
        raise ScenarioError(f"expected a fault, got {stop.reason.name}")
    accesses = {
        Thread.of(lane): opcodes.access_of(lane, block.warp(0).next_instruction())
        for lane in stop.lanes
    }
    culprits = [Culprit(thread, access.address) for thread, access in accesses.items()]
    size = next(iter(accesses.values())).size
    return BadAccess(
        f"{name}: the checked tensor is on the CPU",
        "read",
        size,
        culprits,
        None,
        pointer,
        hints=["host-pointer"],
    ).stage(scene)


def recipes():
    return [
        Recipe(
            f"left-on-cpu-{name}-sm{arch}".replace("_", "-"),
            partial(left_on_cpu, name),
            Binary(arch, partial(TORCH_2_10.package.cubin, kernel.source, arch)),
            ONE_IMAGE,
        )
        for name, kernel in KERNELS.items()
        if name in TORCH_2_10.asserts
        for arch in (86, 90)
    ]
