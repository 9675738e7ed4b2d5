"""Times the language server's diagnostics after an edit, against loading the same file."""

import argparse
from collections.abc import Callable
from itertools import count
from statistics import median
from time import process_time

import tercet
from benchmarks.loading import long_script
from benchmarks.measure import (
    BenchmarkError,
    Target,
    milliseconds,
    print_machine,
    print_table,
    print_targets,
)
from tercet.cli.check import setups
from tercet.tools.lsp.workspace import Workspace

_LINES = 2000
_URI = "untitled:long"
_RUNS = 9
# A line that every second function has, and what an author makes of it: first a slip that only the
# checker's own analyses find, and then a line that is half typed.
_EDITS = {
    "uo": ("total = total + ", 'total = "a" / 2 + ', "total = total + ( "),
    "aukimi": ("total = total + ", 'total = "a" / 2 + ', "total = total + ( "),
    "scscript": ("Total = Total + ", 'Total = "a" / 2 + ', "Total = Total + ( "),
}


def _seconds(work: Callable[[], object]) -> float:
    began = process_time()
    work()
    return process_time() - began


def _measure(language: str, runs: int) -> dict[str, float]:
    text = long_script(language, _LINES)
    line, slip, unfinished = _EDITS[language]
    workspace = Workspace(setups(None))
    workspace.open(_URI, language, text, 0)
    document, versions = workspace.documents[_URI], count(1)

    def load() -> None:
        with tercet.Engine() as engine:
            engine.load(engine.compile(text, language))

    def diagnose(edited: str, *, quick: bool) -> list[str]:
        workspace.change(_URI, edited, next(versions))
        return [f"{found.code} {found}" for found in workspace.findings(document, quick=quick)]

    times: dict[str, list[float]] = {name: [] for name in ("load", "first", "next", "full")}
    for run in range(runs):
        # Each run edits another function, so nothing is left over from the one before.
        edits = [text.replace(f"{line}{run}", f"{new}{run}", 1) for new in (slip, unfinished)]
        times["load"].append(_seconds(load))
        times["full"].append(_seconds(lambda: diagnose(text, quick=False)))
        told = []
        for name, edited in zip(("first", "next"), edits, strict=True):
            times[name].append(_seconds(lambda: told.append(diagnose(edited, quick=True))))  # noqa: B023
        for quick, edited in zip(told, edits, strict=True):
            if not quick or quick != diagnose(edited, quick=False):
                raise BenchmarkError(f"After an edit, {language} gave {quick}")
    return {name: median(seconds) for name, seconds in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.checking", description=__doc__)
    parser.add_argument("--runs", type=int, default=_RUNS, help="take the median of so many")
    runs = parser.parse_args().runs
    print_machine()
    results = {language: _measure(language, runs) for language in _EDITS}
    print_table(
        f"A file of {_LINES:,} lines: processor time in ms",
        ("Language", "Loading", "First edit in a function", "Next edit there", "Full check"),
        ([name, *map(milliseconds, times.values())] for name, times in results.items()),
    )
    print_targets(
        [
            Target(
                f"Diagnostics after an edit against loading, {name}",
                max(times["first"], times["next"]) / times["load"],
                1,
            )
            for name, times in results.items()
        ]
    )


if __name__ == "__main__":
    main()
