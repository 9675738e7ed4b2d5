"""Loads the largest source of each costly kind that the default limits accept, and a larger one."""

import argparse
import resource
from contextlib import suppress
from time import process_time

import tercet
from benchmarks.costly_sources import SOURCES
from benchmarks.loading import long_script
from benchmarks.measure import (
    Target,
    in_fresh_process,
    print_machine,
    print_table,
    print_targets,
    progress,
)
from tercet.languages import language_named
from tercet.loading import compiling
from tercet.loading.folders import NoFolder
from tercet.runtime.host import Host
from tercet.source.size import DEFAULT_LIMIT, NO_LIMIT
from tercet.source.text import Source

_ORDINARY = "ordinary lines"


def _source(language: str, kind: str, count: int) -> str:
    return long_script(language, count) if kind == _ORDINARY else SOURCES[language][kind](count)


def _size(language: str, kind: str, count: int) -> int:
    source, reader = Source("", _source(language, kind, count)), compiling.folder_reader(NoFolder())
    host = Host({}, {})
    return compiling.compile_source(
        source, language_named(language), host, reader, limit=NO_LIMIT
    ).size


def largest_count(language: str, kind: str) -> int:
    """Sizes grow about in proportion, so two estimates come within a few hundredths."""
    count = 6000
    for share in (0.15, 0.98):
        count = int(count * share * DEFAULT_LIMIT / _size(language, kind, count))
    return count


def load(language: str, kind: str, count: int) -> tuple[float, float, bool]:
    """Return the seconds and MiB that it takes, and whether the source is accepted."""
    text, engine = _source(language, kind, count), tercet.Engine(clock="virtual")
    before, began, accepted = _peak_mib(), process_time(), True
    try:
        with suppress(tercet.RunError):
            script = engine.load(engine.compile(text, language))
            if language == "uo" and "Main" in script.functions:
                script.call("Main")
    except tercet.LoadError as error:
        accepted = all(found.code != "source-too-long" for found in error.diagnostics)
    return process_time() - began, _peak_mib() - before, accepted


def _peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the kinds whose names hold one of these")
    words = parser.parse_args().words or [""]
    print_machine()
    rows, costs = [], []
    for language, kinds in SOURCES.items():
        for kind in (_ORDINARY, *kinds):
            if any(word in f"{language} {kind}" for word in words):
                progress(f"{language} {kind}")
                count = in_fresh_process(largest_count, language, kind)
                while not (cost := in_fresh_process(load, language, kind, count))[2]:
                    count = int(count * 0.96)
                refusal = in_fresh_process(load, language, kind, 4 * count)[0]
                costs.append((cost[0], cost[1], refusal))
                rows.append([language, kind, f"{count:,}", *(f"{n:.1f}" for n in costs[-1])])
    header = ("Language", "Source", "Parts", "Seconds", "MiB", "Refusing 4 times as many, s")
    print_table("The largest sources", header, rows, labels=2)
    seconds, mebibytes, _ = map(max, zip(*costs, strict=True))
    print_targets([Target("Seconds", seconds, 10), Target("MiB", mebibytes, 384)])


if __name__ == "__main__":
    main()
