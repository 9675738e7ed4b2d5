"""What one script may use."""

from typing import NamedTuple

from tercet.errors import UsageError
from tercet.source.size import DEFAULT_LIMIT


class Limits(NamedTuple):
    """The limits of each script in an engine. `None` lifts one.

    A call, a started function or an event shares `seconds`, `steps`, `host_calls` and `output` with
    all the tasks that it spawns. Every wait renews `seconds` and `output`.
    """

    seconds: float | None = 5
    """Computing without a wait, host functions included."""
    memory: int | None = 128 << 20
    """Bytes that the script holds. Garbage does not count."""
    depth: int | None = 10_000
    """Calls inside one another."""
    tasks: int | None = 1_000
    """Tasks alive at once."""
    steps: int | None = None
    """Steps in all. Unlike time, they are the same on every run."""
    output: int | None = 16 << 20
    """Characters printed without a wait."""
    source: int | None = DEFAULT_LIMIT
    """The size of a program that is compiled, after expansion. An ordinary line is about 30."""
    host_calls: int | None = None
    """Calls of the host's functions and methods, in all."""

    def check(self) -> None:
        for name, value in self._asdict().items():
            kinds = (int, float) if name == "seconds" else (int,)
            if value is not None and (type(value) not in kinds or not value > 0):
                wanted = "a number" if name == "seconds" else "a whole number"
                raise UsageError(f"Limits.{name} must be {wanted} above 0, or None, not {value!r}")


def spell_bytes(size: int) -> str:
    return f"{size / (1 << 20):,g} MiB" if size >= 1 << 20 else f"{size:,} bytes"
