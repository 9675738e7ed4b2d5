"""What each tier makes of the kernels and of ordinary programs, against Lua 5.4.

Every measurement has a process of its own, and must give the checksum that Lua gives.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean
from typing import Any
from unittest.mock import patch

from benchmarks.measure import (
    Target,
    Timing,
    agreed,
    fastest,
    in_fresh_process,
    milliseconds,
    print_machine,
    print_table,
    print_targets,
    progress,
    run_process,
    settled,
    timed,
)
from benchmarks.workloads import SUFFIXES, WORKLOADS

PROGRAMS = {
    path.stem: path
    for path in sorted(Path(__file__).with_name("programs").iterdir())
    if path.suffix != ".lua"
}
_LANGUAGES = {suffix: language for language, suffix in SUFFIXES.items()}
_COLUMNS = {
    "luajit": "LuaJIT",
    "loop": "Native loop alone",
    "first": "First run",
    "warm": "Warm",
    "python": "Python loop",
    "released": "Bytecode of `--against`",
}
_FIRST_RUNS = 3
_LUAS = {"lua": "lupa.lua54", "luajit": "lupa.luajit21"}


def prepare(name: str, way: str) -> Callable[[], Any]:
    """Return what loads the program anew and runs it. The first time, it compiles it too."""
    if name in WORKLOADS:
        kernel = WORKLOADS[name]
        language, entry, args = kernel.language, "Run", [kernel.size]
        source = kernel.source("lua" if way == "lua" else language)
    else:
        path, entry, args = PROGRAMS[name], "Work", []
        language = _LANGUAGES[path.suffix]
        source = (path.with_suffix(".lua") if way in _LUAS else path).read_text(encoding="utf-8")
    if way in _LUAS:
        return partial(_in_lua, import_module(_LUAS[way]).LuaRuntime, source, entry, args)

    import tercet
    from tercet.languages import language_named

    language_named(language)
    options: dict[str, Any] = {}
    if way in ("python", "released"):
        options = {"backend": "python", "limits": tercet.Limits(seconds=None)}
    elif way == "loop":
        options = {
            "backend": "native",
            "pace": import_module("tercet.machine.pace").Pace(compilations=0),
        }
    engine, programs = tercet.Engine(clock="virtual", **options), []

    def run() -> Any:
        programs[:] = programs or [engine.compile(source, language)]
        with engine.load(programs[0]) as script:
            return script.call(entry, *args)

    return run


def _in_lua(make: Callable[[], Any], source: str, entry: str, args: Sequence[int]) -> Any:
    runtime = make()
    runtime.execute(source)
    return runtime.globals()[entry](*args)


def time_one(name: str, way: str) -> Timing:
    return (settled if way in (*_LUAS, "loop", "warm") else timed)(prepare(name, way))


def _time(name: str, way: str, **env: str) -> Timing:
    with patch.dict(os.environ, env):
        runs = range(_FIRST_RUNS if way == "first" and not env else 1)
        return fastest(Timing(*in_fresh_process(time_one, name, way)) for _ in runs)


def _table(title: str, names: Sequence[str], ways: Sequence[str], against: str) -> dict[str, float]:
    """Print each way's time against Lua's. Return the means, and the `slowest` warm."""
    rows, ratios = [], []
    for name in names:
        progress(f"{name}...")
        env = {"released": {"PYTHONPATH": against}}
        seconds = agreed({way: _time(name, way, **env.get(way, {})) for way in ("lua", *ways)})
        ratios.append([seconds[way] / seconds["lua"] for way in ways])
        rows.append([name, milliseconds(seconds["lua"]), *(f"{each:.2f}" for each in ratios[-1])])
    means = [*map(geometric_mean, zip(*ratios, strict=True))]
    rows.append(["geometric mean", "", *(f"{mean:.2f}" for mean in means)])
    print_table(title, ["Program", "Lua 5.4, ms", *map(_COLUMNS.__getitem__, ways)], rows)
    slowest = max(row[ways.index("warm")] for row in ratios)
    return dict(zip(ways, means, strict=True), slowest=slowest)


def _empty_cache() -> Iterator[Target]:
    for language, name in {each.language: each.name for each in WORKLOADS.values()}.items():
        with tempfile.TemporaryDirectory() as folder:
            empty = _time(name, "first", TERCET_CACHE=folder).seconds
        added = empty - _time(name, "first").seconds
        yield Target(f"Seconds that an empty cache adds, in {language}", added, 4)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.tiers", description=__doc__)
    parser.add_argument("--programs", action="store_true", help="leave out the kernels")
    parser.add_argument("--python", action="store_true", help="time the Python loop too: slow")
    parser.add_argument(
        "--against", metavar="SRC", help="and backend='python' of the release whose source is here"
    )
    options = parser.parse_args()
    run_process(sys.executable, "-m", "tercet", "warm")
    print_machine()
    means = _table("Programs, against Lua 5.4", [*PROGRAMS], ["luajit", "first", "warm"], "")
    print_targets(
        [
            Target("Programs: warm", means["warm"], 0.5),
            Target("Programs: the slowest, warm", means["slowest"], 1.5),
            Target("Programs: warm, against LuaJIT", means["warm"] / means["luajit"], 2),
            Target("Programs: first run", means["first"], 2.5),
        ]
    )
    if options.programs:
        return
    ways = ["loop", "first", "warm"]
    ways += ["python", "released"] if options.against else ["python"] * options.python
    means = _table("Kernels, against Lua 5.4", [*WORKLOADS], ways, options.against)
    limits = {"loop": 1.5, "first": 1.2, "warm": 0.33}
    targets = [
        Target(f"Kernels: {_COLUMNS[way].lower()}", means[way], limits[way]) for way in limits
    ]
    if options.against:
        ratio = means["python"] / means["released"]
        targets.append(Target("Kernels: the Python loop against that bytecode", ratio, 4))
    print_targets([*targets, *_empty_cache()])


if __name__ == "__main__":
    main()
