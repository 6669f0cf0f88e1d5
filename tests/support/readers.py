"""Other people's parsers, which only some tests need."""

import importlib

from model.toolchain import MissingToolError


def library(name):
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise MissingToolError(f"{error}: run ./bootstrap check") from None
