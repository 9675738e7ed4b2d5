"""Which functions of a file are tests. It is the compiler that tells, so nothing is run."""

import os
from typing import NamedTuple

from tercet.errors import LoadError
from tercet.languages.contract import Language
from tercet.loading.compiling import read_source
from tercet.tools.check.files import reader_beside
from tercet.tools.check.program import Checked, Setup

_PREFIX = "Test"


class Found(NamedTuple):
    tests: list[str]
    """Those that the file itself declares, in order."""
    includes: list[str]
    """The path of each file that it includes, in order."""


def is_test_name(name: str, language: Language) -> bool:
    return language.fold(name).startswith(language.fold(_PREFIX))


def find_tests(path: str, setup: Setup, encoding: str | None, *, named: bool) -> Found:
    """Return what the file holds, or raise `LoadError`.

    A folder also holds fragments and other hosts' scripts. So a file that was not `named` by the
    user may have errors, unless it shows signs of holding tests.
    """
    source, fold = read_source(path, encoding), setup.language.fold
    text = source.text.lower()
    if not named and _PREFIX.lower() not in text:
        return Found([], [])
    program = Checked(source, setup, reader_beside(path, {}, encoding))
    tests = {}
    for symbol in sorted(program.index.symbols, key=lambda s: s.span.start if s.span else 0):
        own = symbol.span is not None and symbol.span.source is source
        if own and symbol.kind == "function" and is_test_name(symbol.name, setup.language):
            parent = symbol.parent
            if parent is None or parent.kind == "module":
                name = f"{parent.name}.{symbol.name}" if parent else symbol.name
                tests[fold(name)] = name
    if program.failed and (named or tests or "assert" in text):
        diagnostics = program.compilation.diagnostics
        raise LoadError([found for found in diagnostics if found.severity == "error"])
    folder = os.path.dirname(os.path.realpath(path) if os.path.islink(path) else path)
    includes = [os.path.join(folder, place) for place, _ in program.compilation.included.values()]
    return Found(list(tests.values()), includes)
