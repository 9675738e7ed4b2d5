"""Times the built-ins and operators on small input, against plain Python for the same job."""

import argparse
import re
import timeit
from collections.abc import Iterator
from time import perf_counter

import tercet
from benchmarks.built_in_calls import ARGUMENTS, CALLS, PYTHON_DATA
from benchmarks.measure import Target, print_machine, print_table, print_targets
from tercet.languages import language_named
from tercet.machine.pace import Pace

_COUNT = 10_000
_RATIO, _MARGIN_NS = 2, 100


def pairs(language: str) -> Iterator[tuple[str, str, str]]:
    """Yield each call, a program that repeats it, and its Python statement."""
    calls = CALLS[language]
    for line in filter(None, map(str.strip, calls.lines.splitlines())):
        call, _, python = line.partition(" => ")
        body = call[1:] if call[0] == "!" else f"r = {call}"
        program = calls.template.format(body=body.replace("~", "\n"))
        yield call.lstrip("!").replace("~", "; "), program, python


def not_timed(language: str) -> list[str]:
    """List the built-ins that no call names."""
    named = set(re.findall(r"\w+", CALLS[language].lines.lower()))
    names = {symbol.name for symbol in language_named(language).library() if symbol.signature}
    return sorted(name for name in names if name.rpartition(".")[2].lower() not in named)


def nanoseconds(language: str, program: str, count: int = _COUNT) -> float:
    """Time one turn on the native loop, as the optimiser could move the call out of its loop."""
    with tercet.Engine(backend="native", pace=Pace(compilations=0)) as engine:
        script, times = engine.load(engine.compile(program, language)), []
        for _ in range(3):
            began = perf_counter()
            script.call("Run", count, *ARGUMENTS.values())
            times.append(perf_counter() - began)
    return min(times) / count * 1e9


def python_nanoseconds(statement: str, count: int = _COUNT) -> float:
    names = dict(ARGUMENTS)
    exec(PYTHON_DATA, names)
    setup = "; ".join(f"{name} = names['{name}']" for name in (*ARGUMENTS, *"aldep"))
    timer = timeit.Timer(statement, setup, globals={**names, "names": names})
    return min(timer.repeat(3, count)) / count * 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--missed", action="store_true", help="list only the calls that miss")
    only_missed = parser.parse_args().missed
    print_machine()
    rows, total, missed = [], 0, 0
    for language in CALLS:
        for call, program, statement in pairs(language):
            ours, python = nanoseconds(language, program), python_nanoseconds(statement)
            misses = ours > max(_RATIO * python, python + _MARGIN_NS)
            total, missed = total + 1, missed + misses
            if misses or not only_missed:
                verdict = "missed" if misses else "met"
                rows.append([language, f"`{call}`", f"{ours:.0f}", f"{python:.0f}", verdict])
    header = ("Language", "Call", "Tercet, ns", "Python, ns", "Result")
    print_table(f"{total} calls", header, rows, labels=2)
    for language in CALLS:
        print(f"Not timed in {language}: {', '.join(not_timed(language))}\n")
    print_targets([Target(f"Calls over {_RATIO} times and {_MARGIN_NS} ns more", missed, 0)])


if __name__ == "__main__":
    main()
