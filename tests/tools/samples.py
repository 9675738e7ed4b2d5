"""The examples, each with what it is checked against, and ways to check a text."""

import os
import runpy
from functools import cache
from pathlib import Path

from tercet.cli.check import setups
from tercet.loading.compiling import choose_language, read_source
from tercet.source.text import Source
from tercet.tools.check.files import reader_beside, script_files
from tercet.tools.check.program import Checked

ROOT = Path(__file__).parents[2]
EXAMPLES = [Path(path) for path in script_files([str(ROOT / "examples")])]
EXHAUSTIVE = os.environ.get("TERCET_EXHAUSTIVE") == "1"
plain = setups(None)


@cache
def _arena():
    server = runpy.run_path(str(ROOT / "examples/embedding/server.py"))["Server"]
    return setups(server(ROOT / "examples/embedding/mods").make_api())


@cache
def _pricing():
    return setups(runpy.run_path(str(ROOT / "examples/embedding/pricing.py"))["api"])


@cache
def _workflows():
    return setups(runpy.run_path(str(ROOT / "examples/workflows/steps.py"))["api"])


def setups_for(example):
    return {"mods": _arena, "rules": _pricing, "scripts": _workflows}.get(
        example.parent.name, lambda: plain
    )()


def check_example(example, text=None):
    path = str(example)
    source = read_source(path) if text is None else Source(path, text)
    setup = setups_for(example)(choose_language(None, path).name)
    return Checked(source, setup, reader_beside(path, {}))


def check(text, language, setup=plain):
    return Checked(Source("main", text), setup(language), reader_beside("/nowhere/main", {}))


def name_of(example):
    return example.relative_to(ROOT / "examples").as_posix()
