"""The table of commands, and the console that runs them by name."""

import inspect
import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import tercet
from tercet.hosts.ultima.tables import clip
from tercet.hosts.ultima.world import World

F = TypeVar("F", bound=Callable[..., Any])

Arg = int | str
"""Old scripts pass numbers as text about as often as not."""
Words = str | int | float


class Command(NamedTuple):
    name: str
    function: Callable[..., Any]


COMMANDS: dict[str, Command] = {}
"""By name in lower case, without `UO.`."""


def command(name: str) -> Callable[[F], F]:
    def declare(function: F) -> F:
        COMMANDS[name.lower()] = Command(f"UO.{name}", function)
        return function

    return declare


def run_console(world: World, line: str) -> None:
    """Run commands that `;` separates, each a name and then arguments, which may be in quotes."""
    for part in line.split(";"):
        words = ["".join(groups) for groups in re.findall(r"'([^']*)'|\"([^\"]*)\"|(\S+)", part)]
        if not words:
            continue
        name, *args = words
        if name.lower() == "exec":
            function: Callable[..., Any] = _start
        elif name.lower() in COMMANDS:
            function = COMMANDS[name.lower()].function
            world.admit(COMMANDS[name.lower()].name)
        else:
            raise tercet.ScriptError(
                f"the console has no command `{clip(name)}`",
                f"To start a sub, write `exec {clip(name)}`",
            )
        try:
            inspect.signature(function).bind(world, *args)
        except TypeError:
            count = f"{len(args)} argument{'s' * (len(args) != 1)}"
            hint = "Put quotes around an argument that has spaces"
            raise tercet.ScriptError(f"`{name}` does not take {count}", hint) from None
        function(world, *args)


def _start(world: World, name: str) -> None:
    world.client.start(name)
