"""The character's skills. Each has a name, and an index from 0 for Alchemy to 57 for Throwing."""

from tercet.hosts.ultima.client import number
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.plan import numeral, skill_stat
from tercet.hosts.ultima.world import World

_NAMES = """
Alchemy Anatomy AnimalLore ItemIdentification ArmsLore Parrying Begging Blacksmithy
Bowcraft/Fletching Peacemaking Camping Carpentry Cartography Cooking DetectingHidden Discordance
EvaluatingIntelligence Healing Fishing ForensicEvaluation Herding Hiding Provocation Inscription
Lockpicking Magery ResistingSpells Tactics Snooping Musicianship Poisoning Archery SpiritSpeak
Stealing Tailoring AnimalTaming TasteIdentification Tinkering Tracking Veterinary Swordsmanship
MaceFighting Fencing Wrestling Lumberjacking Mining Meditation Stealth RemoveTrap Necromancy Focus
Chivalry Bushido Ninjitsu Spellweaving Mysticism Imbuing Throwing
"""
_BY_INDEX = dict(enumerate(map(skill_stat, _NAMES.split())))
_USUAL_CAP = 1000
_LOCKS = range(3)


@command("SkillVal")
def skill_tenths(world: World, skill_name: str) -> int:
    """A skill in tenths of a percent, or 0."""
    return world.player.stat(_stat(world, skill_name))


@command("SkillVal")
def skill_variant(world: World, skill: str, variant: Arg) -> int:
    """A skill in tenths. Nothing here gives a bonus, so the variants agree."""
    return skill_tenths(world, skill)


@command("GetSkillValue GetSkillCurrentValue")
def skill_value(world: World, skill_name: str) -> float:
    """A skill in percent, or 0."""
    return skill_tenths(world, skill_name) / 10


@command("GetSkillCap")
def skill_cap(world: World, skill_name: str) -> float:
    """A skill's entry under the character's `skill_caps`, or 100. For an unknown skill, 0."""
    stat = _stat(world, skill_name)
    return world.plan.skill_caps.get(stat, _USUAL_CAP if stat else 0) / 10


@command("GetSkillLockState")
def skill_lock(world: World, skill_name: str) -> int:
    """0 if a skill is set to rise, 1 to fall, and 2 if it is locked. For an unknown skill, -1."""
    stat = _stat(world, skill_name)
    return world.skill_locks.get(stat, 0) if stat else -1


@command("SetSkillLockState SkillLockState")
def set_skill_lock(world: World, skill_name: str, skill_state: Arg) -> None:
    """Set what `GetSkillLockState` gives. Rules change a skill whatever its lock and its cap."""
    stat, lock = _stat(world, skill_name), number(skill_state, "state")
    if stat and lock in _LOCKS:
        world.skill_locks[stat] = lock


def _stat(world: World, skill: str) -> str:
    """Return the key of a skill of the game or of the world file, or else empty text."""
    stat, index = skill_stat(skill), numeral(skill)
    if stat in world.player.stats or stat in _BY_INDEX.values():
        return stat
    return "" if index is None else _BY_INDEX.get(index, "")
