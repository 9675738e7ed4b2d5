"""Equipment. A layer is a number from 1 to 29, or a name such as `Rhand`, `Cloak` or `Bank`."""

import tercet
from tercet.hosts.ultima.client import ANY, MAX_NAMES, check_room
from tercet.hosts.ultima.commands.moving import may_move, move
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.plan import LAYER_NAMED, LAYERS, fold
from tercet.hosts.ultima.tables import advice, clip
from tercet.hosts.ultima.things import Thing, serial_text
from tercet.hosts.ultima.world import World

_HANDS = ("Rhand", "Lhand")
_WEARABLE = tuple(
    layer
    for layer in LAYERS[1 : LAYERS.index("Mount")]
    if layer not in ("Hair", "Beard", "Face", "Bpack")
)


@command("ObjAtLayer")
def object_at_layer(world: World, layer: Arg) -> str | int:
    """The serial of what the character wears, or 0: as text for a name, else as a number.

    In `injection`, `Horse` is `Mount`.
    """
    serial = object_at_layer_of(world, layer, "self")
    return serial_text(serial) if serial and isinstance(layer, str) else serial


@command("ObjAtLayerEx")
def object_at_layer_of(world: World, layer_type: Arg, player_id: Arg) -> int:
    """The serial of what a creature wears, as a number, or 0."""
    layer, wearer = _layer(world, layer_type), world.client.thing(player_id)
    worn = wearer.worn(layer) if wearer else None
    return worn.serial if worn else 0


@command("GetLayer")
def get_layer(world: World, id: Arg = "self") -> str:
    """The name of the layer on which an item is worn, or `Invalid`."""
    thing = world.client.thing(id)
    return (thing.layer if thing else "") or LAYERS[0]


@command("Equip WearItem")
def equip(world: World, layer: Arg, id: Arg) -> int:
    """Wear an item. Gives 0 if the layer is taken, or the world file gives the item another."""
    return int(_wear(world, world.client.thing(id), _layer(world, layer)))


@command("EquipT")
def equip_type(world: World, layer: Arg, type: Arg) -> int | None:
    """Wear an item of a type from the backpack. Only for a layer's number does it give 1 or 0."""
    found = world.client.matching(world.things.backpack.carried(), type, ANY)
    worn = _wear(world, found[0] if found else None, _layer(world, layer))
    return int(worn) if isinstance(layer, int) else None


@command("Unequip")
def unequip(world: World, layer: Arg) -> int:
    """Put what is worn on a layer into the backpack. Gives 0 if there is nothing."""
    worn = world.player.worn(_layer(world, layer))
    return int(worn is not None and move(world, worn, 0, world.things.backpack, None))


def _declare(sort: str, strip: str, layers: tuple[str, ...], what: str) -> None:
    @command(strip, f"Put {what} into the backpack. Gives 1 if none is left on.")
    def take_off(world: World) -> int:
        for layer in layers:
            unequip(world, layer)
        return int(not any(map(world.player.worn, layers)))

    @command(f"Set{sort}", f"Remember {what}, under a name.")
    def remember(world: World, name: str = "") -> None:
        outfits, key = world.client.outfits, (sort, fold(name))
        if key not in outfits:
            check_room(outfits, MAX_NAMES, f"{MAX_NAMES:,} sets of equipment")
        outfits[key] = {layer: worn for layer in layers if (worn := world.player.worn(layer))}

    @command(sort, f"Wear what `Set{sort}` remembered, in place of what is on those layers.")
    def put_on(world: World, name: str = "") -> None:
        for layer, thing in world.client.outfits.get((sort, fold(name)), {}).items():
            if world.player.worn(layer) is not thing and world.client.thing(thing.serial):
                unequip(world, layer)
                _wear(world, thing, layer)


_declare("Arm", "Disarm", _HANDS, "what is in both hands")
_declare("Dress", "Undress", tuple(each for each in _WEARABLE if each not in _HANDS), "the clothes")


def _layer(world: World, layer: Arg) -> str:
    if isinstance(layer, int):
        return LAYERS[layer if 0 <= layer < len(LAYERS) else 0]
    name = "mount" if world.old and fold(layer) == "horse" else fold(layer)
    if name not in LAYER_NAMED:
        hint = "Write `Mount`" if name == "horse" else advice(layer, LAYERS[1:])
        raise tercet.ScriptError(f'there is no layer "{clip(layer)}"', hint)
    return LAYER_NAMED[name]


def _wear(world: World, thing: Thing | None, layer: str) -> bool:
    if thing is None or layer not in _WEARABLE or thing.kind.layer not in ("", layer):
        return False
    if (worn := world.player.worn(layer)) is None and may_move(world, thing, world.player):
        world.things.wear(thing, layer)
        world.note(f"{thing} is worn on {layer}")
        return True
    return worn is thing
