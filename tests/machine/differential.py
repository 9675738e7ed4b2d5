"""Runs generated programs in every tier, and compares what comes out.

For a long run: `python -m tests.machine.differential FIRST COUNT [STRIDE]`. Seeds take turns
among the languages, so a stride of 3 keeps to one.
"""

import importlib
import random
import sys
import warnings
from contextlib import contextmanager
from itertools import count
from unittest.mock import patch

import tercet
from tercet.machine.executable import Executable
from tercet.machine.tiers import TieredMachine
from tercet.scheduler import instance, loop
from tests.harness import AT_ONCE, LOOP_ALONE, compiled, run

LANGUAGES = ["uo", "aukimi", "scscript"]
# A generated program that would not end is cut off at the same step in every way.
LIMITS = tercet.Limits(steps=300_000, seconds=None)


def generate(language, seed):
    return importlib.import_module(f"tests.generators.{language}").generate(seed)


def outcome(source, language, backend="python", slice_steps=None, limits=LIMITS, pace=None):
    options = {"slice_steps": slice_steps, "limits": limits, "pace": pace}
    return run(source, language, backend, frames=5, **options).summary


def native_loop_after(chances):
    """Have the native loop arrive late, as it does in a new process: at some call or poll."""
    real, asked = TieredMachine._native, count()
    return patch.object(
        TieredMachine, "_native", lambda *args: real(*args) if next(asked) >= chances else None
    )


@contextmanager
def always_late():
    """Have deadlines pass every few ops, and pause the task at each."""

    real = instance.ScriptInstance.overdue

    def overdue(script, fiber):
        if not fiber.budget.claimed:  # `load` does not return before the top level waits.
            fiber.until = 0.0
        return real(script, fiber)

    short = {"GRACE_SECONDS": 0.00003, "SLICE_SECONDS": 0.0}
    with (
        patch.multiple(loop, **short),
        patch.multiple(instance, **short),
        patch.object(instance.ScriptInstance, "overdue", overdue),
    ):
        yield


def differences(source, language, seed, limits=LIMITS, compilations=100):
    """Return the outcome on the Python loop, and each other way's if it is not the same."""
    expected = outcome(source, language, limits=limits)
    if expected[1] == "LoadError":
        return expected, {}
    dice = random.Random(seed)
    small = dice.choice((1, 2, 7, 50))
    with patch.object(Executable, "fast", False):
        ways = {"no fast paths, in slices of 1": outcome(source, language, "python", 1, limits)}
    ways["native loop"] = outcome(source, language, "native", None, limits, LOOP_ALONE)
    # These share their code. The optimiser first knows only part of a run, and so its code has to
    # leave for the native loop, and later it knows all of it.
    program = compiled(source, language)
    pace = AT_ONCE._replace(samples=dice.choice((1, 2, 5)), compilations=compilations // 2)
    with native_loop_after(dice.randrange(6)):
        ways["every change of tier"] = outcome(program, language, "auto", small, limits, pace)
    pace = AT_ONCE._replace(compilations=compilations)
    ways["optimising again"] = outcome(program, language, "auto", small, limits, pace)
    ways["optimised"] = outcome(program, language, "auto", None, limits, LOOP_ALONE)
    with always_late():
        backend = dice.choice(("python", "auto"))
        ways["paused between ops"] = outcome(program, language, backend, None, limits, LOOP_ALONE)
    return expected, {way: found for way, found in ways.items() if found != expected}


def main(first, how_many, stride=1):
    warnings.filterwarnings("error", "Tercet runs on its slower")
    failures = 0
    for seed in range(first, first + how_many * stride, stride):
        language = LANGUAGES[seed % len(LANGUAGES)]
        expected, different = differences(generate(language, seed), language, seed, compilations=4)
        if different or expected[1] == "LoadError":
            failures += 1
            print(f"{language} seed {seed}: {expected}\n{different}", flush=True)
    print(f"{how_many - failures} passed, {failures} failed")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
