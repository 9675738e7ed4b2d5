"""Moving items. An amount of 0, -1 or `all` is the whole stack. The server moves an item only
between places within 2 tiles. A result of 1 means just that the request was sent."""

import tercet
from tercet.hosts.ultima.client import ANY, number
from tercet.hosts.ultima.commands.finding import is_ground
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.commands.targeting import tile_at
from tercet.hosts.ultima.plan import fold, numeral
from tercet.hosts.ultima.server import REACH
from tercet.hosts.ultima.tables import clip
from tercet.hosts.ultima.things import Thing, Tile
from tercet.hosts.ultima.world import World

_UNPLACED = (ANY, 0xFFFF)


@command("MoveItem")
def move_item(
    world: World,
    id: Arg,
    amount: Arg = 0,
    target_container: Arg = "backpack",
    x: Arg = ANY,
    y: Arg = ANY,
    z: Arg | None = None,
    timeout: Arg = 1000,
    wait_confirmation: Arg = 0,
) -> int | None:
    """Move an item into a container, or onto the `ground`, for which `uo` also takes 0.

    With `waitConfirmation` it gives 1 only if the item moved. In `injection` it gives nothing.
    """
    here, spot, into = world.player.tile(), None, None
    east, south = number(x, "x"), number(y, "y")
    if is_ground(world, target_container):
        named = east not in _UNPLACED and bool(east or south)
        south = here.y if south in _UNPLACED else south
        spot = tile_at(east, south, here.z if z is None else z) if named else here
    else:
        into = _destination(world, target_container)
        if east not in _UNPLACED and south not in _UNPLACED:
            spot = tile_at(east, south, z or 0)
    count = 0 if fold(str(amount)) == "all" else number(amount or 0, "amount")
    thing = world.client.thing(id)
    sent = moved = False
    if thing is not None and (into is not None or is_ground(world, target_container)):
        near = into is not None or world.things.distance(spot or here) <= REACH
        sent = near and not thing.kind.creature and bool(world.player.stats["online"])
        moved = move(world, thing, count, into, spot)
    if world.old:
        return None
    if sent and flag(wait_confirmation):
        return world.wait_for(lambda: moved, number(timeout, "timeout"))
    return int(sent)


@command("Grab")
def grab_all(world: World, id: Arg = "lasttarget") -> int | None:
    """Take a whole stack into the receiving container, by default the backpack."""
    return move_item(world, id, 0, "receiving")


@command("Grab")
def grab(
    world: World, amount: Arg, id: Arg, container: Arg = "receiving", timeout: Arg | None = None
) -> int | None:
    """Take some of a stack. Items move at once here, so `timeout` changes nothing."""
    return move_item(world, id, amount, container)


@command("DropHere")
def drop_here(world: World, object: Arg) -> int | None:
    """Put a whole stack on the ground, at the character's feet."""
    return move_item(world, object, 0, "ground")


@command("Drop")
def drop(world: World, object: Arg, count: Arg = 0, destination: Arg = "ground") -> int | None:
    """Move an item, by default to the character's feet."""
    return move_item(world, object, count, destination)


@command("Drop")
def drop_at(world: World, obj_id: Arg, count: Arg, x: Arg, y: Arg, z: Arg) -> int | None:
    """Put an item on a tile. In `injection`, the object comes last."""
    if world.old:
        obj_id, count, x, y, z = z, obj_id, count, x, y
    return move_item(world, obj_id, count, "ground", x, y, z)


@command("SetReceivingContainer SetCatchBag")
def set_receiving(world: World, id: Arg) -> None:
    """Choose the container that `Grab` fills, and that `receiving` and `catchbag` mean."""
    world.client.receiving = world.client.serial(id)


@command("UnsetReceivingContainer UnsetCatchBag")
def unset_receiving(world: World) -> None:
    """Make the backpack the receiving container again."""
    set_receiving(world, "backpack")


def _destination(world: World, container: Arg) -> Thing | None:
    client, word = world.client, fold(str(container))
    if word == "my" or numeral(word) in (0, ANY):
        return world.things.backpack
    if word in ("receiving", "catchbag") and not client.serial(word):
        return client.thing(client.receiving)
    if not world.old and not client.serial(container):
        raise tercet.ScriptError(
            f'the container "{clip(str(container))}" means no object',
            "Name one with `UO.AddObject`, or add it to the world file",
        )
    into = client.thing(container)
    return world.things.backpack if into is world.player else into


def may_move(world: World, thing: Thing, into: Thing | None, spot: Tile | None = None) -> bool:
    """Return whether the server allows a move. If not, it says why."""
    server = world.server
    if not server.hears("move", thing) or not server.hears("move", into or spot):
        return False
    fixed = thing.kind.creature or thing.layer in ("Bpack", "Bank", "Mount")
    if fixed or (into is not None and (thing in into.holders() or server.locks(into))):
        server.say("You cannot move that there.")
        return False
    return True


def move(world: World, thing: Thing, count: int, into: Thing | None, spot: Tile | None) -> bool:
    if into is not None and into is not thing and into.kind.stacks:
        spot = None if into.parent else into.tile()
        into = into.parent
    if not may_move(world, thing, into, spot):
        return False
    return world.things.move(thing, count if count > 0 else thing.amount, into, spot)
