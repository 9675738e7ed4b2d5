"""Searching. A type or a colour of -1 is any. A container is an object, `ground` or `my`."""

import re
from typing import Any

from tercet.hosts.ultima.client import ANY, check_room, number
from tercet.hosts.ultima.commands.objects import get_quantity
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.plan import GREATEST, MAX_THINGS, fold, numeral, signed
from tercet.hosts.ultima.things import Thing, serial_text
from tercet.hosts.ultima.world import World

_FARTHEST, _HIGHEST = 255, 120
_PLACES = ("ground", "backpack", "my")
_NO_FILTER = ("", "any", "-1", "65535", "0xffff")


@command("FindType")
def find_type(
    world: World, type: Arg, color: Arg = ANY, container: Arg = ANY, range: Arg = ANY
) -> str:
    """Search for a type, and keep the results. Gives the first one's serial, or empty text.

    With no container, `uo` searches the ground, nearest first, and `injection` the backpack. `uo`
    looks inside bags only for `my`, and takes a container's word in place of the colour.
    """
    if container == ANY and fold(str(color)) in _PLACES and not world.old:
        color, container = ANY, color
    deep = world.old or fold(str(container)) == "my"
    return find_inside(world, type, color, container, range, deep)


@command("FindType")
def find_inside(
    world: World, type: Arg, color: Arg, container: Arg, distance: Arg, recursive: Arg
) -> str:
    """With five arguments, the last says whether to look inside bags."""
    if numeral(str(container)) == ANY:
        container = "backpack" if world.old else "ground"
    elif fold(str(container)) == "my" and not world.old:
        container = "backpack"
    within = contents(world, container, distance, deep=flag(recursive))
    return _first(_remember(world, world.client.matching(within, type, color)))


@command("FindType")
def find_filtered(
    world: World,
    type: Arg,
    color: Arg,
    container: Arg,
    distance: Arg,
    notoriety: Any,
    nearest: Arg,
    max_z: Arg | None = None,
    mobile_only: Arg = 0,
    item_only: Arg = 0,
    include_ignored: Arg = 0,
    include_self: Arg = 0,
    alive_only: Arg = 0,
    visible_only: Arg = 0,
    name_mask: str = "",
) -> str:
    """With six or more, it filters, and keeps no results. With just six, creatures come first.

    `notoriety` is a number, an array or text such as `3|6`. `nameMask` is parts of names, with `|`
    between them.
    """
    place = "ground" if numeral(str(container)) == ANY else container
    within = contents(world, place, distance, ANY if max_z is None else max_z, deep=False)
    if flag(include_self) and is_ground(world, place):
        within.insert(0, world.player)
    found = world.client.matching(within, type, color, ignored=flag(include_ignored))
    parts = [] if fold(name_mask) in _NO_FILTER else re.split(r" *[|,;] *", name_mask.casefold())
    found = [
        thing
        for thing in of_notoriety(found, notoriety)
        if not flag(item_only if thing.kind.creature else mobile_only)
        and not (flag(alive_only) and thing.stat("dead"))
        and not (flag(visible_only) and thing.stat("hidden"))
        and (not parts or any(part and part in thing.kind.name.casefold() for part in parts))
    ]
    if max_z is None:
        found.sort(key=lambda thing: not thing.kind.creature)
    return _first(found)


@command("FindTypeEx")
def find_type_ex(world: World, obj_type: Arg, color: Arg, container: Arg, in_sub: Arg) -> int:
    """Search as `FindType` does, but give the serial as a number, or 0."""
    place = "ground" if _bits(container) == ANY else container
    find_inside(world, obj_type, color, place, ANY, in_sub)
    return world.client.names["finditem"]


@command("Count")
def count(world: World, type: Arg, color: Arg = ANY, container: Arg = "my") -> int:
    """The units of a type in a container and its bags. `my` or -1 is all that is carried.

    In `uo` it also keeps the results, as `FindType` does.
    """
    place = "my" if numeral(str(container)) == ANY else container
    found = world.client.matching(contents(world, place, deep=True), type, color)
    return _units(found if world.old else _remember(world, found))


@command("CountGround")
def count_ground(world: World, type: Arg, color: Arg = ANY) -> int:
    """Do as `Count` does, on the ground within `FindDistance`."""
    return count(world, type, color, "ground")


@command("CountEx")
def count_ex(world: World, obj_type: Arg, color: Arg, container: Arg) -> int:
    """Do as `Count` does, but not inside bags. Here -1 is the ground."""
    find_type_ex(world, obj_type, color, container, 0)
    return find_full_quantity(world)


@command("FindCount")
def find_count(world: World, id: Arg | None = None) -> int:
    """How many objects the last search found.

    Given an object, the size of that stack. In `injection`, given anything, all the units found.
    """
    if id is None:
        return len(world.client.found)
    return find_full_quantity(world) if world.old else get_quantity(world, id)


@command("FindQuantity")
def find_quantity(world: World) -> int:
    """The units in the first stack that the last search found."""
    return _units(world.client.found[:1])


@command("FindFullQuantity")
def find_full_quantity(world: World) -> int:
    """The units in all that the last search found."""
    return _units(world.client.found)


@command("GetFoundItems GetFindedList")
def found_items(world: World) -> list[int]:
    """The serials that the last search found, as an array of numbers."""
    return [thing.serial for thing in world.client.found]


@command("GetContent")
def get_content(world: World, id: Arg) -> list[int]:
    """The serials of the items right inside a container, or on the ground, ignored or not."""
    if is_ground(world, id):
        return [thing.serial for thing in world.things.ground if not thing.kind.creature]
    holder = "backpack" if fold(str(id)) == "my" else id
    return [thing.serial for thing in contents(world, holder, deep=False)]


@command("FindDistance")
def find_distance(world: World, value: Arg | None = None) -> int | None:
    """Give, or set, how many tiles away a search of the ground looks. At first, 18."""
    if value is None:
        return world.client.find_distance
    world.client.find_distance = _clamped(value, _FARTHEST)
    return None


@command("FindVertical")
def find_vertical(world: World, value: Arg | None = None) -> int | None:
    """Give, or set, how far up and down a search of the ground looks. In `uo`, at first 2."""
    if value is None:
        return world.client.find_vertical
    world.client.find_vertical = _clamped(value, _HIGHEST)
    return None


@command("Ignore")
def ignore(world: World, id: Arg, state_value: Arg = 1) -> None:
    """Hide an object from every later search by type or, with 0, show it again."""
    client = world.client
    if not flag(state_value):
        client.ignored.discard(client.serial(id))
    elif (thing := client.thing(id)) and thing.serial not in client.ignored:
        check_room(client.ignored, MAX_THINGS, f"{MAX_THINGS:,} ignored objects")
        client.ignored.add(thing.serial)


@command("IgnoreOff")
def ignore_off(world: World, obj_id: Arg) -> None:
    """Show an object to searches again."""
    ignore(world, obj_id, 0)


@command("IgnoreReset")
def ignore_reset(world: World) -> None:
    """Forget all that `Ignore` has hidden."""
    world.client.ignored.clear()


def is_ground(world: World, container: Arg) -> bool:
    return fold(str(container)) == "ground" or (not world.old and _bits(container) in (0, 1))


def contents(
    world: World, container: Arg, distance: Arg = ANY, height: Arg = ANY, *, deep: bool
) -> list[Thing]:
    tiles = number(distance, "distance")
    if is_ground(world, container):
        return world.client.nearby(tiles, number(height, "height"))
    holder = world.player if fold(str(container)) == "my" else world.client.thing(container)
    if holder is None or world.server.locks(holder):
        return []
    if not world.old and 0 <= tiles < world.things.distance(holder):
        return []
    return holder.carried() if deep else list(holder.contents)


def of_notoriety(things: list[Thing], notoriety: object) -> list[Thing]:
    """Items have none, so any filter leaves them out."""
    given = notoriety if isinstance(notoriety, list) else re.split("[|,;]", str(notoriety))
    if any(fold(str(each)) in _NO_FILTER for each in given):
        return things
    wanted = {number(str(each), "notoriety") for each in given}
    return [thing for thing in things if thing.stats.get("notoriety") in wanted]


def _bits(container: Arg) -> int | None:
    value = numeral(str(container))
    return None if value is None else signed(value)


def _clamped(value: Arg, most: int) -> int:
    return min(max(number(value, "distance"), 0), most)


def _first(found: list[Thing]) -> str:
    return serial_text(found[0].serial) if found else ""


def _remember(world: World, found: list[Thing]) -> list[Thing]:
    world.client.found = found
    world.client.names["finditem"] = found[0].serial if found else 0
    return found


def _units(things: list[Thing]) -> int:
    return min(sum(thing.amount for thing in things), GREATEST)
