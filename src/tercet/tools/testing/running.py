"""Runs one test, with an engine, a clock and a folder for its writing that no other test sees."""

import os
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Literal, NamedTuple

from tercet.embed.engine import Engine, Failure
from tercet.embed.program import Program
from tercet.errors import RunError
from tercet.loading.folders import Folder
from tercet.scheduler.limits import Limits
from tercet.source.text import clip

_KEPT_LINES = 30
_MAX_LINE = 400


class Conditions(NamedTuple):
    limits: Limits
    seed: int
    backend: Literal["auto", "python", "native"]
    attach: Callable[[Engine], AbstractContextManager[Callable[[Program, str], None] | None]]
    """Gives an engine its host for as long as the test lasts, and perhaps a way to run it."""
    verify: bool = False


class Verdict(NamedTuple):
    file: str
    name: str
    error: RunError | None
    output: list[str]
    """The last lines that it printed."""
    seconds: float


def run_test(program: Program, name: str, conditions: Conditions) -> Verdict:
    """It fails at the first error in any of its script's tasks, even one that would be survived."""
    began = perf_counter()
    errors: list[RunError] = []
    lines: deque[str] = deque(maxlen=_KEPT_LINES)

    def fail(failure: Failure) -> None:
        errors.append(failure.error)
        failure.script.stop()

    with TemporaryDirectory(prefix="tercet-test-") as scratch:
        engine = Engine(
            limits=conditions.limits,
            seed=conditions.seed,
            output=lambda line: lines.append(clip(line, _MAX_LINE)),
            backend=conditions.backend,
            clock="virtual",
            files=Folder(os.path.dirname(os.path.realpath(program.name)), overlay=scratch),
            on_failure=fail,
            verify=conditions.verify,
        )
        with conditions.attach(engine) as play, engine:
            try:
                if play is not None:
                    play(program, name)
                else:
                    script = engine.load(program)
                    if not errors:
                        script.call(name)
            except RunError as error:
                errors.append(error)
    return Verdict(
        program.name, name, next(iter(errors), None), list(lines), perf_counter() - began
    )
