"""Every model dump gets the answers that were planted in it."""

from dataclasses import replace

import pytest

from model import access_cases, access_forms, form_cases, kernel_set, other_cases, torch_set
from model.recipe import ALL_SKIPS, NO_GLOBAL_MEMORY, compiled, variants
from model.scene import ScenarioError
from support.cases import RECIPES, judge, make

OPTIMISED = "75 80 86 89 90 100 120"
EVERY_BUILD = OPTIMISED + " 75:debug 86:debug 90:debug 120:debug"
SHAPES = {
    "": {},
    "no-memory": NO_GLOBAL_MEMORY,
    "all-skips": ALL_SKIPS,
    "debugger": kernel_set.UNDER_DEBUGGER | NO_GLOBAL_MEMORY,
}


def by_name(recipes):
    return pytest.mark.parametrize("recipe", recipes, ids=lambda recipe: recipe.name)


def judge_recipe(recipe, folder, seed):
    case = recipe.make(folder, seed)
    try:
        return judge(folder / case["file"], case)
    finally:
        (folder / case["file"]).unlink()


@by_name(RECIPES.values())
def test_case(recipe, tmp_path):
    assert judge_recipe(recipe, tmp_path, seed=1) == ([], [])


def by_newest_nvcc(recipe):
    binary = recipe.binary
    return replace(
        recipe, binary=compiled(binary.source, binary.arch, binary.build, is_newest=True)
    )


@by_name([by_newest_nvcc(recipe) for recipe in kernel_set.recipes() if recipe.binary.arch >= 90])
def test_case_from_the_newest_nvcc(recipe, tmp_path):
    assert judge_recipe(recipe, tmp_path, seed=2) == ([], [])


def test_the_judge_notices_a_wrong_and_a_missing_answer(tmp_path):
    path, case = make("negative-index-sm100", tmp_path)
    case["require"] |= {"offenders.0.value": "-2", "frames.0.line": 21}
    wrong, missing = judge(path, case | {"may_hint": []})
    assert wrong == ["offenders.0.value is '-1', not '-2'", "hint bad-index"]
    assert missing == ["frames.0.line should be 21"]


@pytest.mark.long
@by_name(torch_set.further_recipes())
def test_further_pytorch_builds(recipe, tmp_path):
    assert judge_recipe(recipe, tmp_path, seed=5) == ([], [])


def every_combination():
    # The model cannot stage these everywhere: they need a recent driver, or a certain stack frame.
    special = (
        access_cases.warp_exited,
        other_cases.stack_overflow,
        other_cases.illegal_instruction,
    )
    sources = {
        recipe.scenario: recipe.binary.source
        for recipe in kernel_set.recipes()
        if recipe.scenario not in special
    }
    yield from form_cases.recipes(EVERY_BUILD, EVERY_BUILD)
    yield from access_forms.recipes(OPTIMISED, OPTIMISED)
    for label, shape in SHAPES.items():
        for scenario, source in sources.items():
            yield from variants(source, scenario, EVERY_BUILD, label, **shape)
        for recipe in torch_set.recipes():
            if label and recipe.fixed_shape == torch_set.ONE_IMAGE and "async" not in recipe.name:
                yield replace(recipe, name=f"{recipe.name}-{label}-sweep", fixed_shape=shape)


@pytest.mark.long
@by_name(list(every_combination()))
def test_no_answer_is_wrong_in_any_build_or_shape(recipe, tmp_path):
    try:
        wrong, _ = judge_recipe(recipe, tmp_path, seed=5)
    except ScenarioError as error:
        pytest.skip(f"this build does not fail as the scenario needs: {error}")
    assert wrong == []
