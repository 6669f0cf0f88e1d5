import os

import pytest

from model.toolchain import MissingToolError


def _skip_if_tool_is_missing():
    try:
        return (yield)
    except MissingToolError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    return (yield from _skip_if_tool_is_missing())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    return (yield from _skip_if_tool_is_missing())
