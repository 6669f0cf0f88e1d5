"""The set `torch`: asserts in the kernels of stock PyTorch builds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from . import torch_mistakes as mistakes
from .assert_cases import first_per_thread
from .expected import Expected
from .failed_assert import INDEX, RANGE, FailedAssert
from .libtorch import Package
from .recipe import ALL_SKIPS, NO_GLOBAL_MEMORY, Recipe
from .scene import Binary, Scene, Thread
from .shape import Skip
from .torch_launches import Launched, Launcher

CLASS_INDEX, PROBABILITY = ("assert.class-index",), ("assert.probability",)
ONE_IMAGE = {"skip": Skip.NONRELOCATED_ELF_IMAGES}


@dataclass(frozen=True)
class TorchKernel:
    launch: Callable[[Launcher], Launched]
    source: str
    classes: tuple[str, ...]
    mistake: mistakes.Mistake = mistakes.too_large


KERNELS = {
    kernel.launch.__name__: kernel
    for kernel in (
        TorchKernel(Launcher.nll_forward_1d, "Loss", CLASS_INDEX),
        TorchKernel(Launcher.nll_forward_2d, "Loss", CLASS_INDEX),
        TorchKernel(Launcher.nll_forward_no_reduce, "Loss", CLASS_INDEX),
        TorchKernel(Launcher.nll_backward_1d, "Loss", CLASS_INDEX),
        TorchKernel(Launcher.nll_backward_2d, "Loss", CLASS_INDEX),
        TorchKernel(Launcher.nll_backward_no_reduce, "Loss", CLASS_INDEX),
        TorchKernel(Launcher.nll2d_forward, "NLLLoss2d", CLASS_INDEX),
        TorchKernel(Launcher.nll2d_backward, "NLLLoss2d", CLASS_INDEX),
        TorchKernel(Launcher.nll2d_forward_no_reduce, "NLLLoss2d", CLASS_INDEX),
        TorchKernel(Launcher.nll2d_backward_no_reduce, "NLLLoss2d", CLASS_INDEX),
        TorchKernel(Launcher.index_select_small, "Indexing", INDEX),
        TorchKernel(Launcher.index_select_large, "Indexing", INDEX),
        TorchKernel(Launcher.index_add_large, "Indexing", INDEX),
        TorchKernel(Launcher.vectorized_gather, "IndexKernelUtils", INDEX),
        TorchKernel(Launcher.index, "IndexKernel", INDEX),
        TorchKernel(Launcher.index_put, "IndexKernel", INDEX),
        TorchKernel(Launcher.gather, "ScatterGatherKernel", INDEX),
        TorchKernel(Launcher.scatter_add, "ScatterGatherKernel", INDEX),
        TorchKernel(Launcher.binary_cross_entropy, "Loss", RANGE, mistakes.above_one),
        TorchKernel(Launcher.embedding_bag_sum, "EmbeddingBag", INDEX),
        TorchKernel(Launcher.embedding_bag_max, "EmbeddingBag", INDEX),
        TorchKernel(Launcher.multinomial_once, "MultinomialKernel", PROBABILITY, mistakes.negative),
        TorchKernel(
            Launcher.multinomial_renorm, "MultinomialKernel", PROBABILITY, mistakes.negative
        ),
    )
}

# Further cases for every build: (kernel, label, mistake, fixed shape).
EXTRAS = (
    ("nll_forward_2d", "from-one", mistakes.from_one, ONE_IMAGE),
    ("nll_forward_no_reduce", "void", mistakes.void_minus_one, ONE_IMAGE),
    ("nll2d_forward", "void", mistakes.void_255, ONE_IMAGE),
    ("nll2d_backward", "from-one", mistakes.from_one, ONE_IMAGE),
    ("binary_cross_entropy", "nan", mistakes.not_a_number, ONE_IMAGE),
    ("nll_forward_2d", "no-memory", mistakes.too_large, NO_GLOBAL_MEMORY),
    ("nll_forward_2d", "all-skips", mistakes.too_large, ALL_SKIPS),
    ("gather", "all-skips", mistakes.too_large, ALL_SKIPS),
)

T_IN_RANGE = "t >= 0 && t < n_classes"
TARGET_IN_RANGE = "cur_target >= 0 && cur_target < n_classes"
INDEX_IN_RANGE = '-sizes[i] <= index && index < sizes[i] && "index out of bounds"'
INPUT_IN_RANGE = "input_val >= zero && input_val <= one"
NOT_NEGATIVE = "!(val < zero)"
MULTINOMIAL_MESSAGE = "probability tensor contains either `inf`, `nan` or element < 0"


@dataclass(frozen=True)
class Version:
    package: Package
    elements_per_thread: int
    asserts: dict[str, tuple[str, int]]  # kernel -> condition and line, if the version has it


_DIM_IN_RANGE = 'idx_dim >= 0 && idx_dim < index_size && "{}index out of bounds"'
_BAG_IS_VALID = (
    '!has_invalid_index && "Invalid input index in EmbeddingBag: index out of range [0, numRows)"'
)

TORCH_2_10 = Version(
    Package("2.10.0"),
    8,
    {
        "nll_forward_1d": (T_IN_RANGE, 201),
        "nll_forward_2d": (T_IN_RANGE, 245),
        "nll_forward_no_reduce": (TARGET_IN_RANGE, 180),
        "nll_backward_1d": (T_IN_RANGE, 439),
        "nll_backward_2d": (T_IN_RANGE, 468),
        "nll_backward_no_reduce": (TARGET_IN_RANGE, 420),
        "nll2d_forward": (T_IN_RANGE, 106),
        "nll2d_backward": (T_IN_RANGE, 197),
        "nll2d_forward_no_reduce": (TARGET_IN_RANGE, 73),
        "nll2d_backward_no_reduce": (TARGET_IN_RANGE, 160),
        "index_select_small": ("srcIndex < srcSelectDimSize", 1515),
        "index_add_large": ("dstIndex < dstAddDimSize", 1080),
        "vectorized_gather": (
            'ind >=0 && ind < ind_dim_size && "vectorized gather kernel index out of bounds"',
            16,
        ),
        "index": (INDEX_IN_RANGE, 111),
        "index_put": (INDEX_IN_RANGE, 111),
        "gather": (_DIM_IN_RANGE.format("scatter gather kernel "), 163),
        "scatter_add": (_DIM_IN_RANGE.format("scatter gather kernel "), 163),
        "binary_cross_entropy": (INPUT_IN_RANGE, 90),
        "embedding_bag_sum": (_BAG_IS_VALID, 149),
        "embedding_bag_max": (_BAG_IS_VALID, 89),
        "multinomial_once": (NOT_NEGATIVE, 218),
        "multinomial_renorm": (NOT_NEGATIVE, 60),
        "assert_async": (MULTINOMIAL_MESSAGE, 109),
    },
)

TORCH_2_5 = Version(
    Package("2.5.1", "check-long"),
    4,
    {
        "nll_forward_1d": (T_IN_RANGE, 207),
        "nll_forward_2d": (T_IN_RANGE, 250),
        "nll_forward_no_reduce": (TARGET_IN_RANGE, 186),
        "nll_backward_1d": (T_IN_RANGE, 441),
        "nll_backward_2d": (T_IN_RANGE, 470),
        "nll_backward_no_reduce": (TARGET_IN_RANGE, 422),
        "nll2d_forward": (T_IN_RANGE, 106),
        "nll2d_backward": (T_IN_RANGE, 195),
        "nll2d_forward_no_reduce": (TARGET_IN_RANGE, 73),
        "index_select_small": ("srcIndex < srcSelectDimSize", 1255),
        "index_select_large": ("srcIndex < srcSelectDimSize", 1308),
        "index_add_large": ("dstIndex < dstAddDimSize", 824),
        "index": (INDEX_IN_RANGE, 93),
        "index_put": (INDEX_IN_RANGE, 93),
        "gather": (_DIM_IN_RANGE.format(""), 144),
        "scatter_add": (_DIM_IN_RANGE.format(""), 144),
        "binary_cross_entropy": (INPUT_IN_RANGE, 94),
        "embedding_bag_sum": ("input[emb] < numRows", 140),
        "embedding_bag_max": ("input[emb] < numRows", 89),
        "multinomial_once": (NOT_NEGATIVE, 218),
        "multinomial_renorm": (NOT_NEGATIVE, 60),
        "assert_async": (MULTINOMIAL_MESSAGE, 110),
    },
)


def kernel_hints(name: str) -> list[str]:
    """What a finite number that is out of range means to these kernels."""
    if name.startswith("multinomial"):
        return ["negative-weight"]
    return ["missing-sigmoid"] if name == "binary_cross_entropy" else []


def _bad_tensor(version: Version, name: str, mistake: mistakes.Mistake, scene: Scene) -> Expected:
    kernel, (condition, line) = KERNELS[name], version.asserts[name]
    launched = kernel.launch(Launcher(scene, mistake, version.elements_per_thread))
    tensor, is_loss = launched.tensor, kernel.classes == CLASS_INDEX
    culprits = first_per_thread(
        (thread, element) for element in tensor.bad for thread in launched.readers(element)
    )
    return FailedAssert(
        f"PyTorch {version.package.version}, {name}: {tensor.about}",
        kernel.classes,
        condition,
        culprits,
        tensor.data,
        launched.bound,
        offender_count=len(tensor.bad),
        hints=tensor.hints or kernel_hints(name),
        name="target" if is_loss else None,
        line=line,
        count_is_derivable=is_loss,
        bound_is_derivable=mistake is not mistakes.not_a_number,
    ).stage(scene)


def _assert_async(version: Version, scene: Scene) -> Expected:
    """The kernel sees one boolean. Newer versions take the message as an argument."""
    condition, line = version.asserts["assert_async"]
    has_message = condition == MULTINOMIAL_MESSAGE
    message = [condition.encode().ljust(256, b"\0")] if has_message else []
    scene.start(
        "_assert_async_cuda_kernel",
        [scene.zeros("B", 1), *message],
        instance="IbE",
        grid=1,
        block=1,
    )
    expected = FailedAssert(
        f"PyTorch {version.package.version}, _assert_async: the flag is false",
        PROBABILITY if has_message else ["assert.other"],
        condition,
        {Thread.at(0, 0): None},
        line=line,
    ).stage(scene)
    required = {path: expected.require.pop(path) for path in ("class", "assert.condition")}
    expected.if_given |= expected.require
    expected.require = required
    expected.add_hints(["broken-distribution"] if has_message else [])
    return expected


def build_recipes(version: Version, arch: int) -> list[Recipe]:
    def recipe(
        words: str, scenario: Callable[[Scene], Expected], source: str, shape: dict[str, object]
    ) -> Recipe:
        name = f"{words}-{version.package.version}-sm{arch}".replace("_", "-")
        if arch < 75:  # nvcc 13 cannot build the other modules
            shape = shape | {"other_modules": 0}
        return Recipe(
            name, scenario, Binary(arch, partial(version.package.cubin, source, arch)), shape
        )

    cases = [(name, name, kernel.mistake, ONE_IMAGE) for name, kernel in KERNELS.items()]
    cases += [(name, f"{name}-{label}", mistake, shape) for name, label, mistake, shape in EXTRAS]
    return [
        *(
            recipe(words, partial(_bad_tensor, version, name, mistake), KERNELS[name].source, shape)
            for name, words, mistake, shape in cases
            if name in version.asserts
        ),
        recipe("assert_async", partial(_assert_async, version), "TensorCompare", ONE_IMAGE),
    ]


def recipes() -> list[Recipe]:
    return [*build_recipes(TORCH_2_10, 90), *build_recipes(TORCH_2_10, 86)]


def further_recipes() -> list[Recipe]:
    builds = [(TORCH_2_10, arch) for arch in (75, 80, 100, 120)] + [
        (TORCH_2_5, arch) for arch in (70, 80, 90)
    ]
    return [recipe for build in builds for recipe in build_recipes(*build)]
