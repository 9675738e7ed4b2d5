"""What the benchmarks share: timing, fresh processes, and reports in Markdown."""

import json
import os
import platform
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

ROOT = Path(__file__).parent.parent

# Times have settled once this many calls, lasting this long, bring no gain. The seconds leave room
# for a compilation in the background, during which the calls are all equally slow.
_SETTLED_CALLS = 2
_SETTLED_SECONDS = 1.5
_GAIN = 0.97


class BenchmarkError(Exception):
    """A measurement failed, or gave a wrong result."""


class Timing(NamedTuple):
    seconds: float
    result: Any


class Target(NamedTuple):
    measure: str
    value: float
    at_most: float

    @property
    def met(self) -> bool:
        return self.value <= self.at_most


def timed(work: Callable[[], Any]) -> Timing:
    began = perf_counter()
    result = work()
    return Timing(perf_counter() - began, result)


def best_of(count: int, work: Callable[[], Any]) -> Timing:
    return fastest(timed(work) for _ in range(count))


def settled(work: Callable[[], Any]) -> Timing:
    """Call `work` until it stops getting faster, and return the best call."""
    timings = [timed(work)]
    since_gain: list[float] = []
    while len(since_gain) < _SETTLED_CALLS or sum(since_gain) < _SETTLED_SECONDS:
        timing = timed(work)
        gained = timing.seconds < fastest(timings).seconds * _GAIN
        since_gain = [] if gained else [*since_gain, timing.seconds]
        timings.append(timing)
    return fastest(timings)


def fastest(timings: Iterable[Timing]) -> Timing:
    """Return the fastest of several runs of one thing, which must all have given one result."""
    best, *others = sorted(timings, key=lambda timing: timing.seconds)
    for other in others:
        if other.result != best.result:
            raise BenchmarkError(f"One run gave {best.result!r} and another {other.result!r}")
    return best


def agreed(timings: Mapping[str, Timing]) -> dict[str, float]:
    """Return the seconds of several ways to do one thing, which must all have given one result."""
    checksums = {name: timing.result for name, timing in timings.items()}
    if len(set(checksums.values())) > 1:
        raise BenchmarkError(f"The results differ: {checksums}")
    return {name: timing.seconds for name, timing in timings.items()}


def run_process(*command: object, given: str = "") -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    # An installed Tercet has its bytecode cached. Without that, start-up measures `compile`.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(words, input=given, capture_output=True, text=True, cwd=ROOT, env=env)
    if done.returncode:
        raise BenchmarkError(f"The process exited with {done.returncode}:\n{done.stderr}")
    return done


def in_fresh_process(function: Callable[..., Any], *args: Any) -> Any:
    """Call a module's `function` in a new Python process. Arguments and result travel as JSON."""
    # Under `python -m`, only the spec knows the name by which a module can be imported.
    module = sys.modules[function.__module__].__spec__
    assert module is not None
    code = (
        f"import json, sys; from {module.name} import {function.__name__} as f; "
        "print(json.dumps(f(*json.load(sys.stdin))))"
    )
    try:
        return json.loads(run_process(sys.executable, "-c", code, given=json.dumps(args)).stdout)
    except BenchmarkError as error:
        raise BenchmarkError(f"{function.__name__}{args} failed. {error}") from None


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f}"


def print_machine() -> None:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    print(
        f"{next(models, platform.machine())}, {os.cpu_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}\n"
    )


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1
) -> None:
    """Print a Markdown table. Columns after the first `labels` are aligned to the right."""
    body = list(rows)
    widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]
    rule = ["-" * (width - 1) + ("-" if i < labels else ":") for i, width in enumerate(widths)]
    print(f"### {title}\n")
    for row in (header, rule, *body):
        cells = (
            cell.ljust(widths[i]) if i < labels else cell.rjust(widths[i])
            for i, cell in enumerate(row)
        )
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def print_targets(targets: Sequence[Target]) -> None:
    rows = [
        (each.measure, f"{each.value:.2f}", f"{each.at_most:g}", "met" if each.met else "missed")
        for each in targets
    ]
    if rows:
        print_table("Targets", ("Measure", "Measured", "At most", "Result"), rows)
