"""What recording and debugging cost. `bench debugging`."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter
from unittest.mock import Mock

import tercet
from benchmarks.measure import best_of, print_machine, run_process
from tercet.tools.debug.breakpoints import Breakpoint, Breakpoints
from tercet.tools.debug.control import Debugger
from tercet.tools.debug.sources import Sources

ROOT = Path(__file__).parent.parent
UNCALLED = {
    ".bas": "\nSub Uncalled()\nWait(1)\nEnd Sub",
    ".auk": "\nFUNCTION Uncalled()\nConsole(1)\nENDFUNCTION",
    ".scs": "\nFunction Uncalled()() {\nShow.Line(1);\n}",
}
COMMANDS = {
    "An hour of mining": "ultima/mining.sc --world examples/ultima/mining.toml --for 3600",
    "5,000 frames of bricks": "games/bricks.auk --virtual-time --frames 5000",
}
_SECONDS = 0.6


def warm(work: Callable[[], object]) -> float:
    best, end = float("inf"), perf_counter() + _SECONDS
    while (began := perf_counter()) < end:
        work()
        best = min(best, perf_counter() - began)
    return best


def engine() -> tercet.Engine:
    return tercet.Engine(clock="virtual", backend="native", limits=tercet.Limits(seconds=None))


def debugged(path: Path, text: str) -> float:
    """The editor is silent, and its one breakpoint is in a function that is never called."""
    breakpoints = Breakpoints(Sources())
    breakpoints.by_home[os.path.realpath(path.name)] = [Breakpoint({}, text.count("\n"))]
    with engine() as own:
        Debugger(Mock(has_requests=bool), breakpoints).attach(own, bool)
        script = own.load(own.compile(text, name=path.name))
        assert breakpoints.at
        warm(lambda: script.call("Work"))
        return warm(lambda: script.call("Work"))


def programs(tape: str) -> None:
    ratios = []
    for path in sorted(ROOT.glob("benchmarks/programs/*.[!l]*")):
        text = path.read_text(encoding="utf-8") + UNCALLED[path.suffix]
        with engine() as own:
            script = own.load(own.compile(text, name=path.name))
            warm(lambda script=script: script.call("Work"))
            plain = warm(lambda script=script: script.call("Work"))
            with script.record(tape):
                recorded = warm(lambda script=script: script.call("Work"))
            plain = min(plain, warm(lambda script=script: script.call("Work")))
        ratios.append((recorded / plain, debugged(path, text) / plain))
        print(f"{path.name:18} recorded {ratios[-1][0]:5.2f}  debugged {ratios[-1][1]:5.2f}")
    for title, target, row in zip(
        ("Recorded", "Debugged"), (1.3, 1), zip(*ratios, strict=True), strict=True
    ):
        print(f"{title}: mean {geometric_mean(row):.2f}, slowest {max(row):.2f}, target {target}")


def commands(tape: str) -> None:
    for title, words in COMMANDS.items():
        run = [sys.executable, "-m", "tercet", "run", *f"examples/{words}".split()]
        plain = best_of(2, lambda run=run: run_process(*run).stdout).seconds
        recorded = best_of(2, lambda run=run: run_process(*run, "--record", tape).stdout).seconds
        print(f"{title}: recorded {recorded / plain:.2f}, {os.path.getsize(tape):,} bytes")


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        commands(os.path.join(folder, "tape"))
        programs(os.path.join(folder, "tape"))
