"""Asking which names there are."""

import re

import tercet
from tercet.hosts.ultima.client import number
from tercet.hosts.ultima.commands.table import COMMANDS, Arg, command, form_for, full_name
from tercet.hosts.ultima.world import World

_NAME = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)
_MOST_ARGUMENTS = 3
"""Of any built-in."""
_COMPILING_STEPS = 50_000
_BUILT_IN = ("uo.print", "uo.wait", "uo.getarraylength", "uo.getword", "uo.getwordcount")


@command("ApiNameExists")
def name_exists(world: World, name: str) -> int:
    """1 if there is a built-in, or a command with its `UO.`, of this name."""
    counts = range(_MOST_ARGUMENTS + 1)
    return int(_listed(name) or any(signature_exists(world, name, count) for count in counts))


@command("ApiSignatureExists")
def signature_exists(world: World, name: str, argument_count: Arg) -> int:
    """1 if it also takes so many arguments. A command that is not simulated takes any count."""
    count, key = number(argument_count, "count"), name.strip().lower().removeprefix("uo.")
    if count >= 0 and _listed(name):
        return int(key not in COMMANDS or form_for(COMMANDS[key], count) is not None)
    if not 0 <= count <= _MOST_ARGUMENTS:
        return 0
    return _compiles(name, f"Call {{}}({', '.join('0' * count)})")


@command("ApiParameterExists")
def parameter_exists(world: World, name: str) -> int:
    """1 if a name has a value without brackets, as `backpack` and `UO.Life` do."""
    return signature_exists(world, name, 0) if _listed(name) else _compiles(name, "Return {}")


def _listed(name: str) -> bool:
    prefix, _, short = name.strip().partition(".")
    return prefix.lower() == "uo" and full_name(short) is not None


def _compiles(name: str, statement: str) -> int:
    """The compiler is the only way in which a host can ask about the language's own names."""
    if not _NAME.fullmatch(name := name.strip()):
        return 0
    tercet.charge(_COMPILING_STEPS)
    source = f"Option Explicit On\nSub _{len(name) * '_'}()\n{statement.format(name)}\nEnd Sub"
    try:
        with tercet.Engine() as engine:
            engine.compile(source, "uo")
    except tercet.LoadError:
        return 0
    # Any name with `UO.` loads, to fail when it is reached.
    return int(not name.lower().startswith("uo.") or name.lower() in _BUILT_IN)
