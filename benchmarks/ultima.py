"""How fast the offline Ultima world runs: an hour of examples/ultima/mining.sc.

    python dev.py bench ultima

The time is that of the whole `tercet run` process, start-up included.
"""

import sys

import tercet
from benchmarks import measure
from tercet.cli.hosts import with_assertions
from tercet.hosts.ultima import Ultima, read_world

HOUR = 3600
LEAST_COMMANDS = 10_000
SCRIPT = measure.ROOT / "examples" / "ultima" / "mining.sc"
WORLD = SCRIPT.with_suffix(".toml")


def mine() -> tuple[int, str]:
    """Simulate the hour in this process, and return the count of commands and the output."""
    ultima, lines = Ultima(old=True), []
    api = with_assertions(ultima.api)
    with tercet.Engine(api, output=lines.append, clock="virtual") as engine:
        world = ultima.enter(engine, read_world(WORLD))
        engine.load(engine.compile_file(SCRIPT)).start_main()
        report = engine.run(seconds=HOUR)
        commands = world.counts.total()
        if report.failures or engine.now < HOUR or commands < LEAST_COMMANDS:
            raise measure.BenchmarkError(
                f"The macro gave {commands:,} commands in {engine.now:g} s: {report.failures}"
            )
    return commands, "".join(f"{line}\n" for line in lines)


def main() -> None:
    commands, output = mine()
    command = (sys.executable, "-m", "tercet", "run", SCRIPT, "--world", WORLD, "--for", HOUR)
    seconds, printed = measure.best_of(3, lambda: measure.run_process(*command).stdout)
    if printed != output:
        raise measure.BenchmarkError(f"The command printed {printed!r}, not {output!r}")
    measure.print_machine()
    measure.print_table(
        "An hour of mining",
        ("Commands", "ms", "Times as fast as the game"),
        [(f"{commands:,}", measure.milliseconds(seconds), f"{HOUR / seconds:,.0f}")],
        labels=0,
    )
    measure.print_targets([measure.Target("Thousandths of the hour", seconds / HOUR * 1000, 1)])


if __name__ == "__main__":
    main()
