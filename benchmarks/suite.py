"""Runs the workloads in Tercet and in its peers, checks that they agree, and reports the times.

Every measurement has a process of its own. Tercet keeps its default limits; the peers have none.
"""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

from benchmarks import chart
from benchmarks.engines import ENGINES, TITLES
from benchmarks.measure import (
    BenchmarkError,
    Target,
    Timing,
    best_of,
    fastest,
    in_fresh_process,
    milliseconds,
    print_machine,
    print_table,
    print_targets,
    progress,
    settled,
    timed,
)
from benchmarks.workloads import WORKLOADS, Workload

_USUAL_ENGINES = ("tercet", "lua", "luajit", "quickjs", "python")
_QUICK_ENGINES = ("tercet", "lua", "luajit")
_BACK_ENDS = ("tercet", "tercet-python")
_SUBJECTS_AGAINST_LUAJIT = ("calls", "float loops")
_SHORT_SECONDS = 0.02
_SHORT_RUNS = 5


@dataclass
class Result:
    """The seconds that one workload took, by engine."""

    workload: Workload
    warm: dict[str, float] = field(default_factory=dict)
    first: dict[str, float] = field(default_factory=dict)
    short: dict[str, float] = field(default_factory=dict)
    """First runs at `short_size`."""
    short_size: int = 0


def time_warm(engine: str, name: str, size: int) -> Timing:
    run = ENGINES[engine](WORKLOADS[name])()
    return settled(lambda: run(size))


def time_first(engine: str, name: str, size: int) -> Timing:
    load = ENGINES[engine](WORKLOADS[name])
    return timed(lambda: load()(size))


def find_short_size(name: str) -> int:
    """Return the least size, within a few percent, at which bytecode takes `_SHORT_SECONDS`."""
    run = ENGINES["tercet-python"](WORKLOADS[name])()

    def is_enough(size: int) -> bool:
        return best_of(3, lambda: run(size)).seconds >= _SHORT_SECONDS

    low, high = 0, 1
    while not is_enough(high):
        low, high = high, high * 2
    while high - low > max(1, high // 30):
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


def _measure(workload: Workload, engines: Sequence[str], *, first_runs: bool) -> Result:
    result, name = Result(workload), workload.name
    warm = {
        each: Timing(*in_fresh_process(time_warm, each, name, workload.size)) for each in engines
    }
    result.warm = _agreed(warm)
    if not first_runs:
        return result
    back_ends = _BACK_ENDS if "tercet" in engines else ()
    first = _first_runs(list(dict.fromkeys([*back_ends, *engines])), name, workload.size, 1)
    result.first = _agreed(first)
    _agreed({"warm": warm[engines[0]], "first run": first[engines[0]]})
    if back_ends:
        result.short_size = in_fresh_process(find_short_size, name)
        result.short = _agreed(_first_runs(back_ends, name, result.short_size, _SHORT_RUNS))
    return result


def _first_runs(engines: Sequence[str], name: str, size: int, count: int) -> dict[str, Timing]:
    # The engines take turns, so that a busy spell of the machine falls on all of them.
    rounds = [
        {engine: Timing(*in_fresh_process(time_first, engine, name, size)) for engine in engines}
        for _ in range(count)
    ]
    return {engine: fastest(each[engine] for each in rounds) for engine in engines}


def _agreed(timings: Mapping[str, Timing]) -> dict[str, float]:
    checksums = {name: timing.result for name, timing in timings.items()}
    if len(set(checksums.values())) > 1:
        raise BenchmarkError(f"The results differ: {checksums}")
    return {name: timing.seconds for name, timing in timings.items()}


def _against(peer: str, results: Sequence[Result]) -> dict[str, float]:
    return {each.workload.name: each.warm["tercet"] / each.warm[peer] for each in results}


def _first_run_ratio(seconds: Mapping[str, float]) -> float:
    return seconds["tercet"] / seconds["tercet-python"]


def _print_warm(results: Sequence[Result]) -> None:
    engines = list(results[0].warm)
    peers = [each for each in engines if each != "tercet"] if "tercet" in engines else []

    def cells(seconds: Mapping[str, float]) -> list[str]:
        ratios = [f"{seconds['tercet'] / seconds[peer]:.2f}" for peer in peers]
        return [*map(milliseconds, seconds.values()), *ratios]

    header = ["Workload", "Language", "Subject", *(TITLES[each] for each in engines)]
    header += [f"÷ {TITLES[peer]}" for peer in peers]
    rows = [
        [each.workload.name, each.workload.language, each.workload.subject, *cells(each.warm)]
        for each in results
    ]
    rows.append(["geometric mean", "", "", *cells(_means(results))])
    print_table("Warm, in milliseconds", header, rows, labels=3)


def _means(results: Sequence[Result]) -> dict[str, float]:
    return {name: geometric_mean(each.warm[name] for each in results) for name in results[0].warm}


def _print_first(results: Sequence[Result]) -> None:
    header = ["Workload", *(TITLES[each] for each in results[0].first)]
    rows = [[each.workload.name, *map(milliseconds, each.first.values())] for each in results]
    if results[0].short:
        header.append("÷ Python back end")
        for row, each in zip(rows, results, strict=True):
            row.append(f"{_first_run_ratio(each.first):.2f}")
    print_table("First run (compile, load and one call), in milliseconds", header, rows)


def _print_short(results: Sequence[Result]) -> None:
    header = ["Workload", "Size", *(TITLES[each] for each in _BACK_ENDS), "÷ Python back end"]
    rows = [
        [
            each.workload.name,
            f"{each.short_size:,}",
            *map(milliseconds, each.short.values()),
            f"{_first_run_ratio(each.short):.2f}",
        ]
        for each in results
    ]
    print_table("First run, cut down to a call of 20 ms in bytecode, in milliseconds", header, rows)


def _targets(results: Sequence[Result]) -> Iterator[Target]:
    def worst(measure: str, ratios: Mapping[str, float], at_most: float) -> Target:
        name = max(ratios, key=ratios.__getitem__)
        return Target(f"{measure} ({name})", ratios[name], at_most)

    engines = results[0].warm.keys()
    if engines >= {"tercet", "lua"}:
        ratios = _against("lua", results)
        yield Target("Geometric mean against Lua 5.4", geometric_mean(ratios.values()), 0.5)
        yield worst("Slowest workload against Lua 5.4", ratios, 1.5)
    if engines >= {"tercet", "luajit"}:
        ratios = _against("luajit", results)
        for name, ratio in ratios.items():
            if (subject := WORKLOADS[name].subject) in _SUBJECTS_AGAINST_LUAJIT:
                yield Target(f"{subject.capitalize()} against LuaJIT", ratio, 1.0)
        yield Target("Geometric mean against LuaJIT", geometric_mean(ratios.values()), 2.0)
    if results[0].short:
        measure = "Slowest first run against the Python back end"
        yield worst(measure, {r.workload.name: _first_run_ratio(r.first) for r in results}, 1.2)
        measure += ", cut down"
        yield worst(measure, {r.workload.name: _first_run_ratio(r.short) for r in results}, 1.2)


def _write_chart(results: Sequence[Result], path: Path) -> None:
    rows = {each.workload.name: each.warm for each in results} | {"geometric mean": _means(results)}
    ratios = {
        name: {TITLES[each]: row[each] / row["lua"] for each in row if each != "lua"}
        for name, row in rows.items()
    }
    path.write_text(chart.draw(ratios, TITLES["lua"]), encoding="utf-8")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.suite", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        metavar="WORKLOAD",
        help=f"by default all of: {', '.join(WORKLOADS)}",
    )
    parser.add_argument("--engines", nargs="+", choices=ENGINES, help="in place of the usual five")
    parser.add_argument(
        "--quick", action="store_true", help="warm times only, in Tercet, Lua 5.4 and LuaJIT"
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the warm times, as SVG")
    options = parser.parse_args()
    for name in set(options.workloads) - WORKLOADS.keys():
        parser.error(f"there is no workload {name!r}. Choose from {', '.join(WORKLOADS)}")
    options.engines = options.engines or (_QUICK_ENGINES if options.quick else _USUAL_ENGINES)
    if options.chart and not {"lua"} < set(options.engines):
        parser.error("--chart needs lua and one more engine")
    return options


def main() -> None:
    options = _parse_arguments()
    results, failed = [], []
    for name in options.workloads or WORKLOADS:
        progress(f"{name}...")
        try:
            results.append(_measure(WORKLOADS[name], options.engines, first_runs=not options.quick))
        except BenchmarkError as error:
            progress(str(error))
            failed.append(name)
    if results:
        print_machine()
        _print_warm(results)
        if results[0].first:
            _print_first(results)
        if results[0].short:
            _print_short(results)
    if failed:
        sys.exit(f"No targets or chart, because these workloads failed: {', '.join(failed)}")
    print_targets(list(_targets(results)))
    if options.chart:
        _write_chart(results, options.chart)


if __name__ == "__main__":
    main()
