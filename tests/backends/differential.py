"""Runs generated programs in every way that Tercet can, and compares what comes out.

For a long run: `python -m tests.backends.differential FIRST COUNT`.
"""

import importlib
import sys
from unittest.mock import patch

import tercet
from tercet.backends.native import compiler
from tercet.embed.executable import AT_ONCE, Executable
from tests.harness import run

LANGUAGES = ["uo", "aukimi", "scscript"]
# A generated program that would not end is cut off at the same step in every way.
LIMITS = tercet.Limits(steps=300_000, seconds=None)


def generate(language, seed):
    return importlib.import_module(f"tests.generators.{language}").generate(seed)


def quick_llvm(quick):
    """Have LLVM skip its optimiser, which takes nine tenths of a short native run."""
    real = compiler._compile
    return patch.object(compiler, "_compile", lambda text, fully: real(text, fully and not quick))


def outcome(source, language, backend="python", slice_steps=None, limits=LIMITS):
    return run(source, language, backend, frames=5, slice_steps=slice_steps, limits=limits).summary


def promoted_at_once(source, language, slice_steps=1, limits=LIMITS):
    """Pass between bytecode, the observer and machine code at every chance."""
    with patch.object(Executable, "pace", AT_ONCE):
        return outcome(source, language, "auto", slice_steps, limits)


def differences(source, language, seed, limits=LIMITS, *, promoted=True):
    """Return the outcome of plain bytecode, and each other way's if it is not the same."""
    expected = outcome(source, language, limits=limits)
    small = (1, 2, 7, 50)[seed % 4]
    with patch.object(Executable, "fast", False):
        ways = {"no fast paths, in slices of 1": outcome(source, language, "python", 1, limits)}
    ways["native"] = outcome(source, language, "native", None if seed % 3 else small, limits)
    if promoted:
        ways["promoted"] = promoted_at_once(source, language, small, limits)
    return expected, {way: found for way, found in ways.items() if found != expected}


def main(first, count):
    failures = 0
    for seed in range(first, first + count):
        language = LANGUAGES[seed % len(LANGUAGES)]
        source = generate(language, seed)
        with quick_llvm(seed % 100 != 0):
            expected, different = differences(source, language, seed // 3, promoted=seed % 5 == 0)
        if different or expected[1] == "LoadError":
            failures += 1
            print(f"{language} seed {seed}: {expected}\n{different}", flush=True)
    print(f"{count - failures} passed, {failures} failed")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
