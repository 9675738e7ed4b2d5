"""Values as text. Data of any size, depth or shape is printed without recursion, and paid for."""

from collections.abc import Iterator
from sys import getsizeof
from typing import Any

from tercet.languages.scscript.values import type_name
from tercet.runtime import fast
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import INT, STR
from tercet.runtime.primitive import primitive
from tercet.runtime.task import OBJECT_BYTES, Task
from tercet.runtime.values import Cell

_PIECES_PER_CHUNK = 1024
_STEPS_PER_MEMBER = 8
# An iterator, and the note that its container is open.
_LEVEL_BYTES = 2 * OBJECT_BYTES


class Writer:
    """Builds one string out of many pieces."""

    __slots__ = ("_chunks", "_pieces", "_reserved", "_width", "length", "scratch", "task")

    def __init__(self, task: Task) -> None:
        self.task = task
        self.length = 0
        self.scratch = 0
        """Bytes that the writer's user holds meanwhile."""
        self._chunks: list[str] = []
        self._pieces: list[str] = []
        self._width = 1
        self._reserved = SMALL

    def _pay(self, length: int, is_ascii: bool) -> None:
        self.length += length
        if not is_ascii:
            self._width = 4
        needed = self.length * self._width + self.scratch
        if needed > self._reserved:
            # The script holds none of this yet, so it would pass for garbage if asked for in bits.
            self._reserved = needed + needed // 4
            self.task.allocate(self._reserved)
        self.task.bulk(length)

    def _keep(self, piece: str) -> None:
        self._pieces.append(piece)
        if len(self._pieces) >= _PIECES_PER_CHUNK:
            self._chunks.append("".join(self._pieces))
            self._pieces.clear()

    def add(self, piece: str) -> None:
        self._pay(len(piece), piece.isascii())
        self._keep(piece)

    def add_joined(self, pieces: list[str], separator: str) -> None:
        length = sum(map(len, pieces)) + len(separator) * (len(pieces) - 1)
        self._pay(length, separator.isascii() and all(map(str.isascii, pieces)))
        self._keep(separator.join(pieces))

    def add_value(self, value: Any, *, quoted: bool = False) -> None:
        if isinstance(value, list | dict):
            self._add_container(value)
        elif quoted and type(value) is str:
            self.add('"')
            self.add(value)
            self.add('"')
        else:
            self.add(_scalar_text(value))

    def _add_container(self, value: Any) -> None:
        # The containers that are open, innermost last, each with the rest of its members.
        opened: dict[int, Iterator[Any]] = {}
        outer: list[Any] = []
        while True:
            self.task.charge(_STEPS_PER_MEMBER)
            first = False
            if not isinstance(value, list | dict):
                self.add_value(value, quoted=True)
            elif id(value) in opened:
                self.add("[...]" if type(value) is list else "{...}")
            else:
                opened[id(value)] = self._open(value)
                outer.append(value)
                first = True
            while (member := next(opened[id(outer[-1])], None)) is None:
                del opened[id(outer[-1])]
                self._close(outer.pop())
                first = False
                if not outer:
                    return
            if not first:
                self.add(", ")
            if type(member) is tuple:
                key, member = member
                self._add_key(key)
            value = member.value if type(member) is Cell else member

    def _open(self, container: list[Any] | dict[Any, Any]) -> Iterator[Any]:
        self.scratch += _level_bytes(container)
        if isinstance(container, list):
            self.add("[")
            return iter(container)
        self.add("{")
        self.task.allocate(getsizeof(container))
        # The host may run the script during a pause, and a dict may not change under its iterator.
        return iter(container.copy().items())

    def _close(self, container: Any) -> None:
        self.task.charge(1)
        self.scratch -= _level_bytes(container)
        self.add("]" if type(container) is list else "}")

    def _add_key(self, key: str | int) -> None:
        is_name = isinstance(key, str) and key.isascii() and key.isidentifier()
        self.add_value(key, quoted=not is_name)
        self.add(": ")

    def finish(self) -> str:
        self.task.allocate(OBJECT_BYTES + self.length * self._width)
        return "".join(self._chunks + self._pieces)


def _level_bytes(container: Any) -> int:
    return _LEVEL_BYTES + (0 if type(container) is list else getsizeof(container))


def _scalar_text(value: Any) -> str:
    return str(value) if type(value) in (str, int, float) else f"<{type_name(value)}>"


@primitive("sc.text", returns=STR)
def as_text(task: Task, value: Any) -> str:
    if type(value) is str:
        return value
    if not isinstance(value, list | dict):
        task.allocate(OBJECT_BYTES)
        return _scalar_text(value)
    writer = Writer(task)
    writer.add_value(value)
    return writer.finish()


@as_text.case(STR)
def text_of_text(value: Node) -> Node:
    return value


@as_text.case(INT)
def text_of_int(value: Node) -> Node:
    return fast.decimal(value)
