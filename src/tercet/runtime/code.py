"""Compiled code as the runtime sees it. Code is shared; a script's state is passed in."""

import struct
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from tercet.runtime.values import MISSING, Cell, Value
from tercet.source.text import Span

if TYPE_CHECKING:
    from tercet.runtime.task import Task

Entry: TypeAlias = Callable[..., Any]
"""Called as `entry(task, env, room, *arguments)`, where `room` is how many more calls may nest."""


class Routine:
    """One function of a program, however it is run at present."""

    __slots__ = ("address", "entry", "hidden", "index", "info", "key", "name", "places", "shape")

    def __init__(
        self,
        index: int,
        key: str,
        name: str,
        *,
        places: tuple[bool, ...],
        shape: int,
        hidden: bool,
        info: Any,
    ) -> None:
        self.index = index
        self.key = key
        self.name = name
        self.places = places
        self.shape = shape
        self.hidden = hidden
        self.info = info
        self.entry: Entry
        self.address = bytearray(struct.pack("qq", 0, shape))
        """For machine code: where to call it without Python, or zero, and then its shape."""


class Site:
    """A place in a routine where code can fail or poll."""

    __slots__ = ("block", "foreign", "native", "routine", "span")

    def __init__(
        self,
        routine: Routine,
        span: Span,
        *,
        foreign: str = "",
        block: int | None = None,
        native: bool = False,
    ) -> None:
        self.routine = routine
        self.span = span
        self.foreign = foreign
        """The name of the host function that is called here."""
        self.native = native
        self.block = block
        """For a poll in bytecode, the block that it opens."""


class Code:
    """The routines of one program. The embedding layer's subclass decides how each is run."""

    def __init__(self, routines: Sequence[Routine], globals_: Sequence[str], info: Any) -> None:
        self.routines = routines
        self.by_key = {routine.key: routine for routine in routines}
        self.globals = globals_
        self.info = info
        self.entries: list[Entry] = []
        """Each routine's `entry`, by index."""

    def sample(self, site: Site, seconds: float) -> None:
        """Note that a poll at `site` ended a slice of `seconds`.

        If the site names a block, this may raise a `Handover` to take the call from the bytecode.
        """


class Env(Value):
    """One set of a program's globals, and the table through which its direct calls go."""

    __slots__ = ("calls", "cells", "code", "successor")

    def __init__(self, code: Code, cells: list[Cell] | None = None) -> None:
        self.code = code
        self.cells = [Cell(MISSING) for _ in code.globals] if cells is None else cells
        self.calls = code.entries
        self.successor: Env | None = None

    @property
    def latest(self) -> "Env":
        env = self
        while env.successor is not None:
            env = env.successor
        return env

    def carry_over(self, code: Code) -> "Env":
        """Return globals for `code`, an edited program, that share the cells of the same key."""
        kept = dict(zip(self.code.globals, self.cells, strict=True))
        return Env(code, [kept.get(key) or Cell(MISSING) for key in code.globals])

    def retire(self, successor: "Env") -> None:
        """Send the calls that frames still running here make to the functions of `successor`."""
        if self.successor is None:
            self.calls = [_forwarder(routine) for routine in self.code.routines]
        self.successor = successor


def _forwarder(old: Routine) -> Entry:
    def forward(task: "Task", env: Env, room: int, *args: Any) -> Any:
        latest = env.latest
        new = latest.code.by_key.get(old.key)
        task.room = room + 1
        if new is None or len(new.places) != len(args):
            return task.call(env, old, *args)
        fitted = [
            arg if was == wanted else Cell(arg) if wanted else arg.value
            for arg, was, wanted in zip(args, old.places, new.places, strict=True)
        ]
        return task.call(latest, new, *fitted)

    return forward
