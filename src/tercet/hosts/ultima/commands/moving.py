"""Moving items, and walking."""

import tercet
from tercet.hosts.ultima.client import ANY, number, numeral
from tercet.hosts.ultima.commands.character import stat_of
from tercet.hosts.ultima.commands.finding import is_ground
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.commands.targeting import tile_at
from tercet.hosts.ultima.plan import fold
from tercet.hosts.ultima.things import Thing, Tile
from tercet.hosts.ultima.world import World

MAX_REPEATS = 100
_FAR = 0xFFFF
# The map is drawn turned by an eighth, so the key for up walks north-west.
_WALKS = {
    33: (0, -1), 34: (1, 0), 35: (0, 1), 36: (-1, 0),
    37: (-1, 1), 38: (-1, -1), 39: (1, -1), 40: (1, 1),
}  # fmt: skip


@command("MoveItem")
def move_item(
    world: World,
    object: Arg,
    amount: Arg | None = None,
    container: Arg | None = None,
    x: Arg | None = None,
    y: Arg | None = None,
    z: Arg | None = None,
) -> int | None:
    """Move an item into a container, by default the backpack, or onto the `ground`.

    An amount of 0, -1 or `all` is the whole stack. Both places must be within 2 tiles. In `uo` it
    gives 1 if the item moved and 0 if not; in `injection` it gives nothing.
    """
    placed = x is not None and y is not None and number(x, "x") != ANY
    spot = tile_at(x or 0, y or 0, z) if placed else None
    moved = _move(world, object, amount or 0, container, spot)
    return None if world.old else int(moved)


@command("Grab")
def grab(world: World, amount: Arg, object: Arg) -> None:
    """Take an item into the backpack, or the bag that `Set("receivingcontainer", bag)` names."""
    _move(world, object, amount, world.client.receiving, None)


@command("GetX")
def get_x(world: World, object: Arg | None = None) -> int:
    """How far east an object is, by default the character."""
    return stat_of(world, object, "x")


@command("GetY")
def get_y(world: World, object: Arg | None = None) -> int:
    """How far south an object is, by default the character."""
    return stat_of(world, object, "y")


@command("GetZ")
def get_z(world: World, object: Arg | None = None) -> int:
    """How high an object is, by default the character."""
    return stat_of(world, object, "z")


@command("GetDistance")
def get_distance(world: World, object: Arg) -> int:
    """The tiles from the character to an object, along the longer axis; 65535 if it is gone."""
    thing = world.client.thing(object)
    return world.things.distance(thing) if thing else _FAR


@command("Press")
def press(world: World, key: Arg, repeats: Arg | None = None) -> None:
    """Press a key, by its code. The world's `press` rules hear it.

    Codes 33 to 40 each walk one tile, unless it is `blocked`: north, east, south, west, south-west,
    north-west, north-east and south-east.
    """
    code, count = number(key, "key"), 1 if repeats is None else number(repeats, "count")
    if count > MAX_REPEATS:
        raise tercet.ScriptError(f"a key may be repeated at most {MAX_REPEATS} times")
    for _ in range(count):
        if not world.server.hears("press"):
            return
        if code in _WALKS:
            _walk(world, *_WALKS[code])
        world.server.answer("press", str(code))


@command("LClick")
def left_click(world: World, x: Arg, y: Arg) -> None:
    """Click on the screen. There is none here, so it shows only in the trace."""


def _walk(world: World, east: int, south: int) -> None:
    x, y = world.player.stats["x"] + east, world.player.stats["y"] + south
    if (x, y) in world.plan.blocked:
        world.note(f"{x}, {y} is blocked")
    else:
        world.set_stat(world.player, "x", x)
        world.set_stat(world.player, "y", y)


def _move(world: World, object: Arg, amount: Arg, container: Arg | None, spot: Tile | None) -> bool:
    things, server = world.things, world.server
    count = 0 if fold(str(amount)) == "all" else number(amount, "amount")
    thing = world.client.thing(object)
    into: Thing | None = None
    if container is None or fold(str(container)) == "my" or numeral(str(container)) in (0, ANY):
        into = things.backpack
    elif is_ground(container):
        spot = spot if spot and (spot.x or spot.y) else world.player.tile()
    elif (into := world.client.thing(container)) is None:
        return False
    if into is world.player:
        into = things.backpack
    if thing is None or not server.hears("move", thing) or not server.hears("move", into or spot):
        return False
    if into is not None and into is not thing and into.kind.stacks:
        spot = None if into.parent else into.tile()
        into = into.parent
    fixed = thing.kind.creature or thing.layer in ("Bpack", "Bank", "Mount")
    if fixed or (into is not None and thing in into.holders()):
        server.say("You cannot move that there.")
        return False
    return things.move(thing, count if count > 0 else thing.amount, into, spot)
