"""What is known of an object. One that is not there gives 0 or empty text."""

from tercet.hosts.ultima.client import CLIENTS, Target, number
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.paths import heading
from tercet.hosts.ultima.plan import GREATEST, POOLS, signed
from tercet.hosts.ultima.things import Thing, Tile, serial_text
from tercet.hosts.ultima.world import World

_FAR = 0xFFFF
_NOWHERE = Tile(0, 0, 0)
_NO_DIRECTION = 100
_HEAVIEST = 90


@command("Exists")
def exists(world: World, id: Arg) -> int:
    """1 if there is such an object, else 0. What is in a shut bank box is not there."""
    return int(world.client.thing(id) is not None)


@command("IsObjectExists")
def object_exists(world: World, obj_id: Arg) -> int:
    """The same as `Exists`."""
    return exists(world, obj_id)


def _declare_alias(name: str) -> None:
    @command(name, "The serial that the word of the same name stands for, as a number, or 0.")
    def alias(world: World) -> int:
        return signed(world.client.serial(name))


for _name in [
    "Self",
    "Backpack",
    "FindItem",
    "LastTarget",
    "LastObject",
    "LastContainer",
    "LastAttack",
    "LastStatus",
]:
    _declare_alias(_name)


@command("Ground")
def ground(world: World) -> int:
    """0, which as a container means the ground."""
    return 0


@command("GetSerial")
def get_serial(world: World, id: Arg = "self") -> str:
    """A serial as `0x` and eight digits. They are all zeros for a name that means nothing."""
    return serial_text(world.client.serial(id))


@command("GetName")
def get_name(world: World, id: Arg = "self") -> str:
    """The name of an object."""
    thing = world.client.thing(id)
    return thing.kind.name if thing else ""


@command("Name CharName")
def own_name(world: World) -> str:
    """The name of the character."""
    return world.player.kind.name


@command("GetTitle GetAltName")
def get_title(world: World, obj_id: Arg) -> str:
    """The `title` of a creature."""
    thing = world.client.thing(obj_id)
    return thing.kind.title if thing else ""


@command("CharTitle")
def own_title(world: World) -> str:
    """The `title` of the character."""
    return world.player.kind.title


@command("GetType")
def get_type(world: World, obj_id: Arg) -> int:
    """The type of an object, as a number."""
    thing = world.client.thing(obj_id)
    return thing.kind.type if thing else 0


@command("GetGraphic")
def get_graphic(world: World, id: Arg = "self") -> str:
    """The type of an object, as `0x` and four digits."""
    return f"0x{get_type(world, id):04X}"


@command("GetColor")
def get_colour(world: World, id: Arg = "self") -> str:
    """The colour of an object, as `0x` and four digits."""
    thing = world.client.thing(id)
    return f"0x{thing.kind.colour if thing else 0:04X}"


@command("GetQuantity")
def get_quantity(world: World, id: Arg) -> int:
    """The size of a stack: 1 for a single item. In `uo`, a creature gives 0."""
    thing = world.client.thing(id)
    return thing.amount if thing and (world.old or not thing.kind.creature) else 0


@command("GetParent")
def get_parent(world: World, obj_id: Arg) -> int:
    """The serial of what holds or wears an item, as a number. On the ground, 0."""
    thing = world.client.thing(obj_id)
    return thing.parent.serial if thing and thing.parent else 0


@command("ContainerOf")
def container_of(world: World, name: Arg) -> str:
    """The serial of what holds or wears an item, as text."""
    return serial_text(get_parent(world, name))


@command("IsContainer")
def is_container(world: World, obj_id: Arg) -> int:
    """1 for the backpack, the bank box, and an item that holds others or did at the start."""
    thing = world.client.thing(obj_id)
    if thing is None or thing.kind.creature:
        return 0
    return int(thing.kind.key in world.containers or thing.layer == "Bank" or bool(thing.contents))


@command("IsNpc")
def is_creature(world: World, id: Arg = "self") -> int:
    """1 for any creature, and for the character too, else 0."""
    thing = world.client.thing(id)
    return int(thing is not None and thing.kind.creature)


@command("IsMovable")
def is_movable(world: World, obj_id: Arg) -> int:
    """1 for an item, unless it lies on the ground and one of it weighs over 90 stones."""
    thing = world.client.thing(obj_id)
    if thing is None or thing.kind.creature:
        return 0
    return int(thing.parent is not None or thing.kind.weight <= _HEAVIEST)


@command("GetDistance")
def get_distance(world: World, id: Arg) -> int:
    """The tiles to an object, along the longer axis. If it is gone: 0, or 65535 in `injection`."""
    thing = world.client.thing(id)
    return world.things.distance(thing) if thing else _FAR * world.old


@command("GetDistance")
def distance_to_tile(world: World, x: Arg, y: Arg) -> int:
    """The tiles from the character to a tile."""
    return distance_from(world, "self", x, y)


@command("GetDistance")
def distance_from(world: World, id1: Arg, x2: Arg, y2: Arg) -> int:
    """The tiles from an object to a tile."""
    thing = world.client.thing(id1)
    x1, y1, _ = thing.tile() if thing else _NOWHERE
    return distance_between(world, x1, y1, x2, y2)


@command("GetDistance")
def distance_between(world: World, x1: Arg, y1: Arg, x2: Arg, y2: Arg) -> int:
    """The tiles from one tile to another."""
    return min(_tile(x1, y1).distance(_tile(x2, y2)), GREATEST)


@command("Dist")
def dist(world: World, xfrom: Arg, yfrom: Arg, xto: Arg, yto: Arg) -> int:
    """The tiles from one tile to another."""
    return distance_between(world, xfrom, yfrom, xto, yto)


@command("CalcDir")
def direction_between(world: World, xfrom: Arg, yfrom: Arg, xto: Arg, yto: Arg) -> int:
    """The direction from one tile to another, clockwise from 0 for north, or 100 for the same tile.

    It is a diagonal whenever both x and y differ.
    """
    way = heading(_tile(xfrom, yfrom), _tile(xto, yto))
    return _NO_DIRECTION if way is None else way


@command("Info")
def info(world: World, object: Arg | None = None) -> None:
    """Describe an object in the journal, by default `lasttarget`.

    In `injection` the player picks it by default: the next of the world's `picks`.
    """

    def describe(target: Target | None) -> None:
        look = ""
        if isinstance(target, Thing):
            kind = target.kind
            look = f": type 0x{kind.type:04X}, colour 0x{kind.colour:04X}, amount {target.amount}"
            look += "" if world.old else _details(target)
        world.write(f"{target}{look}" if target else "There is no such object.")

    if object is None and world.old:
        world.check_room()
        world.client.raise_cursor(CLIENTS, describe)
    else:
        describe(world.client.thing("lasttarget" if object is None else object))


@command("Int2Hex")
def int_to_hex(world: World, value: Arg) -> str:
    """A number as `0x` and eight digits."""
    return serial_text(number(value, "value") & 0xFFFFFFFF)


@command("Hex2Int")
def hex_to_int(world: World, value: Arg) -> int:
    """The number that text such as `0x0EED` spells."""
    return signed(number(value, "value"))


def _tile(x: Arg, y: Arg) -> Tile:
    return Tile(number(x, "x"), number(y, "y"), 0)


def _details(thing: Thing) -> str:
    facts = [f"{axis} {thing.stats[axis]}" for axis in Tile._fields]
    if thing.kind.creature:
        facts += (f"{pool} {thing.stats[pool]}/{thing.most(pool)}" for pool in POOLS)
        facts.append(f"notoriety {thing.stats['notoriety']}")
    if thing.parent:
        facts.append(f"in {serial_text(thing.parent.serial)}")
    if thing.layer:
        facts.append(f"layer {thing.layer}")
    return "".join(f", {fact}" for fact in facts)
