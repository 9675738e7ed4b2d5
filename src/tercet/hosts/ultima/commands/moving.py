"""Moving items. An amount of 0, -1 or `all` is the whole stack. The server moves an item only
between places within 2 tiles. A result of 1 means just that the request was sent."""

import tercet
from tercet.hosts.ultima.client import ANY, number
from tercet.hosts.ultima.commands.filters import check_name, is_ground
from tercet.hosts.ultima.commands.picking import ask_for_pick
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.commands.targeting import tile_at
from tercet.hosts.ultima.plan import GREATEST, MAX_STACK, fold, numeral, signed
from tercet.hosts.ultima.server import REACH
from tercet.hosts.ultima.things import Thing, Tile
from tercet.hosts.ultima.world import World

_UNPLACED = (ANY, 0xFFFF)
_LEAST_ABSOLUTE = 100
_LEAST_DELAY, _GREATEST_DELAY = 50, 10_000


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
    into, spot = destination(world, target_container, x, y, z)
    count, thing = amount_of(amount), world.client.thing(id)
    sent = moved = False
    if thing is not None and (into or spot) and not holding(world):
        sent, moved = is_sent(world, thing, into, spot), move(world, thing, count, into, spot)
    if sent and not world.old and flag(wait_confirmation) and not moved:
        pause(number(timeout, "timeout"))
        return 0
    if sent:
        pause(world.client.drop_delay)
    return None if world.old else int(sent)


@command("Grab")
def grab_all(world: World, id: Arg | None = None) -> int | None:
    """Take a stack, by default `lasttarget`, into the receiving container, at first the backpack.

    In `injection`, with an amount or nothing, it raises a cursor for the stack.
    """
    if world.old and (id is None or _is_amount(world, id)):
        count, into = amount_of(id or 0), container_for(world, "receiving")
        ask_for_pick(world, lambda thing: into and move(world, thing, count, into, None))
        return None
    return move_item(world, "lasttarget" if id is None else id, 0, "receiving")


@command("Grab")
def grab(world: World, amount: Arg, id: Arg) -> int | None:
    """Take some of a stack."""
    return move_item(world, id, amount, "receiving")


@command("Grab")
def grab_into(
    world: World, amount: Arg, item: Arg, container: Arg, timeout: Arg | None = None
) -> int | None:
    """Take it into another container. Items move at once here, so `timeout` changes nothing."""
    return move_item(world, item, amount, container)


@command("DropHere")
def drop_here(world: World, object: Arg) -> int | None:
    """Put a whole stack on the ground, at the character's feet."""
    return move_item(world, object, 0, "ground")


@command("Drop")
def drop(world: World, object: Arg, count: Arg = 0, destination: Arg = "ground") -> int | None:
    """Move an item, by default to the character's feet.

    In `injection`, given an amount and any x and y, it raises a cursor for the item.
    """
    if world.old and _is_amount(world, object):
        drop_picked(world, object, count, 0 if destination == "ground" else destination, 0)
        return None
    return move_item(world, object, count, destination)


@command("Drop")
def drop_at(world: World, obj_id: Arg, count: Arg, x: Arg, y: Arg, z: Arg) -> int | None:
    """Put an item on a tile.

    In `injection` the object comes last, and an x, y or z below 100 counts from the character.
    """
    if world.old:
        return move_item(world, z, obj_id, "ground", *_old_tile(world, count, x, y))
    return move_item(world, obj_id, count, "ground", x, y, z)


@command("SetReceivingContainer")
def set_receiving(world: World, id: Arg | None = None) -> None:
    """Choose the container that `Grab` fills, and that `receiving` and `catchbag` mean.

    In `uo`, 0, nothing or a name that means nothing chooses the backpack. In `injection`, with
    nothing it raises a cursor.
    """
    if id is None and world.old:
        ask_for_pick(world, lambda thing: set_receiving(world, thing.serial))
        return
    client, serial = world.client, world.client.serial(id or 0)
    client.receiving = serial if world.old or signed(serial) > 0 else world.things.backpack.serial


@command("SetCatchBag")
def set_catch_bag(world: World, container: Arg = "lastobject") -> None:
    """Do as `SetReceivingContainer` does, by default with `lastobject`."""
    set_receiving(world, container)


@command("UnsetReceivingContainer UnsetCatchBag")
def unset_receiving(world: World) -> None:
    """Make the backpack the receiving container again."""
    set_receiving(world, "backpack")


@command("DropDelay")
def drop_delay(world: World, value: Arg | None = None) -> int | None:
    """Give, or set, the milliseconds that a script waits after each move: from 50 to 10,000.

    Until it is set, it is 0.
    """
    if value is None:
        return world.client.drop_delay
    world.client.drop_delay = min(max(number(value, "delay"), _LEAST_DELAY), _GREATEST_DELAY)
    return None


@command("DropCheckCoord")
def checks_drops(world: World, value: Arg | None = None) -> int | None:
    """Give, or set, whether a drop on a tile out of reach gives 0. At first, 1."""
    if value is None:
        return int(world.client.checks_drops)
    world.client.checks_drops = flag(value)
    return None


def amount_of(amount: Arg) -> int:
    return 0 if fold(str(amount)) == "all" else number(amount or 0, "amount")


def drop_picked(world: World, amount: Arg, x: Arg, y: Arg, z: Arg) -> None:
    count, spot = amount_of(amount), _old_tile(world, x, y, z)
    ask_for_pick(world, lambda thing: move(world, thing, count, None, spot))


def _old_tile(world: World, x: Arg, y: Arg, z: Arg) -> Tile:
    given = number(x, "x"), number(y, "y"), number(z, "z")
    pairs = zip(given, world.player.tile(), strict=True)
    return tile_at(*(each + own * (each < _LEAST_ABSOLUTE) for each, own in pairs))


def _is_amount(world: World, value: Arg) -> bool:
    """Tell Injection's first argument from an item, which other engines take in its place."""
    count = 0 if fold(str(value)) == "all" else numeral(str(value))
    if count is None or not ANY <= count <= MAX_STACK:
        return False
    thing = world.things.by_serial.get(count)
    return thing is None or thing.kind.creature


def pause(milliseconds: int) -> None:
    if milliseconds > 0:
        tercet.sleep(min(milliseconds, GREATEST) / 1000)


def holding(world: World) -> bool:
    """Return whether `UO.Drag` has lifted an item, which keeps all others from being moved."""
    held = world.client.held
    return held is not None and held[0].amount > 0


def destination(
    world: World, container: Arg, x: Arg, y: Arg, z: Arg | None
) -> tuple[Thing | None, Tile | None]:
    """Return a container and any spot in it, or a tile alone. If it is not there, neither."""
    here, east, south = world.player.tile(), number(x, "x"), number(y, "y")
    if is_ground(world, container, or_one=False):
        if east in _UNPLACED or not (east or south):
            return None, here
        south = here.y if south in _UNPLACED else south
        return None, tile_at(east, south, here.z if z is None else z)
    into = container_for(world, container)
    spot = None if east in _UNPLACED or south in _UNPLACED else tile_at(east, south, z or 0)
    return into, spot if into else None


def container_for(world: World, container: Arg) -> Thing | None:
    client, word = world.client, fold(str(container))
    if word == "my" or numeral(word) in (0, ANY):
        return world.things.backpack
    if word in ("receiving", "catchbag") and not client.serial(word):
        container = client.receiving
    else:
        check_name(world, container)
    into = client.thing(container)
    return world.things.backpack if into is world.player else into


def is_sent(world: World, thing: Thing, into: Thing | None, spot: Tile | None) -> bool:
    """Return whether the client finds nothing wrong with a move. The server still may."""
    far = into is None and spot is not None and world.things.distance(spot) > REACH
    stopped = thing.kind.creature or (far and world.client.checks_drops)
    return not stopped and bool(world.player.stats["online"])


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
