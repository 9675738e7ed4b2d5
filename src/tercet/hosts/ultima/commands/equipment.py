"""Equipment. A layer is a number from 1 to 29, or a name such as `Rhand`, `Cloak` or `Bank`."""

from collections.abc import Sequence
from typing import Any

import tercet
from tercet.hosts.ultima.client import ANY, MAX_NAMES, check_room
from tercet.hosts.ultima.commands.moving import may_move, move
from tercet.hosts.ultima.commands.table import Arg, Words, command, text
from tercet.hosts.ultima.plan import LAYER_NAMED, LAYERS, MAX_TEXT, fold
from tercet.hosts.ultima.tables import advice, clip
from tercet.hosts.ultima.things import Thing, serial_text
from tercet.hosts.ultima.world import World

MAX_LISTED = 100
_HANDS = ("Rhand", "Lhand")
_WEARABLE = tuple(
    layer
    for layer in LAYERS[1 : LAYERS.index("Mount")]
    if layer not in ("Hair", "Beard", "Face", "Bpack")
)
_CLOTHES = tuple(layer for layer in _WEARABLE if layer not in _HANDS)
_UNNAMED = ("", "")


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


@command("GetEquipment")
def get_equipment(world: World, id: Arg) -> list[int]:
    """The serials of all that a creature has on its layers, with the backpack and the bank box."""
    wearer = world.client.thing(id)
    return [thing.serial for thing in wearer.contents if thing.layer] if wearer else []


@command("Equip")
def equip(world: World, layer: Arg, id: Arg) -> int:
    """Wear an item. Gives 0 if the layer is taken, or the world file gives the item another."""
    return int(_wear(world, world.client.thing(id), _layer(world, layer)))


@command("WearItem")
def wear_item(world: World, layer: Arg, obj_id: Arg) -> int:
    """The same as `Equip`."""
    return equip(world, layer, obj_id)


@command("EquipT")
def equip_type(world: World, layer: Arg, type: Arg) -> int | None:
    """Wear an item of a type from the backpack. Only with a layer's number does it give 1 or 0.

    In `uo`, the type must be a number too for that.
    """
    found = world.client.matching(world.things.backpack.carried(), type, ANY)
    worn = _wear(world, found[0] if found else None, _layer(world, layer))
    return int(worn) if isinstance(layer, int) and (world.old or isinstance(type, int)) else None


@command("EquipItems")
def equip_items(world: World, items: list[Any] | Words) -> int:
    """Wear each item of an array on the `layer` that the world file gives it. 1 if all are on."""
    worn = [each and _wear(world, each, each.kind.layer) for each in _things(world, items)]
    return int(all(worn))


@command("Unequip")
def unequip(world: World, layer: Arg) -> int:
    """Put what is worn on a layer into the backpack. Gives 0 if there is nothing."""
    worn = world.player.worn(_layer(world, layer))
    return int(worn is not None and move(world, worn, 0, world.things.backpack, None))


@command("UnequipItems")
def unequip_items(world: World, items: list[Any] | Words) -> int:
    """Put each item of an array that is worn into the backpack. Gives 1 if none is left on."""
    worn = (each for each in _things(world, items) if each and each.parent is world.player)
    return _strip(world, [each.layer for each in worn if each.layer])


def _declare_removal(name: str, layer: str) -> None:
    @command(name, f"Put what is on the layer `{layer}` into the backpack.")
    def remove(world: World) -> None:
        unequip(world, layer)


_declare_removal("RemoveHat", "Hat")
_declare_removal("RemoveRing", "Ring")
_declare_removal("RemoveEarrings", "Ear")
_declare_removal("RemoveNeckless", "Neck")


@command("Disarm")
def disarm(world: World) -> int:
    """Put what is in both hands into the backpack. Gives 1 if they are then empty."""
    return _strip(world, _HANDS)


@command("Undress")
def undress(world: World) -> int:
    """Put the clothes into the backpack, and in `uo` the arms too. Gives 1 if none is left on."""
    return _strip(world, _CLOTHES if world.old else _WEARABLE)


def _declare_set(sort: str, layers: tuple[str, ...], what: str) -> None:
    @command(f"Set{sort}", f"Remember {what}, under a name.")
    def remember(world: World, name: str) -> None:
        _remember(world, (sort, fold(name)), layers)

    @command(sort, f"Wear what `Set{sort}` remembered, in place of what is on those layers.")
    def put_on(world: World, name: str) -> None:
        _put_on(world, (sort, fold(name)))

    @command(f"Unset{sort}", f"Forget what `Set{sort}` remembered under a name.")
    def forget(world: World, name: str) -> None:
        world.client.outfits.pop((sort, fold(name)), None)


_declare_set("Arm", _HANDS, "what is in both hands")
_declare_set("Dress", _CLOTHES, "the clothes")


@command("SetDress")
def remember_all(world: World) -> None:
    """Remember the clothes and the arms, for `EquipDressSet`."""
    if world.player.stats["online"]:
        _remember(world, _UNNAMED, _WEARABLE)


@command("EquipDressSet")
def put_all_on(world: World) -> int:
    """Wear what `SetDress` remembered with no name. Gives 0 if there is no such set, else 1."""
    _put_on(world, _UNNAMED)
    return int(_UNNAMED in world.client.outfits)


@command("DressSavedSet")
def put_saved_on(world: World) -> None:
    """The same as `EquipDressSet`, but it gives nothing."""
    put_all_on(world)


def _remember(world: World, key: tuple[str, str], layers: tuple[str, ...]) -> None:
    outfits = world.client.outfits
    if key not in outfits:
        check_room(outfits, MAX_NAMES, f"{MAX_NAMES:,} sets of equipment")
    outfits[key] = {layer: worn for layer in layers if (worn := world.player.worn(layer))}


def _put_on(world: World, key: tuple[str, str]) -> None:
    for layer, thing in world.client.outfits.get(key, {}).items():
        if world.player.worn(layer) is not thing and world.client.thing(thing.serial):
            unequip(world, layer)
            _wear(world, thing, layer)


def _strip(world: World, layers: Sequence[str]) -> int:
    for layer in layers:
        unequip(world, layer)
    sent = world.old or world.player.stats["online"]
    return int(sent and not any(map(world.player.worn, layers)))


def _things(world: World, items: list[Any] | Words) -> list[Thing | None]:
    """Find the objects of an array. One value stands for an array of one."""
    values = items if isinstance(items, list) else [items]
    if len(values) > MAX_LISTED:
        raise tercet.ScriptError(f"the array may have at most {MAX_LISTED} items")
    if not all(isinstance(each, Words | None) for each in values):
        raise tercet.ScriptError("the array must hold only serials and names of objects")
    return [world.client.thing(text(each)[:MAX_TEXT]) for each in values if each is not None]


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
