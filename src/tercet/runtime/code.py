"""Compiled code as the runtime sees it. Code is shared; a script's state is passed in."""

import struct
from collections.abc import Callable, Sequence
from typing import Any

from tercet.runtime.compiled import compiled
from tercet.runtime.values import MISSING, Cell, Value


class Routine:
    """One function of a program, however it is run at present."""

    __slots__ = (
        "hidden",
        "host_entries",
        "index",
        "info",
        "key",
        "linkage",
        "name",
        "places",
        "shape",
        "takes_places",
    )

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
        self.takes_places: bool = True in places
        self.shape = shape
        self.hidden = hidden
        self.info = info
        self.linkage = bytearray(struct.pack("4q", 0, 1 << 48, 0, shape))
        """What machine code needs to call it, laid out as `machine.codegen.abi.Linkage`.

        Its frame is too large for any stack until it has been encoded, so the first call stops.
        """


class Code:
    """The routines of one program. The machine's subclass holds their instructions."""

    __slots__ = (
        "by_key",
        "entries",
        "global_indexes",
        "globals",
        "host_entries",
        "info",
        "routines",
    )

    def __init__(self, routines: Sequence[Routine], globals_: Sequence[str], info: Any) -> None:
        self.routines = routines
        self.by_key = {routine.key: routine for routine in routines}
        self.globals = globals_
        self.global_indexes = {key: index for index, key in enumerate(globals_)}
        self.info = info
        self.entries: dict[str, Callable[..., Any]] = {}
        """Where a driver may keep the ways into it that the host has asked for."""
        self.host_entries: dict[str, Any] = {}
        """The same for the engine, by the host's own spelling."""


class Env(Value):
    """One set of a program's globals. After a reload, its direct calls go to its successor's."""

    __slots__ = ("cells", "code", "successor")
    cells: list[Cell]

    @compiled
    def __init__(self, code: Code, cells: list[Cell] | None = None) -> None:
        self.code = code
        if cells is None:
            cells = []
            while len(cells) < len(code.globals):
                cells.append(Cell(MISSING))
        self.cells = cells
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

    def forward(self, old: Routine, args: Sequence[Any]) -> tuple["Env", Routine, Sequence[Any]]:
        """Return where a direct call of `old` leads after reloads, and its arguments there."""
        latest = self.latest
        new = latest.code.by_key.get(old.key)
        if new is None or len(new.places) != len(args):
            return self, old, args
        fitted = [
            arg if was == wanted else Cell(arg) if wanted else arg.value
            for arg, was, wanted in zip(args, old.places, new.places, strict=True)
        ]
        return latest, new, fitted
