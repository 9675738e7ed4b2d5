"""What a world file says: how the world starts, and how its server answers. It never changes."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

GREATEST = 2**31 - 1
"""No number that a script may be given is larger, so that each fits its Integer."""
MAX_THINGS = 10_000
MAX_STACK = 60_000
MAX_TEXT = 4096
MAX_LINE = 256
"""Of the journal. It keeps the slowest search of all its lines well under a second."""
MAX_RULES = 1000

FLAGS = (
    "poisoned", "dead", "war", "online", "hidden", "paralyzed", "flying", "running", "yellow_bar",
)  # fmt: skip
POOLS = {"life": "str", "mana": "int", "stamina": "dex"}
"""The points that run out, each with the attribute that is its maximum unless one is given."""
PLACE = {"x": (0, 0xFFFF), "y": (0, 0xFFFF), "z": (-128, 127)}
ELEMENTS = ("physical", "fire", "cold", "poison", "energy")
STATS = {
    **dict.fromkeys([*POOLS, *POOLS.values(), *(f"max_{pool}" for pool in POOLS)], (0, 1_000_000)),
    **PLACE,
    **dict.fromkeys(["weight", "max_weight", "armor", "luck"], (0, 1_000_000)),
    **dict.fromkeys(["followers", "max_followers", "sex", "race", "map"], (0, 255)),
    **{f"{element}_resist": (-100, 100) for element in ELEMENTS},
    "direction": (0, 7),
    "notoriety": (1, 7),
    **dict.fromkeys(FLAGS, (0, 1)),
}
"""Each with its least and greatest value."""
SKILL = (0, 10_000)
"""In tenths of a percent."""
_LAYER_NAMES = (
    "Invalid", "Rhand RightHand OneHanded", "Lhand LeftHand TwoHanded", "Shoes", "Pants", "Shirt",
    "Hat Helmet", "Gloves", "Ring", "Talisman", "Neck Necklace", "Hair", "Waist", "Torso",
    "Brace Bracelet", "Face", "Beard", "Tunic TorsoH", "Ear Earrings", "Arms", "Cloak",
    "Bpack Backpack BackpackLayer", "Robe", "Skirt Eggs", "Legs", "Mount", "Rstk ShopBuyRestock",
    "NRstk ShopBuy", "Sell ShopSell", "Bank",
)  # fmt: skip
LAYERS = tuple(names.split()[0] for names in _LAYER_NAMES)
"""By number."""
LAYER_NAMED = {name.lower(): names.split()[0] for names in _LAYER_NAMES for name in names.split()}

Answer: TypeAlias = "int | float | str | list[Answer]"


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
    title: str = ""


class Menu(NamedTuple):
    prompt: str
    choices: tuple[str, ...]


class Form(NamedTuple):
    """A gump as the server sends it. Each control is known by its number."""

    id: int
    serial: int
    buttons: tuple[int, ...]
    checks: tuple[int, ...]
    radios: tuple[int, ...]
    entries: tuple[int, ...]
    fields: Mapping[str, tuple[str, ...]]
    """All that the world file says of it, as text."""


class Reply(NamedTuple):
    """What goes back from a gump with the button. In a rule, the part of it that must match."""

    id: int | None
    checked: frozenset[int]
    entered: Mapping[int, str]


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
    gump: Form | None
    opens_bank: bool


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
    near: Mapping[str, int]
    reply: Reply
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
    answers: Mapping[str, Mapping[str, Answer]]
    """What commands give in place of a simulation: by name, and then by arguments or `any`."""
    skill_caps: Mapping[str, int]


_NUMERAL = re.compile(r" *([-+]?)(?:0[xX]([0-9a-fA-F]{1,16})|([0-9]{1,19})) *")


def numeral(text: str) -> int | None:
    match = _NUMERAL.fullmatch(text)
    if match is None:
        return None
    value = int(match[2], 16) if match[2] else int(match[3])
    return -value if match[1] == "-" else value


def signed(bits: int) -> int:
    """Return 32 bits as the Integer that holds them in a script."""
    return (bits + 2**31) % 2**32 - 2**31


def argument_key(arguments: Iterable[object]) -> str:
    """Return what all the spellings of some arguments share, so that `0x10` is `16`."""
    texts = (fold(str(each)) for each in arguments)
    return ",".join(text if (n := numeral(text)) is None else str(signed(n)) for text in texts)


def fold(name: str) -> str:
    """Return what all the spellings of a name share: `Arms Lore` is `armslore`."""
    return name.replace(" ", "").casefold()


def skill_stat(name: str) -> str:
    """Return the key under which a skill is kept among the character's stats."""
    return f"skill {fold(name).replace('_', '')}"


def bounds(stat: str) -> tuple[int, int]:
    return STATS.get(stat, SKILL)
