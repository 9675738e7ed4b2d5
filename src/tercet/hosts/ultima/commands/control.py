"""Globals, names, settings, time and other subs."""

import re

import tercet
from tercet.hosts.ultima.client import CLIENTS, MAX_NAMES, Target, check_room, number
from tercet.hosts.ultima.commands.finding import find_distance
from tercet.hosts.ultima.commands.moving import set_receiving
from tercet.hosts.ultima.commands.table import (
    COMMANDS,
    Arg,
    command,
    form_for,
    full_name,
    run_console,
)
from tercet.hosts.ultima.plan import GREATEST, fold, numeral, signed
from tercet.hosts.ultima.tables import advice, clip
from tercet.hosts.ultima.things import Thing
from tercet.hosts.ultima.world import World

_SETTINGS = ("finddistance", "grabdelay", "equipfordress")
_OLD_SETTINGS = (*_SETTINGS, "lasttarget", "receivingcontainer", "quiet", "injectecho")
_NAME = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)
_MOST_ARGUMENTS = 3
"""Of any built-in."""
_COMPILING_STEPS = 50_000
_BUILT_IN = ("uo.print", "uo.wait", "uo.getarraylength", "uo.getword", "uo.getwordcount")


@command("SetGlobal")
def set_global(world: World, name: str, value: str) -> None:
    """Keep a value, as text, under a name that all subs share. In `injection`, its case matters."""
    values, key = world.client.globals, world.client.global_key(name)
    if key not in values:
        check_room(values, MAX_NAMES, f"{MAX_NAMES:,} globals")
    values[key] = value


@command("SetGlobal")
def set_regional(world: World, global_region: Arg, var_name: str, var_value: str) -> None:
    """The region `char`, or 1, has names of its own. Any other is the shared one."""
    set_global(world, _regional(global_region, var_name), var_value)


@command("GetGlobal")
def get_global(world: World, name: str) -> str:
    """The text that `SetGlobal` kept. If there is none: empty text, or `N/A` in `injection`."""
    return world.client.globals.get(world.client.global_key(name), "N/A" if world.old else "")


@command("GetGlobal")
def get_regional(world: World, global_region: Arg, var_name: str) -> str:
    """The text that `SetGlobal` kept in a region."""
    return get_global(world, _regional(global_region, var_name))


@command("AddObject")
def add_object(world: World, name: str, object_raw_id: Arg | None = None) -> None:
    """Give an object a name, by which every command knows it.

    With the name alone it raises a cursor and returns. A second later the player picks the next of
    the world's `picks`, or cancels.
    """
    client = world.client

    def bind(target: Target) -> None:
        if isinstance(target, Thing):
            client.name(name, target.serial)

    if object_raw_id is not None:
        client.name(name, client.serial(object_raw_id))
    else:
        world.check_room()
        client.name(name, client.serial(name))
        client.raise_cursor(CLIENTS, bind)


@command("Set")
def set_option(world: World, name: str, value: Arg) -> None:
    """Set `finddistance` or, in `injection`, also `lasttarget` or `receivingcontainer`.

    `grabdelay` and `equipfordress`, and in `injection` `quiet` and `injectecho`, change nothing
    here. Any other setting changes nothing either, and gets a warning.
    """
    client, key, known = world.client, fold(name), _OLD_SETTINGS if world.old else _SETTINGS
    if key not in known:
        shown = clip(name) if name.isprintable() else ascii(clip(name))
        world.warn(f"`UO.Set` has no setting `{shown}`, so nothing changes. {advice(name, known)}")
    elif key == "finddistance":
        find_distance(world, numeral(str(value)) or 0)
    elif key == "lasttarget":
        client.last_target = client.thing(value)
        client.names["lasttarget"] = client.serial(value)
    elif key == "receivingcontainer":
        set_receiving(world, value)


@command("Timer")
def timer(world: World) -> int:
    """The tenths of a second since the world started."""
    return min(int(round(world.now * 10, 6)), GREATEST)


@command("Random")
def random(world: World, max_: Arg) -> int:
    """A whole number from 0 to one less than `max`. Runs repeat, unless `--seed` differs."""
    count = number(max_, "maximum")
    if count < 0 and not world.old:
        raise tercet.ScriptError(f"the maximum must not be negative, but it is {count}")
    return world.random.randrange(max(min(count, GREATEST), 1))


@command("Random")
def random_between(world: World, min_: Arg, max_: Arg) -> int:
    """A whole number from `min` to `max`, both included."""
    least, most = signed(number(min_, "minimum")), signed(number(max_, "maximum"))
    if least > most:
        raise tercet.ScriptError(f"the minimum, {least}, is above the maximum, {most}")
    return world.random.randint(least, most)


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


@command("Terminate")
def terminate(world: World, subrutine_name: str = "") -> None:
    """Stop every running sub of this name, or with `all` every sub. By default, the newest."""
    world.subs.terminate(subrutine_name)


@command("TerminateAll")
def terminate_all(world: World) -> None:
    """Stop every sub, and drop the answers that are queued for cursors and gumps."""
    world.subs.terminate("all")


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


def _regional(region: Arg, name: str) -> str:
    return f"char\0{name}" if fold(str(region)) in ("1", "char") else name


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
