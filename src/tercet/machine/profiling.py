"""Finds the lines and the built-ins that take a program's time.

Polls come only at calls and loops, so they cannot tell. Here the code notes each place that it
comes to, which costs a nanosecond or two and no step, and another thread looks every millisecond.
"""

import _thread
import ctypes
import time
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from tercet.ir import ops
from tercet.ir.ops import Function, Op
from tercet.machine.codegen.linking import SUPPORT
from tercet.passes.noting import note_places
from tercet.runtime.threads import unpatched
from tercet.runtime.values import Cell
from tercet.source.text import Span

if TYPE_CHECKING:
    from tercet.machine.native.loading import NativeLoop

_INTERVAL_MICROSECONDS = 1000
_MOST_SAMPLES = 1 << 20


class Place(NamedTuple):
    line: Span
    built_in: str
    """The one that is running there, or a host's function. It is empty for all other work."""


class Sampler:
    def __init__(self, loop: "NativeLoop | None") -> None:
        """Machine code keeps the GIL, so with a native `loop` the thread runs machine code too."""
        self.cursor = Cell(None)
        """Holds the `Place` at which a script is running, if one is."""
        self._native = None if loop is None else loop.addresses[f"{SUPPORT}sample"]
        self._places: dict[tuple[object, int, str], Place] = {}
        self._samples = (ctypes.c_int64 * _MOST_SAMPLES)()
        self._room = ctypes.c_int64(_MOST_SAMPLES)
        """How many samples may be taken. Setting it to 0 ends the thread."""
        self._taken = 0
        self._seconds = 0.0
        self._running = unpatched(_thread, "allocate_lock")()
        self._running.acquire()
        unpatched(_thread, "start_new_thread")(self._sample, ())

    def instrument(self, function: Function) -> None:
        """Have a prepared function note its places."""
        note_places(function, self.cursor, self._place)

    def _place(self, op: Op) -> Place:
        source, number = op.span.source, op.span.line
        key = source, number, op.primitive.built_in if isinstance(op, ops.Apply) else ""
        if key not in self._places:
            start = source.line_starts[number - 1]
            self._places[key] = Place(Span(source, start, start + len(source.line(number))), key[2])
        return self._places[key]

    def _sample(self) -> None:
        began = time.perf_counter()
        if self._native is None:
            while self._taken < self._room.value:
                unpatched(time, "sleep")(_INTERVAL_MICROSECONDS / 1e6)
                self._samples[self._taken] = id(self.cursor.value)
                self._taken += 1
        else:
            routine = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 5)(self._native)
            places = ctypes.addressof(self._samples), ctypes.addressof(self._room)
            self._taken = routine(id(self.cursor), *places, _INTERVAL_MICROSECONDS)
        self._seconds = time.perf_counter() - began
        self._running.release()

    def stop(self) -> dict[Place, float]:
        """Return the seconds that were spent at each place."""
        self._room.value = 0
        with self._running:
            counts = Counter(self._samples[: self._taken])
        found = (place for place in self._places.values() if id(place) in counts)
        return {place: counts[id(place)] / self._taken * self._seconds for place in found}
