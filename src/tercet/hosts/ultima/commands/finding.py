"""Searching. A type or a colour of -1 is any. A container is an object, `ground` or `my`."""

from typing import Any

import tercet
from tercet.hosts.ultima.client import ANY, check_room, clamped, colour_of, number, units
from tercet.hosts.ultima.commands.filters import (
    alternatives,
    check_name,
    contents,
    in_range,
    in_state,
    is_ground,
    name_parts,
    of_notoriety,
    serial_of,
)
from tercet.hosts.ultima.commands.objects import get_quantity
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.plan import MAX_THINGS, fold, numeral, signed
from tercet.hosts.ultima.things import Thing, serial_text
from tercet.hosts.ultima.world import World

_FARTHEST, _HIGHEST = 255, 120
_STEPS_PER_OBJECT = 10
_PLACES = ("ground", "backpack", "my")


@command("FindType")
def find_type(
    world: World, type: Arg, color: Arg = ANY, container: Arg = ANY, range: Arg = ANY
) -> str:
    """Search for a type, and keep the results. Gives the first one's serial, or empty text.

    With no container, `uo` searches the ground, and `injection` the backpack. `uo` looks inside
    bags only for `my`, and takes a container's word in place of the colour.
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
    return _text(_keep(world, world.client.matching(within, type, color)))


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
    height = ANY if max_z is None else max_z
    within = in_range(world, place, distance, height, nearest, with_self=flag(include_self))
    found = world.client.matching(within, type, color, ignored=flag(include_ignored))
    parts, unwanted = name_parts(name_mask), {True: flag(item_only), False: flag(mobile_only)}
    found = [
        thing
        for thing in in_state(of_notoriety(world, found, notoriety), alive_only, visible_only)
        if not unwanted[thing.kind.creature]
        and any(part in thing.kind.name.casefold() for part in parts)
    ]
    if max_z is None:
        found.sort(key=lambda thing: not thing.kind.creature)
    return _text(serial_of(found))


@command("FindTypeEx")
def find_type_ex(world: World, obj_type: Arg, color: Arg, container: Arg, in_sub: Arg) -> int:
    """Search as `FindType` does, but give the serial as a number, or 0.

    `my` is all that is carried, in bags or not. An unknown name of a container is an error.
    """
    return find_types(world, obj_type, color, container, in_sub)


@command("FindTypesArrayEx")
def find_types(world: World, obj_types: Any, colors: Any, containers: Any, in_sub: Arg) -> int:
    """Do as `FindTypeEx` does, for any of the types, colours and containers in three arrays.

    An empty array is any type, any colour, or all that is carried.
    """
    types = {world.client.type(each) for each in alternatives(obj_types, "type")} or {ANY}
    hues = {colour_of(each) for each in alternatives(colors, "colour")} or {ANY}
    deep, within = flag(in_sub), list[Thing]()
    for container in dict.fromkeys(alternatives(containers, "container")) or ["my"]:
        bits, mine = numeral(str(container)), fold(str(container)) == "my"
        place = "ground" if bits is not None and signed(bits) == ANY else container
        if not mine and not is_ground(world, place):
            check_name(world, place)
        within = list(dict.fromkeys(within + contents(world, place, deep=deep or mine)))
        tercet.charge(_STEPS_PER_OBJECT * len(world.things.by_serial))
    found = [
        thing
        for thing in world.client.matching(within, ANY, ANY)
        if (ANY in types or thing.kind.type in types) and (ANY in hues or thing.kind.colour in hues)
    ]
    return _keep(world, found)


@command("FindAtCoord")
def find_on_tile(world: World, x: Arg, y: Arg) -> int:
    """Search one tile, however far or high, and keep the results. The character counts too.

    Gives the first one's serial as a number, or 0.
    """
    place = number(x, "x"), number(y, "y")
    there = [thing for thing in world.things.ground if thing.tile()[:2] == place]
    return _keep(world, world.client.matching(there, ANY, ANY))


@command("Count")
def count(world: World, type: Arg, color: Arg = ANY, container: Arg = "my") -> int:
    """The units of a type in a container and its bags. `my` or -1 is all that is carried.

    In `uo` it also keeps the results, as `FindType` does.
    """
    place = "my" if numeral(str(container)) == ANY else container
    # A count of 0 would hide a wrong name, for which even Injection gives an error code.
    wanted, hue = world.client.type(type, strict=True), colour_of(color)
    found = world.client.matching(contents(world, place, deep=True), wanted, hue)
    if not world.old:
        _keep(world, found)
    return units(found)


@command("CountGround")
def count_ground(world: World, type: Arg, color: Arg = ANY) -> int:
    """Do as `Count` does, on the ground within `FindDistance`."""
    return count(world, type, color, "ground")


@command("CountEx")
def count_ex(world: World, obj_type: Arg, color: Arg, container: Arg) -> int:
    """Do as `Count` does, but inside bags only for `my`. Here -1 is the ground."""
    find_type_ex(world, obj_type, color, container, 0)
    return find_full_quantity(world)


@command("FindCount")
def find_count(world: World, id: Arg | None = None) -> int:
    """How many objects the last search found.

    Given an object, the size of that stack. In `injection`, given anything, all the units found.
    """
    if id is None:
        return len(world.client.results.things)
    return find_full_quantity(world) if world.old else get_quantity(world, id)


@command("FindQuantity")
def find_quantity(world: World) -> int:
    """The units that are now in the first stack that the last search found."""
    return units(world.client.results.things[:1])


@command("FindFullQuantity")
def find_full_quantity(world: World) -> int:
    """The units in all that the last search found. In `uo`, as they were at the time."""
    results = world.client.results
    return units(results.things) if world.old else results.units


@command("GetFoundItems")
def found_items(world: World) -> list[int]:
    """The serials that the last search found, as an array of numbers."""
    return [thing.serial for thing in world.client.results.things]


@command("GetFindedList")
def found_list(world: World, user_list: Any) -> list[int]:
    """Do as `GetFoundItems` does. The argument may be anything, and is left as it is."""
    return found_items(world)


@command("GetContent")
def get_content(world: World, id: Arg) -> list[int]:
    """The serials of the items right inside a container, or on the ground, ignored or not."""
    if is_ground(world, id, or_one=False):
        return ground_items(world)
    holder = world.client.thing("backpack" if fold(str(id)) == "my" else id)
    return [] if holder is None or world.server.locks(holder) else _serials(list(holder.contents))


@command("GetWorldItems")
def ground_items(world: World) -> list[int]:
    """The serials of all the items on the ground, however far, ignored or not."""
    return _serials(list(world.things.ground))


@command("GetWorldItems")
def world_items(
    world: World,
    type: Arg,
    color: Arg = ANY,
    distance: Arg = ANY,
    container: Arg = "ground",
    nearest: Arg = 0,
    max_z: Arg = ANY,
) -> list[int]:
    """With a type, those that pass the filters. The container -1 is the backpack.

    It does not look inside bags, and keeps no results.
    """
    place = "backpack" if numeral(str(container)) == ANY else container
    within = in_range(world, place, distance, max_z, nearest)
    return _serials(world.client.matching(within, type, color))


@command("FindDistance")
def find_distance(world: World, value: Arg | None = None) -> int | None:
    """Give, or set, how many tiles away a search of the ground looks. At first, 18."""
    if value is None:
        return world.client.find_distance
    world.client.find_distance = clamped(value, "distance", _FARTHEST)
    return None


@command("FindVertical")
def find_vertical(world: World, value: Arg | None = None) -> int | None:
    """Give, or set, how far up and down a search of the ground looks. In `uo`, at first 2."""
    if value is None:
        return world.client.find_vertical
    world.client.find_vertical = clamped(value, "distance", _HIGHEST)
    return None


@command("Ignore")
def ignore(world: World, id: Arg, state_value: Arg = 1) -> None:
    """Hide an object from every later search by type or, with 0, show it again."""
    client = world.client
    serial = client.serial(id)
    if not flag(state_value):
        client.ignored.discard(serial)
    elif (client.thing(id) or (serial and not world.old)) and serial not in client.ignored:
        check_room(client.ignored, MAX_THINGS, f"{MAX_THINGS:,} ignored objects")
        client.ignored.add(serial)


@command("IgnoreOff")
def ignore_off(world: World, obj_id: Arg) -> None:
    """Show an object to searches again."""
    ignore(world, obj_id, 0)


@command("IgnoreReset")
def ignore_reset(world: World) -> None:
    """Forget all that `Ignore` has hidden."""
    world.client.ignored.clear()


@command("GetIgnoreList")
def ignored(world: World) -> list[int]:
    """The serials that `Ignore` has hidden, as an array of numbers from the least up."""
    return sorted(map(signed, world.client.ignored))


def _text(serial: int) -> str:
    return serial_text(serial) if serial else ""


def _serials(things: list[Thing]) -> list[int]:
    return [thing.serial for thing in things if not thing.kind.creature]


def _keep(world: World, found: list[Thing]) -> int:
    if not world.old:
        found.sort(key=lambda thing: thing.kind.creature)
    return world.client.keep(found)
