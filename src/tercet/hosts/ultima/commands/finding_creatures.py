"""Searching for creatures. `notoriety` and `body` are each a number, an array or text such as
`3|6`, and -1 is any. A `distance` or `maxZ` of -1 is that of `FindDistance` or `FindVertical`. A
serial comes as a number, which is 0 if none is found."""

from typing import Any

from tercet.hosts.ultima.client import ANY
from tercet.hosts.ultima.commands.actions import attack
from tercet.hosts.ultima.commands.filters import (
    alternatives,
    creatures,
    in_state,
    is_ground,
    name_parts,
    serial_of,
)
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.plan import numeral
from tercet.hosts.ultima.things import Thing
from tercet.hosts.ultima.world import World


@command("GetMobiles")
def get_mobiles(
    world: World,
    distance: Arg = ANY,
    notoriety: Any = ANY,
    body: Any = ANY,
    max_z: Arg = ANY,
    nearest: Arg = 0,
    include_self: Arg = 0,
    alive_only: Arg = 0,
    visible_only: Arg = 0,
) -> list[int]:
    """The serials of all the creatures that pass the filters, as an array."""
    with_self = flag(include_self)
    found = creatures(world, distance, max_z, nearest, notoriety, body, with_self=with_self)
    return [thing.serial for thing in in_state(found, alive_only, visible_only)]


@command("FindNotoriety")
def find_notoriety(
    world: World,
    type: Any,
    notoriety: Any,
    distance: Arg = ANY,
    nearest: Arg = 0,
    max_z: Arg = ANY,
    color: Arg = ANY,
    container: Arg = "ground",
) -> int:
    """The first creature that passes the filters. It keeps the results, as `FindType` does."""
    found = creatures(world, distance, max_z, nearest, notoriety, type, color)
    on_ground = numeral(str(container)) == ANY or is_ground(world, container)
    return world.client.keep(found if on_ground else [])


@command("FindByNotoriety")
def find_by_notoriety(world: World, distance: Arg, notoriety: Any, *more: Any) -> int:
    """The nearest creature that has any of these notorieties."""
    return serial_of(creatures(world, distance, ANY, 1, _joined("notoriety", notoriety, *more)))


@command("FindAnyType")
def find_any_type(world: World, distance: Arg, type: Any, *more: Any) -> int:
    """The nearest creature of any of these types. It may be the character, and is never an item."""
    types = _joined("type", type, *more)
    return serial_of(creatures(world, distance, ANY, 1, ANY, types, with_self=True))


@command("FindMan")
def find_anyone(world: World) -> None:
    """Search for all creatures, and keep the results, nearest first."""
    world.client.keep(creatures(world, ANY, ANY, 1, ANY))


@command("FindMan")
def find_man(
    world: World,
    notoriety: Any,
    distance: Arg = ANY,
    nearest: Arg = 0,
    max_z: Arg = ANY,
    body: Any = ANY,
    color: Arg = ANY,
    include_self: Arg = 0,
) -> int:
    """With a notoriety, give the first creature that passes the filters, and keep no results."""
    with_self = flag(include_self)
    return serial_of(
        creatures(world, distance, max_z, nearest, notoriety, body, color, with_self=with_self)
    )


@command("AttackNearest")
def attack_nearest(
    world: World,
    notoriety: Any,
    distance: Arg = ANY,
    body: Any = ANY,
    max_z: Arg = ANY,
    nearest: Arg = 1,
    color: Arg = ANY,
    class_mask: str = "",
    alive_only: Arg = 1,
    visible_only: Arg = 0,
) -> int:
    """Attack the nearest living creature that passes the filters, and give its serial.

    `classMask` is parts of its name, or of the names of what it wears, with `|` between them.
    """
    found = creatures(world, distance, max_z, nearest, notoriety, body, color)
    parts = name_parts(class_mask)
    for thing in in_state(found, alive_only, visible_only):
        if any(part in name for name in _names(thing) for part in parts):
            attack(world, thing.serial)
            return thing.serial
    return 0


def _joined(meaning: str, *values: object) -> list[str]:
    return [word for value in values for word in alternatives(value, meaning)]


def _names(creature: Thing) -> list[str]:
    worn = (thing for thing in creature.contents if thing.layer)
    return [thing.kind.name.casefold() for thing in (creature, *worn)]
