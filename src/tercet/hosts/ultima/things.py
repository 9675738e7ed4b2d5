"""The objects of a world: the character, other creatures, and items inside one another."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tercet.hosts.ultima.plan import GREATEST, MAX_STACK, MAX_THINGS, POOLS, Kind

ALIASES = (
    "finditem", "lasttarget", "lastcontainer", "laststatus", "lastcorpse", "lastattack",
    "lastobject",
)  # fmt: skip
"""The names whose meaning follows from what the macro has done."""
_FIRST_CREATURE = 0x00001001
_FIRST_ITEM = 0x40001001


class Tile(NamedTuple):
    x: int
    y: int
    z: int

    def distance(self, other: "Tile") -> int:
        return max(abs(self.x - other.x), abs(self.y - other.y))

    def __str__(self) -> str:
        return f"the tile {self.x}, {self.y}, {self.z}"


class Thing:
    __slots__ = ("amount", "contents", "kind", "layer", "parent", "serial", "stats")

    def __init__(self, kind: Kind, serial: int, amount: int) -> None:
        self.kind = kind
        self.serial = serial
        self.amount = amount
        self.stats = dict(kind.stats)
        self.layer = ""
        self.parent: Thing | None = None
        """`None` on the ground."""
        self.contents: dict[Thing, None] = {}

    def __str__(self) -> str:
        return f"{self.kind.name} ({serial_text(self.serial)})"

    def inside(self) -> list["Thing"]:
        """Return all that it holds or wears, at any depth, the outermost first."""
        found = list(self.contents)
        for thing in found:
            found += thing.contents
        return found

    def holders(self) -> Iterator["Thing"]:
        """Yield this, its container, and so on out to what stands on the ground."""
        thing: Thing | None = self
        while thing is not None:
            yield thing
            thing = thing.parent

    def tile(self) -> Tile:
        *_, outermost = self.holders()
        return Tile(outermost.stats["x"], outermost.stats["y"], outermost.stats["z"])

    def most(self, pool: str) -> int:
        return self.stats.get(f"max_{pool}", self.stats.get(POOLS[pool], 0))

    def carried(self) -> list["Thing"]:
        """Return what is `inside`, but for the bank box and all in it."""
        found = [thing for thing in self.contents if thing.layer != "Bank"]
        for thing in found:
            found += thing.contents
        return found

    def worn(self, layer: str) -> "Thing | None":
        return next((thing for thing in self.contents if thing.layer == layer), None)

    def stat(self, name: str) -> int:
        if name == "weight":
            load = (each for each in self.carried() if each.layer != "Mount")
            stones = sum(thing.kind.weight * thing.amount for thing in load)
            return min(self.stats.get(name, 0) + int(round(stones, 6)), GREATEST)
        if name == "max_weight":
            return self.stats.get(name, 40 + self.stats.get("str", 0) * 7 // 2)
        if name.removeprefix("max_") in POOLS and name not in POOLS:
            return self.most(name.removeprefix("max_"))
        return self.stats.get(name, 0)


class Things:
    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self.by_serial: dict[int, Thing] = {}
        self.ground: dict[Thing, None] = {}
        self._by_kind: dict[str, dict[Thing, None]] = {key: {} for key in kinds}
        self._stated = {kind.serial for kind in kinds.values()}
        self._next = {True: _FIRST_CREATURE, False: _FIRST_ITEM}
        for kind in kinds.values():
            self.add(kind, kind.amount)
        (self.player,), (self.backpack,) = self._by_kind["self"], self._by_kind["backpack"]

    def of_kind(self, key: str) -> list[Thing]:
        return list(self._by_kind[key])

    def first(self, key: str) -> Thing | None:
        return next(iter(self._by_kind.get(key, ())), None)

    def ever_had(self, serial: int) -> bool:
        return (
            serial in self._stated
            or _FIRST_CREATURE <= serial < self._next[True]
            or _FIRST_ITEM <= serial < self._next[False]
        )

    def distance(self, place: Thing | Tile) -> int:
        return self.player.tile().distance(place.tile() if isinstance(place, Thing) else place)

    def add(self, kind: Kind, amount: int) -> int:
        """Make more of a kind in its home, as far as there is room. Return how many were made."""
        home = self.first(kind.home)
        if not kind.stacks:
            count = min(amount, MAX_THINGS - len(self.by_serial))
            for _ in range(count):
                self._put(self._make(kind, 1), home, kind.layer)
            return count
        if stack := self._stack_for(kind, amount, home, kind.stats):
            stack.amount += amount
        elif amount and len(self.by_serial) < MAX_THINGS:
            self._put(self._make(kind, amount), home, kind.layer)
        else:
            return 0
        return amount

    def take(self, thing: Thing, amount: int) -> int:
        """Destroy up to `amount` of a stack, and return how many that was."""
        taken = min(amount, thing.amount)
        thing.amount -= taken
        if not thing.amount:
            self._lift(thing)
            for each in (thing, *thing.inside()):
                each.amount = 0
                del self.by_serial[each.serial], self._by_kind[each.kind.key][each]
        return taken

    def move(self, thing: Thing, amount: int, into: Thing | None, spot: Tile | None) -> bool:
        """Move some of a stack, and leave the rest under a new serial, as the game does.

        It joins a stack of its kind there, unless it is given a `spot` in a container.
        """
        if amount < thing.amount:
            if len(self.by_serial) >= MAX_THINGS:
                return False
            rest = self._make(thing.kind, thing.amount - amount)
            rest.stats, thing.amount = dict(thing.stats), amount
            self._put(rest, thing.parent, thing.layer)
        self._lift(thing)
        if spot is not None:
            thing.stats |= spot._asdict()
        joins = thing.kind.stacks and (into is None or spot is None)
        stack = self._stack_for(thing.kind, thing.amount, into, thing.stats) if joins else None
        self._put(thing, into, "")
        if stack is not None:
            stack.amount += self.take(thing, thing.amount)
        return True

    def wear(self, thing: Thing, layer: str) -> None:
        self._lift(thing)
        self._put(thing, self.player, layer)

    def _stack_for(
        self, kind: Kind, amount: int, parent: Thing | None, place: Mapping[str, int]
    ) -> Thing | None:
        beside = self.ground if parent is None else parent.contents
        for thing in self._by_kind[kind.key]:
            fits = thing in beside and thing.amount + amount <= MAX_STACK
            if fits and (parent is not None or thing.stats == place):
                return thing
        return None

    def _make(self, kind: Kind, amount: int) -> Thing:
        serial = kind.serial
        if not serial or serial in self.by_serial:
            while (serial := self._next[kind.creature]) in self._stated:
                self._next[kind.creature] += 1
            self._next[kind.creature] += 1
        thing = self.by_serial[serial] = Thing(kind, serial, amount)
        self._by_kind[kind.key][thing] = None
        return thing

    def _put(self, thing: Thing, parent: Thing | None, layer: str) -> None:
        thing.parent, thing.layer = parent, layer
        (self.ground if parent is None else parent.contents)[thing] = None

    def _lift(self, thing: Thing) -> None:
        del (self.ground if thing.parent is None else thing.parent.contents)[thing]


def serial_text(serial: int) -> str:
    return f"0x{serial:08X}"
