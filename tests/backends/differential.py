"""Runs generated programs in every way that Tercet can, and compares what comes out.

For a long run: `python -m tests.backends.differential FIRST COUNT`.
"""

import importlib
import sys
from unittest.mock import patch

import tercet
from tercet.embed.executable import AT_ONCE, Executable
from tests.harness import run

LANGUAGES = ["uo", "aukimi", "scscript"]
# A generated program that would not end is cut off at the same step in every way.
LIMITS = tercet.Limits(steps=300_000, seconds=None)


def generate(language, seed):
    return importlib.import_module(f"tests.generators.{language}").generate(seed)


def outcome(source, language, backend="python", slice_steps=None):
    return run(source, language, backend, frames=5, slice_steps=slice_steps, limits=LIMITS).summary


def without_fast_paths(source, language):
    with patch.object(Executable, "fast", False):
        return outcome(source, language)


def promoted_at_once(source, language, slice_steps=1):
    """Pass between bytecode, the observer and machine code at every chance."""
    with patch.object(Executable, "pace", AT_ONCE):
        return outcome(source, language, "auto", slice_steps)


def differences(source, language, seed):
    """Return the outcome of plain bytecode, and each other way's if it is not the same."""
    expected = outcome(source, language)
    small = (1, 2, 7, 50)[seed % 4]
    ways = {
        "no fast paths": without_fast_paths(source, language),
        "bytecode in slices of 1": outcome(source, language, slice_steps=1),
        "native": outcome(source, language, "native", None if seed % 3 else small),
        "promoted": promoted_at_once(source, language, small),
    }
    return expected, {way: found for way, found in ways.items() if found != expected}


def main(first, count):
    failures = 0
    for seed in range(first, first + count):
        language = LANGUAGES[seed % len(LANGUAGES)]
        expected, different = differences(generate(language, seed), language, seed // 3)
        if different or expected[1] == "LoadError":
            failures += 1
            print(f"{language} seed {seed}: {expected}\n{different}", flush=True)
    print(f"{count - failures} passed, {failures} failed")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
