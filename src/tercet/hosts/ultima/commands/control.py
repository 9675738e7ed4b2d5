"""Globals, names, time and other subs."""

import re

import tercet
from tercet.hosts.ultima.client import CLIENTS, MAX_NAMES, Target, check_room, number
from tercet.hosts.ultima.commands.table import Arg, Words, command, run_console
from tercet.hosts.ultima.plan import GREATEST, fold
from tercet.hosts.ultima.tables import clip
from tercet.hosts.ultima.things import Thing
from tercet.hosts.ultima.world import World


@command("SetGlobal")
def set_global(world: World, name: str, value: Words) -> None:
    """Keep a value, as text, under a name that all running subs share."""
    values = world.client.globals
    if name.casefold() not in values:
        check_room(values, MAX_NAMES, f"{MAX_NAMES:,} globals")
    whole = isinstance(value, float) and value.is_integer() and abs(value) <= GREATEST
    values[name.casefold()] = str(int(value) if whole else value)


@command("GetGlobal")
def get_global(world: World, name: str) -> str:
    """The text that `SetGlobal` kept. If there is none: empty text, or `N/A` in `injection`."""
    return world.client.globals.get(name.casefold(), "N/A" if world.old else "")


@command("AddObject")
def add_object(world: World, name: str, object: Arg | None = None) -> None:
    """Give an object a name, by which every command knows it.

    With the name alone it raises a cursor and returns. A second later the player picks the next of
    the world's `picks`, or cancels.
    """
    client = world.client

    def bind(target: Target) -> None:
        if isinstance(target, Thing):
            client.name(name, target.serial)

    if object is not None:
        client.name(name, client.serial(object))
    else:
        world.check_room()
        client.name(name, client.serial(name))
        client.raise_cursor(CLIENTS, bind)


@command("Set")
def set_option(world: World, option: str, value: Arg) -> None:
    """Set an option of the client: `finddistance`, `lasttarget` or `receivingcontainer`.

    Any other, such as `quiet`, is accepted and changes nothing.
    """
    client = world.client
    if fold(option) == "finddistance":
        client.find_distance = number(value, "distance")
    elif fold(option) == "lasttarget":
        client.last_target = client.thing(value)
        client.names["lasttarget"] = client.serial(value)
    elif fold(option) == "receivingcontainer":
        client.receiving = client.serial(value)


@command("Timer")
def timer(world: World) -> int:
    """The tenths of a second since the world started."""
    return min(int(round(world.now * 10, 6)), GREATEST)


@command("Random")
def random(world: World, count: Arg) -> int:
    """A whole number from 0 to one less than `count`. Runs repeat, unless `--seed` differs."""
    return world.random.randrange(max(min(number(count, "count"), GREATEST), 1))


@command("Exec")
def execute(world: World, line: str) -> None:
    """Start a sub alongside this one. It begins when this one next waits.

    In `uo` the text is the sub's name. In `injection` it is a line for the console: `exec NAME`,
    `terminate NAME`, or any command and its arguments, with `;` between commands.
    """
    if world.old:
        run_console(world, line)
    elif re.fullmatch(r"[\w.]+", line.strip()):
        world.client.start(line.strip())
    else:
        raise tercet.ScriptError(
            f'it takes the name of a Sub, not "{clip(line)}"',
            'Write UO.Exec("Name") to start a Sub, and UO.Terminate("Name") to stop it',
        )


@command("Terminate")
def terminate(world: World, name: str) -> None:
    """Stop every running sub of this name, or with `all` every sub."""
    world.client.terminate(name)
