"""Runs the workloads in Tercet and in its peers, checks that they agree, and reports the times.

Every measurement has a process of its own. Tercet keeps its default limits; the peers have none.
"""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from benchmarks import chart
from benchmarks.engines import ENGINES, TITLES
from benchmarks.measure import (
    BenchmarkError,
    Target,
    Timing,
    agreed,
    in_fresh_process,
    milliseconds,
    print_machine,
    print_table,
    print_targets,
    progress,
    settled,
)
from benchmarks.workloads import WORKLOADS, Workload

_USUAL_ENGINES = ("tercet", "lua", "luajit", "quickjs", "python")
_QUICK_ENGINES = ("tercet", "lua", "luajit")
_SUBJECTS_AGAINST_LUAJIT = ("calls", "float loops")


@dataclass
class Result:
    """The seconds that one workload took, by engine."""

    workload: Workload
    warm: dict[str, float]


def time_warm(engine: str, name: str, size: int) -> Timing:
    run = ENGINES[engine](WORKLOADS[name])()
    return settled(lambda: run(size))


def _measure(workload: Workload, engines: Sequence[str]) -> Result:
    name, size = workload.name, workload.size
    warm = {each: Timing(*in_fresh_process(time_warm, each, name, size)) for each in engines}
    return Result(workload, agreed(warm))


def _against(peer: str, results: Sequence[Result]) -> dict[str, float]:
    return {each.workload.name: each.warm["tercet"] / each.warm[peer] for each in results}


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


def _targets(results: Sequence[Result]) -> Iterator[Target]:
    def worst(measure: str, ratios: Mapping[str, float], at_most: float) -> Target:
        name = max(ratios, key=ratios.__getitem__)
        return Target(f"{measure} ({name})", ratios[name], at_most)

    engines = results[0].warm.keys()
    if engines >= {"tercet", "lua"}:
        ratios = _against("lua", results)
        yield Target("Geometric mean against Lua 5.4", geometric_mean(ratios.values()), 0.33)
        yield worst("Slowest workload against Lua 5.4", ratios, 1.5)
    if engines >= {"tercet", "luajit"}:
        ratios = _against("luajit", results)
        for name, ratio in ratios.items():
            if (subject := WORKLOADS[name].subject) in _SUBJECTS_AGAINST_LUAJIT:
                yield Target(f"{subject.capitalize()} against LuaJIT", ratio, 1.0)
        yield Target("Geometric mean against LuaJIT", geometric_mean(ratios.values()), 2.0)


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
    parser.add_argument("--quick", action="store_true", help="only Tercet, Lua 5.4 and LuaJIT")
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
            results.append(_measure(WORKLOADS[name], options.engines))
        except BenchmarkError as error:
            progress(str(error))
            failed.append(name)
    if results:
        print_machine()
        _print_warm(results)
    if failed:
        sys.exit(f"No targets or chart, because these workloads failed: {', '.join(failed)}")
    print_targets(list(_targets(results)))
    if options.chart:
        _write_chart(results, options.chart)


if __name__ == "__main__":
    main()
