"""The built-in functions of `uo`, and the methods of its built-in objects."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from tercet.languages.uo.library import collections, files, json, numbers, strings, timing
from tercet.languages.uo.library.table import BUILTINS, METHODS, Builtin
from tercet.source.symbols import Symbol
from tercet.source.text import Source

__all__ = ["BUILTINS", "METHODS", "Builtin", "shipped", "symbols"]

SECTIONS = (numbers, strings, collections, timing, files, json)
"""Importing one adds its declarations to the tables."""


def symbols() -> Iterator[Symbol]:
    """Describe each function, and then each type followed by its methods."""
    for builtin in BUILTINS.values():
        yield builtin.symbol()
    for name, methods in METHODS.items():
        owner = Symbol(name, "type", signature=name, doc=f"The methods of a `{name}`.")
        yield owner
        topic = f"The methods of a {name}."
        for method in methods.values():
            yield replace(method.symbol(), kind="method", parent=owner, topic=topic)


def shipped(path: str) -> Source | None:
    """Return the file that `Include` finds under `path` when the script's folder has none."""
    return _config() if path.lower().replace("\\", "/") in _CONFIG_PATHS else None


_CONFIG_PATHS = ("config.bas", "include/config.bas")


@cache
def _config() -> Source:
    with open(os.path.join(os.path.dirname(__file__), "Config.bas"), encoding="utf-8") as file:
        return Source("<library>/Config.bas", file.read())
