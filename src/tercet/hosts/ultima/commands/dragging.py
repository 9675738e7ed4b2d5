"""Lifting and dropping, and moving many items. A lifted item stays where it was until it is
dropped, and meanwhile no other can be lifted."""

import tercet
from tercet.hosts.ultima.client import ANY, number
from tercet.hosts.ultima.commands.filters import check_name, contents, is_ground
from tercet.hosts.ultima.commands.moving import (
    amount_of,
    container_for,
    destination,
    holding,
    is_sent,
    move,
    pause,
)
from tercet.hosts.ultima.commands.picking import wait_for_pick
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.plan import fold, numeral
from tercet.hosts.ultima.things import Thing, Tile
from tercet.hosts.ultima.world import World

_MOVE_STEPS = 2000


@command("Drag")
def drag(world: World, id: Arg, amount: Arg = 0, timeout: Arg = 0) -> int:
    """Lift an item within 2 tiles, by default a whole stack. Gives 1, or 0 if it cannot."""
    thing, count = world.client.thing(id), amount_of(amount)
    if thing is None or thing.kind.creature or holding(world):
        return 0
    if not world.server.hears("move", thing):
        return 0
    world.client.held = thing, count
    return 1


@command("Drag")
def drag_mouse(world: World, from_x: Arg, from_y: Arg, to_x: Arg, to_y: Arg) -> None:
    """Drag the mouse across the screen. There is none here, so it shows only in the trace."""


@command("DragItem")
def drag_item(world: World, obj_id: Arg, count: Arg) -> int:
    """Lift an item, as `Drag` does."""
    return drag(world, obj_id, count)


@command("Picking")
def is_holding(world: World) -> int:
    """1 while an item is lifted, else 0."""
    return int(holding(world))


@command("DropItem")
def drop_item(world: World, move_into_id: Arg, x: Arg, y: Arg, z: Arg) -> int:
    """Put the lifted item into a container or, for 0, on a tile.

    Gives 1 if the request was sent. If not, the item stays lifted.
    """
    client = world.client
    into, spot = destination(world, _ground_for_zero(move_into_id), x, y, z)
    if client.held is None or not holding(world) or not (into or spot):
        return 0
    thing, count = client.held
    if not is_sent(world, thing, into, spot):
        return 0
    client.held = None
    if not world.server.locks(thing.parent):
        move(world, thing, count, into, spot)
    pause(client.drop_delay)
    return 1


@command("MoveItems")
def move_items(
    world: World,
    container: Arg,
    items_type: Arg,
    items_color: Arg,
    move_into_id: Arg,
    x: Arg,
    y: Arg,
    z: Arg,
    delay_ms: Arg,
) -> int:
    """Move each item of a type that is right inside a container, and wait `delayMs` after each.

    The destination 0 is the ground, and the place 0, 0 is the usual one. Gives 1 if any moved.
    """
    if number(x, "x") == number(y, "y") == 0:
        x = y = ANY
    into, spot = destination(world, _ground_for_zero(move_into_id), x, y, z)
    source = "backpack" if fold(str(container)) == "my" else container
    found = world.client.matching(contents(world, source, deep=False), items_type, items_color)
    items = [thing for thing in found if not thing.kind.creature and thing is not into]
    return int(_move_each(world, items, into, spot, number(delay_ms, "delay")) > 0)


@command("EmptyContainer")
def empty_container(
    world: World, delay: Arg, source: Arg = 0, destination: Arg = "backpack"
) -> int:
    """Move all that is right inside a container, and wait `delay` milliseconds after each item.

    With no source, it waits for the player to pick one, and `injection` fills the receiving
    container in place of the backpack. Gives 1 if it had items and all moved.
    """
    if world.old and (source, destination) == (0, "backpack"):
        destination = "receiving"
    milliseconds = number(delay, "delay")
    if is_ground(world, _ground_for_zero(destination), or_one=False):
        return 0
    if (into := container_for(world, destination)) is None:
        return 0
    if numeral(str(source)) == 0:
        holder = wait_for_pick(world)
    else:
        source = "backpack" if fold(str(source)) == "my" else source
        check_name(world, source)
        holder = world.client.thing(source)
    if holder is None or holder is into or holder.kind.creature or world.server.locks(holder):
        return 0
    if not world.server.hears("move", holder) or not world.server.hears("move", into):
        return 0
    items = list(holder.contents)
    return int(0 < len(items) == _move_each(world, items, into, None, milliseconds))


def _ground_for_zero(container: Arg) -> Arg:
    return "ground" if numeral(str(container)) == 0 else container


def _move_each(
    world: World, items: list[Thing], into: Thing | None, spot: Tile | None, delay: int
) -> int:
    """Return how many moved. The world goes on during each wait, so each is looked at afresh."""
    moved = 0
    for thing, source in [(thing, thing.parent) for thing in items]:
        tercet.charge(_MOVE_STEPS)
        if holding(world) or not (into.amount if into else spot):
            break
        if thing.amount and thing.parent is source and not world.server.locks(source):
            moved += move(world, thing, 0, into, spot)
            pause(delay)
    return moved
