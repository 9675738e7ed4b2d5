"""What a world file says: how the world starts, and how its server answers. It never changes."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

GREATEST = 2**31 - 1
"""No number that a script may be given is larger, so that each fits its Integer."""
MAX_THINGS = 10_000
MAX_STACK = 60_000
MAX_TEXT = 4096
MAX_LINE = 256
"""Of the journal. It keeps the slowest search of all its lines well under a second."""
MAX_RULES = 1000

FLAGS = ("poisoned", "dead", "war", "online")
POOLS = {"life": "str", "mana": "int", "stamina": "dex"}
"""The points that run out, each with the attribute that is its maximum unless one is given."""
PLACE = {"x": (0, 0xFFFF), "y": (0, 0xFFFF), "z": (-128, 127)}
STATS = {
    **dict.fromkeys([*POOLS, *POOLS.values(), *(f"max_{pool}" for pool in POOLS)], (0, 1_000_000)),
    **PLACE,
    "weight": (0, 1_000_000),
    "notoriety": (1, 7),
    **dict.fromkeys(FLAGS, (0, 1)),
}
"""Each with its least and greatest value."""
SKILL = (0, 10_000)
"""In tenths of a percent."""
LAYERS = (
    "Rhand", "Lhand", "Shoes", "Pants", "Shirt", "Hat", "Gloves", "Ring", "Talisman", "Neck",
    "Hair", "Waist", "Torso", "Brace", "Beard", "TorsoH", "Ear", "Arms", "Cloak", "Bpack", "Robe",
    "Eggs", "Legs", "Mount", "Bank",
)  # fmt: skip


class Kind(NamedTuple):
    """An entry under `items` or `creatures`. Every object in the world is made from one."""

    key: str
    name: str
    type: int
    stats: Mapping[str, int]
    """Where it is and, for a creature, all the rest."""
    colour: int = 0
    serial: int = 0
    creature: bool = False
    amount: int = 1
    stacks: bool = False
    weight: float = 0
    home: str = "ground"
    layer: str = ""


class Menu(NamedTuple):
    prompt: str
    choices: tuple[str, ...]


class Step(NamedTuple):
    """What the server does at one moment."""

    after: float
    who: str
    journal: tuple[str, ...]
    remove: Mapping[str, int]
    add: Mapping[str, int]
    set: Mapping[str, int]
    change: Mapping[str, int]
    menu: Menu | None
    gump: Mapping[str, tuple[str, ...]] | None


class Condition(NamedTuple):
    stat: str
    compare: Callable[[int, int], bool]
    value: int


class Rule(NamedTuple):
    number: int
    verb: str
    """What the macro does to set it off; empty for a rule that the clock sets off."""
    subjects: tuple[str, ...]
    at: float
    every: float
    on: tuple[str, ...]
    tiles: frozenset[tuple[int, int]]
    range: int
    conditions: tuple[Condition, ...]
    has: Mapping[str, int]
    chance: float
    times: int
    per_target: bool
    renew: float
    busy: str
    steps: tuple[Step, ...]


class Plan(NamedTuple):
    kinds: Mapping[str, Kind]
    """By key, with `self` and `backpack` first, and each container before what it holds."""
    globals: Mapping[str, str]
    journal: tuple[str, ...]
    picks: tuple[str, ...]
    blocked: frozenset[tuple[int, int]]
    lag: float
    rules: tuple[Rule, ...]


def fold(name: str) -> str:
    """Return what all the spellings of a name share: `Arms Lore` is `armslore`."""
    return name.replace(" ", "").casefold()


def skill_stat(name: str) -> str:
    """Return the key under which a skill is kept among the character's stats."""
    return f"skill {fold(name)}"


def bounds(stat: str) -> tuple[int, int]:
    return STATS.get(stat, SKILL)
