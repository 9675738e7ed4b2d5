"""The character and other creatures. With no `id`, each is about the character."""

from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.plan import ELEMENTS, GREATEST, skill_stat
from tercet.hosts.ultima.world import World

_GOLD = 0x0EED
_STATS = {
    "life": ("Life HP GetHP GetLife", "Hit points."),
    "mana": ("Mana GetMana", "Mana."),
    "stamina": ("Stamina Stam GetStamina GetStam", "Stamina."),
    "max_life": ("GetMaxHP MaxHP MaxLife GetMaxLife", "The most hit points."),
    "max_mana": ("MaxMana GetMaxMana", "The most mana."),
    "max_stamina": ("MaxStamina MaxStam GetMaxStamina GetMaxStam", "The most stamina."),
    "str": ("Str Strength GetStr GetStrength", "Strength."),
    "int": ("Int Intelligence GetInt GetIntelligence", "Intelligence."),
    "dex": ("Dex Dexterity GetDex GetDexterity", "Dexterity."),
    "weight": ("Weight GetWeight", "One's own weight and all that is carried, in whole stones."),
    "max_weight": ("MaxWeight GetMaxWeight", "The most that can be carried."),
    "armor": ("Armor GetArmor", "The armour rating."),
    "luck": ("Luck GetLuck", "Luck."),
    "followers": ("Followers GetFollowers PetsCurrent GetPetsCurrent", "The followers."),
    "max_followers": ("FollowersMax GetFollowersMax PetsMax GetPetsMax", "The most followers."),
    "sex": ("Sex GetSex IsFemale", "0 for male, and 1 for female."),
    "race": ("Race GetRace", "The number of the race."),
    "map": ("WorldNum GetWorldNum", "The number of the map."),
    "dead": ("Dead IsDead GetDead", "1 if dead, else 0."),
    "poisoned": ("Poisoned IsPoisoned GetPoisoned", "1 if poisoned, else 0."),
    "hidden": ("Hidden IsHidden GetHidden", "1 if hidden, else 0."),
    "flying": ("Flying IsFlying GetFlying", "1 if flying, else 0."),
    "war": ("IsWarMode", "1 in war mode, else 0."),
    "paralyzed": (
        "Paralyzed IsParalyzed IsParalysed GetParalyzed GetParalysed GetParalisa Frozen IsFrozen"
        " GetFrozen",
        "1 if unable to move, else 0.",
    ),
    "notoriety": (
        "GetNotoriety Notoriety",
        "Standing: 1 innocent, 2 ally, 3 grey, 4 criminal, 5 enemy, 6 murderer, 7 invulnerable.",
    ),
    "x": ("GetX X PredictedX", "How far east it is. For an item in a container, its place there."),
    "y": ("GetY Y PredictedY", "How far south it is."),
    "z": ("GetZ Z PredictedZ", "How high it is."),
    "direction": (
        "GetDir Dir Direction GetDirection PredictedDirection",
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


def _declare(stat: str, names: str, doc: str) -> None:
    @command(names, doc)
    def read(world: World, id: Arg | None = None) -> int:
        thing = world.client.thing(id)
        return thing.stat(stat) if thing else 0


for _stat, (_names, _doc) in _STATS.items():
    _declare(_stat, _names, _doc)


@command("Alive IsAlive GetAlive")
def alive(world: World, id: Arg | None = None) -> int:
    """1 for a creature that is there and not dead, else 0."""
    thing = world.client.thing(id)
    return int(thing is not None and thing.kind.creature and not thing.stats["dead"])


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
def war_mode(world: World) -> int:
    """1 in war mode, else 0."""
    return world.player.stats["war"]


@command("WarMode SetWarMode")
def set_war_mode(world: World, mode: Arg) -> int | None:
    """Enter or leave war mode. Only in `injection` does it give the new mode."""
    world.set_stat(world.player, "war", int(flag(mode)))
    return war_mode(world) if world.old else None


@command("SkillVal")
def skill_tenths(world: World, skill_name: str, variant: Arg | None = None) -> int:
    """A skill in tenths of a percent, or 0. Nothing here gives a bonus, so the variants agree."""
    return world.player.stat(skill_stat(skill_name))


@command("GetSkillLockState")
def skill_lock(world: World, skill_name: str) -> int:
    """0 for a skill that the world file gives the character, and -1 for any other."""
    return 0 if skill_stat(skill_name) in world.player.stats else -1


@command("GetSkillValue GetSkillCurrentValue")
def skill_value(world: World, skill_name: str) -> float:
    """A skill, by its name, in percent, or 0."""
    return skill_tenths(world, skill_name) / 10
