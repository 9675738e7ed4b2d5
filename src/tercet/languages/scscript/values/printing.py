"""Values as text. Data of any size, depth or shape is printed without recursion, and paid for."""

from sys import getsizeof
from typing import Any

from tercet.languages.scscript.values.objects import held, plain, type_name
from tercet.library.fast_text import shortest
from tercet.library.text import TextBuilder
from tercet.runtime import fast
from tercet.runtime.fast import Node
from tercet.runtime.kinds import FLOAT, INT, STR
from tercet.runtime.primitive import primitive
from tercet.runtime.task import OBJECT_BYTES, Task
from tercet.runtime.values import Value

_STEPS_PER_MEMBER = 8
_LEVEL_BYTES = 3 * OBJECT_BYTES


class _Level(Value):
    """A container that is being printed."""

    __slots__ = ("container", "done", "keys", "members")

    def __init__(self, container: list[Any] | dict[Any, Any]) -> None:
        self.container = container
        # The host may run the script during a pause, and a dict may not change under an iterator.
        self.keys = None if isinstance(container, list) else list(container)
        self.members = container if isinstance(container, list) else list(container.values())
        self.done = 0


class Writer(TextBuilder):
    __slots__ = ()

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
        opened: set[int] = set()
        levels: list[_Level] = []
        while True:
            self._task.charge(_STEPS_PER_MEMBER)
            if not isinstance(value, list | dict):
                self.add_value(value, quoted=True)
            elif id(value) in opened:
                self.add("[...]" if type(value) is list else "{...}")
            else:
                opened.add(id(value))
                levels.append(self._open(value))
            while levels[-1].done >= len(levels[-1].members):
                container = levels.pop().container
                opened.remove(id(container))
                self._task.charge(_STEPS_PER_MEMBER)
                self.add("]" if type(container) is list else "}")
                if not levels:
                    return
            value = self._next(levels[-1])

    def _open(self, container: list[Any] | dict[Any, Any]) -> _Level:
        is_array = type(container) is list
        self._task.allocate(_LEVEL_BYTES + (0 if is_array else getsizeof(container)))
        self.add("[" if is_array else "{")
        return _Level(container)

    def _next(self, level: _Level) -> Any:
        """Print what goes before the next member of an open container, and return its value."""
        position = level.done
        value = held(level.members[position])
        level.done += 1
        if position:
            self.add(", ")
        if level.keys is not None:
            self._add_key(level.keys[position])
        return value

    def _add_key(self, key: str | int) -> None:
        is_name = isinstance(key, str) and key.isascii() and key.isidentifier()
        self.add_value(key, quoted=not is_name)
        self.add(": ")


def _scalar_text(value: Any) -> str:
    value = plain(value)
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


as_text.case(FLOAT)(shortest)
