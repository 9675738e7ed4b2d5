"""The character and other creatures."""

import tercet
from tercet.hosts.ultima.client import number
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.plan import LAYERS, fold, skill_stat
from tercet.hosts.ultima.tables import advice, clip
from tercet.hosts.ultima.things import serial_text
from tercet.hosts.ultima.world import World

_LAYERS = {fold(layer): layer for layer in LAYERS}


def stat_of(world: World, object: Arg | None, stat: str) -> int:
    thing = world.client.thing(object)
    return thing.stat(stat) if thing else 0


@command("Life")
def life(world: World) -> int:
    """The character's hit points."""
    return world.player.stats["life"]


@command("Mana")
def mana(world: World) -> int:
    """The character's mana."""
    return world.player.stats["mana"]


@command("Stamina")
def stamina(world: World) -> int:
    """The character's stamina."""
    return world.player.stats["stamina"]


@command("Weight")
def weight(world: World) -> int:
    """The character's own weight and all that is carried, in whole stones."""
    return world.player.stat("weight")


@command("Str")
def strength(world: World) -> int:
    """The character's strength: the most hit points, unless the world sets `max_life`."""
    return world.player.stats["str"]


@command("Int")
def intelligence(world: World) -> int:
    """The character's intelligence: the most mana, unless the world sets `max_mana`."""
    return world.player.stats["int"]


@command("Dex")
def dexterity(world: World) -> int:
    """The character's dexterity: the most stamina, unless the world sets `max_stamina`."""
    return world.player.stats["dex"]


@command("Dead")
def dead(world: World, object: Arg | None = None) -> int:
    """1 if the character, or another creature, is dead; else 0."""
    return stat_of(world, object, "dead")


@command("Poisoned")
def poisoned(world: World, object: Arg | None = None) -> int:
    """1 if the character, or another creature, is poisoned; else 0."""
    return stat_of(world, object, "poisoned")


@command("GetHP")
def get_hp(world: World, object: Arg | None = None) -> int:
    """The hit points of a creature, by default the character."""
    return stat_of(world, object, "life")


@command("GetMaxHP")
def get_max_hp(world: World, object: Arg | None = None) -> int:
    """The most hit points that a creature can have, by default the character."""
    return stat_of(world, object, "max_life")


@command("GetName")
def get_name(world: World, object: Arg | None = None) -> str:
    """The name of an object, by default the character. Empty if it is gone."""
    thing = world.client.thing(object)
    return thing.kind.name if thing else ""


@command("GetNotoriety")
def get_notoriety(world: World, object: Arg) -> int:
    """A creature's standing: 1 innocent, 2 ally, 3 grey, 4 criminal, 5 enemy, 6 murderer."""
    return stat_of(world, object, "notoriety")


@command("WarMode")
def war_mode(world: World, on: Arg | None = None) -> int:
    """1 in war mode, else 0. With an argument, it first enters or leaves war mode."""
    if on is not None:
        world.set_stat(world.player, "war", number(on, "mode") != 0)
    return world.player.stats["war"]


@command("SkillVal")
def skill_value(world: World, skill: str, real: Arg | None = None) -> int:
    """A skill in tenths of a percent, or 0 for one that the character lacks.

    Nothing here gives a bonus, so asking for the real value with 1 gives the same.
    """
    return world.player.stat(skill_stat(skill))


@command("ObjAtLayer")
def object_at_layer(world: World, layer: str) -> str | int:
    """The serial of what is worn on a layer, as text, or the number 0.

    Layers are `Rhand`, `Lhand`, `Bpack`, `Mount` and so on. In `injection`, `Horse` is `Mount`.
    """
    wanted = _LAYERS.get("mount" if world.old and fold(layer) == "horse" else fold(layer))
    if wanted is None:
        hint = "Write `Mount`" if fold(layer) == "horse" else advice(layer, LAYERS)
        raise tercet.ScriptError(f'there is no layer "{clip(layer)}"', hint)
    worn = (thing for thing in world.player.contents if thing.layer == wanted)
    return next((serial_text(thing.serial) for thing in worn), 0)
