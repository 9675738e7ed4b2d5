"""The character and other creatures. With no argument, each is about the character."""

from collections.abc import Callable
from inspect import Parameter, Signature

from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.plan import ELEMENTS, GREATEST, POOLS, fold
from tercet.hosts.ultima.things import Thing
from tercet.hosts.ultima.world import World

_GOLD = 0x0EED
_ELF, _GARGOYLE = 2, 3
_ONE_FIELD = {"armor": "physical_resist", "physical_resist": "armor"}
_RESISTANCES: dict[Arg, str] = {
    **dict(enumerate(ELEMENTS)), **{name: name for name in ELEMENTS},
    "phys": "physical", "armor": "physical",
}  # fmt: skip
# After a name comes its parameter for an object, if it has one: `:id`, or `?id` if it is optional.
_STATS = {
    "life": ("Life HP GetLife GetHP?id", "Hit points."),
    "mana": ("Mana GetMana?obj_id", "Mana."),
    "stamina": ("Stamina Stam GetStamina GetStam?obj_id", "Stamina."),
    "max_life": ("MaxHP MaxLife GetMaxLife GetMaxHP?id", "The most hit points."),
    "max_mana": ("MaxMana GetMaxMana?obj_id", "The most mana."),
    "max_stamina": ("MaxStamina MaxStam GetMaxStamina GetMaxStam?obj_id", "The most stamina."),
    "str": ("Str Strength GetStrength GetStr?obj_id", "Strength. In `uo`, 0 for all others."),
    "int": (
        "Int Intelligence GetIntelligence GetInt?obj_id",
        "Intelligence. In `uo`, 0 for all others.",
    ),
    "dex": ("Dex Dexterity GetDexterity GetDex?obj_id", "Dexterity. In `uo`, 0 for all others."),
    "weight": ("Weight GetWeight", "One's own weight and all that is carried, in whole stones."),
    "max_weight": ("MaxWeight GetMaxWeight", "The most that can be carried."),
    "armor": ("Armor GetArmor", "The armour rating."),
    "luck": ("Luck GetLuck", "Luck."),
    "followers": ("Followers GetFollowers PetsCurrent GetPetsCurrent", "Follower slots in use."),
    "max_followers": ("FollowersMax GetFollowersMax PetsMax GetPetsMax", "All follower slots."),
    "sex": (
        "Sex GetSex",
        "0 for male, and 1 for female. In `uo`, an elf gives 2 more, and a gargoyle 4 more.",
    ),
    "female": ("IsFemale:obj_id", "1 if female, else 0."),
    "race": ("Race GetRace", "1 for a human, 2 for an elf, and 3 for a gargoyle."),
    "map": ("WorldNum GetWorldNum", "The number of the map."),
    "dead": ("Dead?id IsDead?obj_id GetDead?value", "1 if dead, else 0."),
    "alive": (
        "Alive?value IsAlive?value GetAlive?value",
        "1 if there and not dead, else 0. An item gives 1 in `uo`, and 0 in `injection`.",
    ),
    "poisoned": ("Poisoned?id IsPoisoned?obj_id GetPoisoned?value", "1 if poisoned, else 0."),
    "hidden": ("Hidden?id IsHidden?obj_id GetHidden?value", "1 if hidden, else 0."),
    "flying": ("Flying?id IsFlying?value GetFlying?value", "1 if flying, else 0."),
    "running": ("GetRun?id IsRunning:obj_id", "1 if its last step was at a run, else 0."),
    "yellow_bar": ("IsYellowHits:obj_id GetYellowBar:id", "1 if its health bar is yellow, else 0."),
    "war": ("WarMode IsWarMode:obj_id", "1 in war mode, else 0."),
    "paralyzed": (
        "Paralyzed?value IsParalysed?value GetParalyzed?value GetParalysed?value GetParalisa?value"
        " Frozen?value IsFrozen?value GetFrozen?value IsParalyzed?obj_id GetLocked:id",
        "1 if unable to move, else 0.",
    ),
    "notoriety": (
        "Notoriety GetNotoriety?id",
        "Standing: 1 innocent, 2 ally, 3 grey, 4 criminal, 5 enemy, 6 murderer, 7 invulnerable.",
    ),
    "x": ("X GetX?id", "How far east it is. For an item in a container, its place there."),
    "y": ("Y GetY?id", "How far south it is."),
    "z": ("Z GetZ?id", "How high it is."),
    "direction": (
        "Dir Direction GetDir?id GetDirection?obj_id",
        "The way it faces, clockwise from 0 for north to 7.",
    ),
    **{
        f"{name.lower()}_resist": (
            f"{name}Resist Resist{name} Get{name}Resist GetResist{name}",
            f"Resistance to {name.lower()} damage.",
        )
        for name in map(str.capitalize, ELEMENTS)
    },
}


def _known(world: World, thing: Thing, stat: str) -> int:
    """Return a stat as the client tells it."""
    if stat == "female":
        return thing.stat("sex") % 2
    if stat == "alive":
        return int((thing.kind.creature or not world.old) and not thing.stat("dead"))
    value = thing.stat(stat)
    if world.old:
        return value
    if stat in POOLS.values() and thing is not world.player:
        return 0
    if stat == "sex" and value <= 1 and thing.stat("race") in (_ELF, _GARGOYLE):
        return value + 2 * (thing.stat("race") - 1)
    # The client has one field for both, so a world need give only one.
    return thing.stat(_ONE_FIELD[stat]) if stat in _ONE_FIELD and stat not in thing.stats else value


def _reader(stat: str, parameter: str, optional: bool) -> Callable[..., int]:
    def read(world: World, id: Arg | None = None) -> int:
        thing = world.client.thing(id)
        return _known(world, thing, stat) if thing else 0

    kind = Parameter.POSITIONAL_OR_KEYWORD
    parameters = [Parameter("world", kind, annotation=World)]
    if optional:
        parameters.append(Parameter(parameter, kind, annotation=Arg | None, default=None))
    elif parameter:
        parameters.append(Parameter(parameter, kind, annotation=Arg))
    read.__signature__ = Signature(parameters, return_annotation=int)  # type: ignore[attr-defined]
    return read


for _stat, (_forms, _doc) in _STATS.items():
    for _form in _forms.split():
        _name, _, _parameter = _form.replace("?", ":").partition(":")
        command(_name, _doc)(_reader(_stat, _parameter, "?" in _form))


@command("GetResist")
def get_resist(world: World, resistance: Arg) -> int:
    """The resistance `physical`, `fire`, `cold`, `poison` or `energy`, or 0 to 4. Else 0."""
    element = _RESISTANCES.get(fold(resistance) if isinstance(resistance, str) else resistance)
    return _known(world, world.player, f"{element}_resist") if element else 0


@command("Connected Online IsOnline")
def connected(world: World) -> int:
    """1 unless the character's `online` is false."""
    return world.player.stats["online"]


@command("Gold GetGold")
def gold(world: World) -> int:
    """The coins, of type 0x0EED, that the character carries."""
    coins = (thing.amount for thing in world.player.carried() if thing.kind.type == _GOLD)
    return min(sum(coins), GREATEST)


@command("WarMode")
def war_mode(world: World, mode: Arg) -> int | None:
    """Enter or leave war mode. Only in `injection` does it give the new mode."""
    world.set_stat(world.player, "war", int(flag(mode)))
    return world.player.stats["war"] if world.old else None


@command("SetWarMode")
def set_war_mode(world: World, value: Arg) -> int | None:
    """Enter or leave war mode, as `WarMode` does."""
    return war_mode(world, value)
