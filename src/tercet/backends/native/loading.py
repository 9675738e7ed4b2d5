"""Takes one version of a function all the way to something that Python can call."""

import os
import struct
import threading
import time
from collections.abc import Iterator

from tercet.backends.native.abi import Public
from tercet.backends.native.bridge import python_function
from tercet.backends.native.compiler import Job
from tercet.backends.native.support import Support
from tercet.backends.native.unit import (
    FROM_MACHINE_CODE,
    FROM_PYTHON,
    Owner,
    Program,
    Unit,
    Version,
)
from tercet.runtime.code import Entry, Routine

# The optimiser takes about a second for these many, and more than twice that for twice as many.
_MAX_OPTIMISED_LINES = 40_000
_SECONDS_BETWEEN_OFFERS = 0.0007
_OFFER_SECONDS = 0.0001


class NativeUnavailableError(Exception):
    """LLVM cannot be loaded here, or its code cannot be run."""


class _SharedRoutines:
    """The support routines, compiled once for the process by whichever engine needs them first."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._support = Support()
        self._writing = self._support.write()
        self._job: Job | None = None

    def steps(self, wait: bool) -> Iterator[bool]:
        while self._job is None:
            with self._lock:
                if self._job is None and not next(self._writing, False):
                    self._job = Job(self._support.text(), self._support.symbols(), optimise=True)
            yield False
        yield from _finishing(self._job, wait)

    def addresses(self) -> dict[str, int]:
        assert self._job is not None
        return dict(zip(self._support.names, self._job.addresses, strict=True))


_shared = _SharedRoutines()


def start_up(wait: bool) -> Iterator[bool]:
    """Take the steps of loading LLVM and compiling what all units need, if that is still to do."""
    return _shared.steps(wait)


def _offer_the_gil() -> None:
    """LLVM's thread needs the GIL between its calls, and would wait 5 ms for each turn.

    Sleeping would let it in too, but Linux then tends to put both threads on one core, which made a
    4 ms tick take 6. So this stays busy, with a harmless call that lets go of the GIL.
    """
    until = time.perf_counter() + _OFFER_SECONDS
    while time.perf_counter() < until:
        os.access(os.devnull, os.F_OK)


def _finishing(job: Job, wait: bool) -> Iterator[bool]:
    if wait:
        job.wait()
    offered = time.perf_counter()
    while not job.done():
        if time.perf_counter() - offered >= _SECONDS_BETWEEN_OFFERS:
            _offer_the_gil()
            offered = time.perf_counter()
        yield True
    if isinstance(job.failure, ImportError | OSError):
        raise NativeUnavailableError(str(job.failure))
    if job.failure is not None:
        raise job.failure


class Compilation:
    """Owns the machine code, and all that it refers to."""

    entry: Entry

    def __init__(self, program: Program, owner: Owner, version: Version, *, guessing: bool) -> None:
        self.owner = owner
        self.version = version
        self._program = program
        self._guessing = guessing

    def steps(self, *, wait: bool) -> Iterator[bool]:
        """Work a little at each step. `True` means that there is nothing to do but wait."""
        yield from _shared.steps(wait)
        unit = Unit(self._program, self.owner, _shared.addresses(), self.version, self._guessing)
        for _ in unit.write():
            yield False
        self.kept, self._retired = unit.kept, unit.retired
        text = unit.text()
        optimise = not unit.hurried and text.count("\n") <= _MAX_OPTIMISED_LINES
        self._job = Job(text, (FROM_PYTHON, FROM_MACHINE_CODE), optimise=optimise)
        del unit, text
        yield from _finishing(self._job, wait)
        self.entry = python_function(self._job.addresses[0], self)

    def publish(self, routine: Routine) -> None:
        """Let other machine code call this as `routine`."""
        struct.pack_into("q", routine.address, Public.FUNCTION, self._job.addresses[1])

    def retire(self) -> None:
        """Have frames that are still in this code leave it when they next poll in a loop."""
        self._retired.value = 1
