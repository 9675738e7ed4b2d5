"""Every case in tests/cases, through the command, in every tier."""

from functools import partialmethod
from pathlib import Path

import pytest

from tercet import Engine
from tercet.embed import engine as engine_module
from tests.harness import AT_ONCE, LOOP_ALONE, read_cases

FILES = sorted(Path(__file__).parent.glob("cases/*/*.cases"))
every_case = pytest.mark.parametrize(
    "case", [c for path in FILES for c in read_cases(path)], ids=str
)


@every_case
def test_on_the_python_loop(case, tmp_path):
    case.check("python", tmp_path)


@every_case
def test_on_the_native_loop_and_then_optimised(case, tmp_path_factory, monkeypatch):
    """The runs share their code, so the first profiles it and the second has it compiled."""
    made, make = {}, Engine.executable

    def shared(engine, done):
        fresh = make(engine, done)
        # Code that calls a host is tied to the world of the run that it was made for.
        key = fresh if engine.api.functions else None
        return made.setdefault(key, fresh)

    monkeypatch.setattr(Engine, "executable", shared)
    eager = AT_ONCE._replace(compilations=4)
    for pace, slice_steps in ((LOOP_ALONE, None), (eager, 1), (eager, None)):
        with monkeypatch.context() as patch:
            patch.setattr(engine_module, "Pace", lambda pace=pace: pace)
            patch.setattr(
                Engine, "__init__", partialmethod(Engine.__init__, slice_steps=slice_steps)
            )
            case.check("native", tmp_path_factory.mktemp("case"))
