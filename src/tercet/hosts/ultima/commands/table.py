"""The table of commands, the console that runs them by name, and how they read arguments."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import tercet
from tercet.hosts.ultima.client import number
from tercet.hosts.ultima.plan import GREATEST, Answer, argument_key, fold
from tercet.hosts.ultima.tables import clip
from tercet.hosts.ultima.unsimulated import UNSIMULATED
from tercet.hosts.ultima.world import World

F = TypeVar("F", bound=Callable[..., Any])

Arg = int | str
"""Old scripts pass numbers as text about as often as not."""
Words = str | int | float
_SPEECH = ("UO.Say", "UO.Msg", "UO.ServerPrint")
_TRUTHS = {"true": True, "on": True, "false": False, "off": False}


class Command(NamedTuple):
    name: str
    forms: list[Callable[..., Any]]
    """No two take the same count of arguments. Scripts call the parameter `max_z` `maxZ`."""


COMMANDS: dict[str, Command] = {}
"""By name in lower case, without `UO.`."""
OLD_COMMANDS: dict[str, Command] = {}
"""The further commands and forms that only Injection has."""


def command(names: str, doc: str = "", *, old: bool = False) -> Callable[[F], F]:
    """Declare a form of each of the commands in `names`: if it is `old`, for Injection alone."""
    table = OLD_COMMANDS if old else COMMANDS

    def declare(function: F) -> F:
        function.__doc__ = doc or function.__doc__
        for name in names.split():
            table.setdefault(name.lower(), Command(f"UO.{name}", [])).forms.append(function)
        return function

    return declare


def answer_for(world: World, name: str, arguments: Sequence[Any]) -> "Answer | None":
    """Return the world file's answer to a call. It comes first even for a simulated command."""
    answers = _answers(world, name)
    return answers.get(argument_key(arguments), answers.get("any")) if answers else None


def refuse(world: World, *arguments: Any, name: str) -> Any:
    """Not simulated. It gives what the world file has for it under `answers`, or else fails."""
    raise tercet.ScriptError(
        "it is not simulated"
        + ", and the world has no answer for these arguments" * bool(_answers(world, name)),
        "Give its answer in the world file: under `[answers]`,"
        f" write `{name.removeprefix('UO.')} = 1`, or any other number, text or list",
    )


def _answers(world: World, name: str) -> Mapping[str, Answer]:
    return world.plan.answers.get(name.removeprefix("UO.").lower(), {})


def full_name(name: str) -> str | None:
    """Return the spelling, with `UO.`, of a command that is simulated or not."""
    key = name.lower()
    if key in COMMANDS:
        return COMMANDS[key].name
    return f"UO.{UNSIMULATED[key]}" if key in UNSIMULATED else None


def form_for(command: Command, count: int) -> Callable[..., Any] | None:
    for form in command.forms:
        parameters = list(inspect.signature(form).parameters.values())[1:]
        plain = [each for each in parameters if each.kind != each.VAR_POSITIONAL]
        enough = count >= sum(each.default is each.empty for each in plain)
        if enough and (count <= len(plain) or len(plain) < len(parameters)):
            return form
    return None


def _console_form(world: World, key: str, count: int) -> Callable[..., Any] | None:
    further = form_for(OLD_COMMANDS[key], count) if world.old and key in OLD_COMMANDS else None
    return further or form_for(COMMANDS[key], count)


def text(value: Words) -> str:
    whole = isinstance(value, float) and value.is_integer() and abs(value) <= GREATEST
    return str(int(value) if whole else value)


def flag(value: Arg) -> bool:
    return (
        _TRUTHS[fold(value)]
        if isinstance(value, str) and fold(value) in _TRUTHS
        else (number(value, "flag") != 0)
    )


def run_console(world: World, line: str) -> None:
    """Run commands that `;` separates, each a name and then arguments, which may be in quotes."""
    for part in line.split(";"):
        words = ["".join(groups) for groups in re.findall(r"'([^']*)'|\"([^\"]*)\"|(\S+)", part)]
        if not words:
            continue
        name, *args = words
        if (known := full_name(name)) is None:
            raise tercet.ScriptError(
                f"the console has no command `{clip(name)}`",
                f"To start a sub, write `exec {clip(name)}`",
            )
        world.admit(known)
        if world.old and known in _SPEECH and args:
            args = [" ".join(args)]
        if known == "UO.Exec" and len(args) == 1:
            world.subs.start(args[0])
        elif answer_for(world, known, args) is not None:
            continue
        elif name.lower() in UNSIMULATED:
            try:
                refuse(world, *args, name=known)
            except tercet.ScriptError as error:
                raise tercet.ScriptError(f"for `{name}`, {error.message}", error.hint) from None
        elif form := _console_form(world, name.lower(), len(args)):
            form(world, *args)
        else:
            count = f"{len(args)} argument{'s' * (len(args) != 1)}"
            hint = "Put quotes around an argument that has spaces"
            raise tercet.ScriptError(f"`{name}` does not take {count}", hint)
