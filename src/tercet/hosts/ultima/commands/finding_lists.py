"""Names for types, and lists of types to find or ignore. A name may be in any case."""

from typing import Any

from tercet.hosts.ultima.client import (
    ANY,
    CLIENTS,
    MAX_NAMES,
    Look,
    Target,
    check_room,
    colour_of,
    listed,
)
from tercet.hosts.ultima.commands.filters import contents, in_range, of_notoriety
from tercet.hosts.ultima.commands.picking import wait_for_pick
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.plan import fold, numeral
from tercet.hosts.ultima.tables import clip
from tercet.hosts.ultima.things import Thing, serial_text
from tercet.hosts.ultima.world import World

MAX_LISTS = 100
MAX_ENTRIES = 1000


@command("AddType")
def add_type(world: World, name: str, type: Arg | None = None) -> None:
    """Give a type a name, by which searches know it.

    With the name alone it takes the type of what the player picks, for which only `uo` waits.
    """
    client, key = world.client, fold(name)

    def bind(target: Target | None) -> None:
        # Other subs may have filled the table while the player was picking.
        if isinstance(target, Thing) and (key in client.types or len(client.types) < MAX_NAMES):
            client.types[key] = target.kind.type

    if key not in client.types:
        check_room(client.types, MAX_NAMES, f"{MAX_NAMES:,} names of types")
    if type is not None:
        client.types[key] = client.type(type)
    elif world.old:
        world.check_room()
        client.raise_cursor(CLIENTS, bind)
    else:
        bind(wait_for_pick(world))


@command("DeleteObject")
def delete_name(world: World, name: str) -> None:
    """Forget a name that `AddObject` gave. The object stays. The journal tells of a wrong name."""
    if not world.client.forget(name):
        world.write(f'No object has the name "{clip(name)}".')


@command("FindList")
def find_list(
    world: World,
    list: str,
    container: Arg = ANY,
    distance: Arg = ANY,
    notoriety: Any = ANY,
    nearest: Arg = 1,
    max_z: Arg = ANY,
    include_ignored: Arg = 0,
) -> str:
    """Search as `FindType` does, for all that is on a find list. An unknown list finds nothing."""
    client = world.client
    if numeral(str(container)) == ANY:
        container = "backpack" if world.old else "ground"
    if world.old:
        within = contents(world, container, distance, max_z, deep=True, nearest=flag(nearest))
    elif fold(str(container)) == "my":
        within = world.things.backpack.carried()
    else:
        within = in_range(world, container, distance, max_z, nearest)
    looks = client.find_lists.get(fold(list), set())
    found = client.matching(within, ANY, ANY, ignored=flag(include_ignored))
    found = [thing for thing in of_notoriety(world, found, notoriety) if listed(thing, looks)]
    serial = client.keep(found)
    return serial_text(serial) if serial else ""


@command("SelectIgnoreList")
def select_ignore_list(world: World, list: str) -> None:
    """Hide all that is on an ignore list from searches, in place of the list chosen before."""
    world.client.ignore_list = fold(list)


def _declare(sort: str, what: str) -> None:
    def lists_of(world: World) -> dict[str, set[Look]]:
        return world.client.find_lists if sort == "Find" else world.client.ignore_lists

    @command(f"Add{sort}List", f"Put a type, in one colour or in any, on {what}.")
    def add(world: World, list: str, type: Arg, color: Arg = ANY) -> None:
        lists, look = lists_of(world), (world.client.type(type), colour_of(color))
        if fold(list) not in lists:
            check_room(lists, MAX_LISTS, f"{MAX_LISTS} {sort.lower()} lists")
        looks = lists.setdefault(fold(list), set())
        if look not in looks:
            check_room(looks, MAX_ENTRIES, f"{MAX_ENTRIES:,} entries on a list")
        looks.add(look)

    @command(f"Delete{sort}List", f"Take a type off {what} or, with no type, delete the list.")
    def delete(world: World, list: str, type: Arg | None = None, color: Arg = ANY) -> None:
        if type is None:
            clear(world, list)
            return
        wanted, hue = world.client.type(type), colour_of(color)
        looks = lists_of(world).get(fold(list), set())
        looks -= {look for look in looks if look[0] == wanted and hue in (ANY, look[1])}

    @command(f"Clear{sort}List", f"Empty {what} or, with no name, all of them.")
    def clear(world: World, list: str | None = None) -> None:
        if list is None:
            lists_of(world).clear()
        else:
            lists_of(world).pop(fold(list), None)


_declare("Find", "a find list")
_declare("Ignore", "an ignore list")
