"""Asking for the status of a creature. Its stats are always known here, even without that."""

from typing import Any

from tercet.hosts.ultima.commands.actions import click
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.plan import signed
from tercet.hosts.ultima.things import Tile
from tercet.hosts.ultima.world import World

_SUMMARY = ("x", "y", "z", "life", "max_life", "notoriety", "direction")


@command("GetStatus")
def get_status(world: World, id: Arg) -> None:
    """Ask for the status of a creature, which is `laststatus` after the world's `lag`."""
    thing = world.client.thing(id)
    if thing and thing.kind.creature and world.server.hears("click"):
        world.later(world.plan.lag, world.take_status, thing)


@command("RequestStats")
def request_stats(world: World, obj_id: Arg) -> None:
    """The same as `GetStatus`."""
    get_status(world, obj_id)


@command("UpdateObject")
def update_object(world: World, id: Arg) -> None:
    """Ask for the status of a creature, or click an item once."""
    if thing := world.client.thing(id):
        (get_status if thing.kind.creature else click)(world, thing.serial)


@command("LastStatusX")
def last_status_x(world: World) -> int:
    """How far east `laststatus` was when its status came, or 0."""
    return _last_place(world).x


@command("LastStatusY")
def last_status_y(world: World) -> int:
    """How far south `laststatus` was when its status came, or 0."""
    return _last_place(world).y


@command("GetMobile")
def get_mobile(world: World, id: Arg) -> list[Any]:
    """An array: the serial, name, x, y, z, hit points, most hit points, notoriety and direction."""
    thing = world.client.thing(id)
    stats = (thing.stat(stat) if thing else 0 for stat in _SUMMARY)
    return [signed(world.client.serial(id)), thing.kind.name if thing else "", *stats]


def _last_place(world: World) -> Tile:
    serial, place = world.last_status
    if serial == world.client.serial("laststatus"):
        return place
    # A macro may set that name itself, and then no place is on record.
    thing = world.client.thing("laststatus")
    return thing.tile() if thing else Tile(0, 0, 0)
