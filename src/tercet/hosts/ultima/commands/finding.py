"""Finding items."""

from tercet.hosts.ultima.client import ANY, check_room, number, numeral
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.plan import GREATEST, MAX_THINGS, fold
from tercet.hosts.ultima.things import Thing, serial_text
from tercet.hosts.ultima.world import World


@command("FindType")
def find_type(
    world: World,
    type: Arg,
    colour: Arg | None = None,
    container: Arg | None = None,
    range: Arg | None = None,
) -> str:
    """Search for a type, and set `finditem` and `FindCount`. Gives the serial, or empty text.

    A type or colour of -1 is any. The container is an object, `ground`, or `my` for all that is
    carried. With none, `injection` searches the backpack and `uo` the ground, nearest first.
    """
    if (
        container is None
        or (container if isinstance(container, int) else numeral(container)) == ANY
    ):
        container = "backpack" if world.old else "ground"
    distance = None if range is None else number(range, "range")
    within = _contents(world, container, None if distance == ANY else distance)
    found = _remember(world, world.client.matching(within, type, colour))
    return serial_text(found[0].serial) if found else ""


@command("FindCount")
def find_count(world: World, units: Arg | None = None) -> int:
    """How many objects the last search found. With any argument, how many units they hold."""
    return len(world.client.found) if units is None else _units(world.client.found)


@command("Count")
def count(world: World, type: Arg, colour: Arg | None = None, container: Arg | None = None) -> int:
    """The units of a type, over all stacks that are carried, or in a container.

    In `uo` it is also a search, which sets `finditem` and `FindCount`.
    """
    within = _contents(world, "my" if container is None else container, None)
    found = world.client.matching(within, type, colour)
    return _units(found if world.old else _remember(world, found))


@command("CountGround")
def count_ground(world: World, type: Arg, colour: Arg | None = None) -> int:
    """Do as `Count` does, on the ground within the distance that `Set("finddistance", n)` sets."""
    return count(world, type, colour, "ground")


@command("GetSerial")
def get_serial(world: World, object: Arg | None = None) -> str:
    """The serial of an object, by default the character, as `0x` and eight digits.

    They are all zeros for a name that means nothing.
    """
    return serial_text(world.client.serial("self" if object is None else object))


@command("GetGraphic")
def get_graphic(world: World, object: Arg) -> str:
    """The type of an object, as `0x` and four digits. They are all zeros if it is gone."""
    thing = world.client.thing(object)
    return f"0x{thing.kind.type if thing else 0:04X}"


@command("GetColor")
def get_colour(world: World, object: Arg) -> str:
    """The colour of an object, as `0x` and four digits."""
    thing = world.client.thing(object)
    return f"0x{thing.kind.colour if thing else 0:04X}"


@command("GetQuantity")
def get_quantity(world: World, object: Arg) -> int:
    """The size of a stack: 1 for a single thing, and 0 if it is gone."""
    thing = world.client.thing(object)
    return thing.amount if thing else 0


@command("Ignore")
def ignore(world: World, object: Arg) -> None:
    """Hide an object from every later search by type."""
    client = world.client
    if (thing := client.thing(object)) and thing.serial not in client.ignored:
        check_room(client.ignored, MAX_THINGS, f"{MAX_THINGS:,} ignored objects")
        client.ignored.add(thing.serial)


@command("IgnoreReset")
def ignore_reset(world: World) -> None:
    """Forget all that `Ignore` has hidden."""
    world.client.ignored.clear()


def is_ground(container: Arg) -> bool:
    return isinstance(container, str) and fold(container) == "ground"


def _contents(world: World, container: Arg, distance: int | None) -> list[Thing]:
    if is_ground(container):
        return world.client.nearby(distance)
    holder = world.player if fold(str(container)) == "my" else world.client.thing(container)
    return holder.carried() if holder else []


def _remember(world: World, found: list[Thing]) -> list[Thing]:
    world.client.found = found
    world.client.names["finditem"] = found[0].serial if found else 0
    return found


def _units(things: list[Thing]) -> int:
    return min(sum(thing.amount for thing in things), GREATEST)
