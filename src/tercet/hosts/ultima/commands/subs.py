"""Subs that run side by side. An index counts the running ones from 0, the oldest first."""

import re

import tercet
from tercet.hosts.ultima.client import number
from tercet.hosts.ultima.commands.table import Arg, command, full_name, run_console
from tercet.hosts.ultima.subs import Sub
from tercet.hosts.ultima.world import World


@command("Exec")
def execute(world: World, parameters: str) -> None:
    """Run a line for the console: `exec NAME`, `terminate NAME`, or any command and its arguments.

    `;` parts commands. In `uo`, a Sub's name alone does as `exec NAME`, which starts that Sub
    alongside this one, when this one next waits.
    """
    word = parameters.strip()
    is_sub = word.casefold() in map(str.casefold, tercet.current_script().functions)
    if not world.old and re.fullmatch(r"[\w.]+", word) and (is_sub or not full_name(word)):
        world.subs.start(word)
    else:
        run_console(world, parameters)


@command("CallSub")
def call_sub(world: World, subrutine_name: str) -> None:
    """Start a sub alongside this one, as `exec NAME` does."""
    world.subs.start(_declared(world, subrutine_name) or subrutine_name)


@command("SubExists")
def sub_exists(world: World, subrutine_name: str) -> int:
    """1 if the script has a sub of this name, else 0."""
    return int(_declared(world, subrutine_name) is not None)


@command("FunRunning")
def is_running(world: World, subrutine_name: str) -> int:
    """1 if a sub of this name has been started and has not ended. A plain call does not count."""
    subs = world.subs
    return int(any(subs.means(subrutine_name, sub.name, sub.file) for sub in subs.running()))


@command("Terminate")
def terminate(world: World, subrutine_name: str = "") -> None:
    """Stop every running sub of this name, or with `all` every sub. By default, the newest.

    A name may be written `FILE::NAME`. In `uo`, the sub's queued answers are dropped too.
    """
    world.subs.terminate(subrutine_name)


@command("TerminateAll StopAllScripts")
def terminate_all(world: World) -> None:
    """Stop every sub, and drop the answers that are queued for cursors and gumps."""
    world.subs.terminate("all")


@command("StopScript")
def stop_at(world: World, script_index: Arg) -> None:
    """Stop the sub at an index."""
    if sub := _at(world, script_index):
        world.subs.stop([sub])


@command("GetScriptsCount")
def count_subs(world: World) -> int:
    """How many subs are running."""
    return len(world.subs.running())


@command("GetScriptsList")
def list_subs(world: World) -> list[int]:
    """Their indices, as an array."""
    return list(range(count_subs(world)))


@command("GetScriptState")
def state_at(world: World, script_index: Arg) -> int:
    """1 if a sub is running at an index, 2 if the host has paused its script, else 0."""
    sub = _at(world, script_index)
    return 1 + sub.task.script.paused if sub and sub.task else 0


@command("GetScriptName")
def name_at(world: World, script_index: Arg) -> str:
    """The name of the sub at an index, or empty text."""
    sub = _at(world, script_index)
    return sub.title if sub else ""


@command("SetScriptName")
def rename_at(world: World, script_index: Arg, value: str) -> None:
    """Change what `GetScriptName` gives. `Terminate` still goes by the sub's own name."""
    if sub := _at(world, script_index):
        sub.title = value


@command("GetScriptPath")
def file_at(world: World, script_index: Arg) -> str:
    """The name of the file that a sub is run from, without its folder, or empty text."""
    sub = _at(world, script_index)
    return sub.file if sub else ""


def _at(world: World, index: Arg) -> Sub | None:
    running, position = world.subs.running(), number(index, "index")
    return running[position] if 0 <= position < len(running) else None


def _declared(world: World, key: str) -> str | None:
    script = tercet.current_script()
    names = script.functions
    tercet.charge(len(names))
    return next((name for name in names if world.subs.means(key, name, script.name)), None)
