"""Printing."""

from typing import Any

from tercet.languages.scscript.library.group import Group
from tercet.languages.scscript.values.objects import RANDOM_KEY
from tercet.languages.scscript.values.printing import Writer
from tercet.runtime.code import Env
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING

GROUP = Group("Show")

_STEPS = 20


def _show(task: Task, values: tuple[Any, ...]) -> int:
    task.pay(len(values))
    writer = Writer(task)
    for value in values:
        writer.add_value(value)
    task.instance.write(task, writer.finish())
    return 0


@GROUP.function("Line(a, b, ...)", steps=_STEPS)
def line(task: Task, *values: Any) -> int:
    """Print the arguments as text, with nothing between them, and end the line."""
    return _show(task, (*values, "\n"))


@GROUP.function("Text(a, b, ...)", steps=_STEPS)
def text(task: Task, *values: Any) -> int:
    """Print the arguments as text, with nothing between them, and stay on the line."""
    return _show(task, values)


@GROUP.function("Globs()", steps=_STEPS)
def globs(task: Task, env: Env) -> int:
    """Print `Name = value` for each global whose declaration has run, with Strs in quotes."""
    env = env.latest
    for name, cell in zip(env.code.globals, env.cells, strict=True):
        task.charge(_STEPS)
        if name != RANDOM_KEY and cell.value is not MISSING:
            writer = Writer(task)
            writer.add(f"{name} = ")
            writer.add_value(cell.value, quoted=True)
            writer.add("\n")
            task.instance.write(task, writer.finish())
    return 0
