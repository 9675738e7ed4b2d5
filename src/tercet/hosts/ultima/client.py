"""What the player's client remembers: names, searches, the cursor and menus."""

from collections import deque
from collections.abc import Callable, Iterable, Sized
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import tercet
from tercet.hosts.ultima import easyuo
from tercet.hosts.ultima.plan import GREATEST, Menu, fold, numeral
from tercet.hosts.ultima.tables import advice, clip, shown_name
from tercet.hosts.ultima.things import ALIASES, Thing, Tile, serial_text

if TYPE_CHECKING:
    from tercet.hosts.ultima.subs import Sub
    from tercet.hosts.ultima.world import World

MAX_NAMES = 1000
MAX_TARGETS = 256
ANY = -1
SERVERS, CLIENTS = 1, 2
"""Whose cursor is up, as `UO.Targeting` tells it."""
_PICK_SECONDS = 1
_OFF_THE_MAP = 0xFFFF
_NO_TYPE = 0x10000
_EASYUO_SERIAL = 7
"""The letters in an item's serial."""

Target: TypeAlias = Thing | Tile
Look: TypeAlias = tuple[int, int]
"""A type and a colour, either of which may be `ANY`."""


class TypedTile(Tile):
    """A tile with the type that a script gave for it."""

    type = 0


class Cursor(NamedTuple):
    owner: int
    take: Callable[[Target], object]
    id: int


class Results(NamedTuple):
    """What a search has found."""

    things: tuple[Thing, ...] = ()
    units: int = 0
    """As they were at the time."""
    first: int = 0
    """The serial that `finditem` stands for."""


class Client:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._things = world.things
        self.globals = {self.global_key(name): text for name, text in world.plan.globals.items()}
        self.names = dict.fromkeys(ALIASES, 0)
        self.receiving = world.things.backpack.serial
        self.find_distance = 18
        self.find_vertical = 255 if world.old else 2
        self.outfits: dict[tuple[str, str], dict[str, Thing]] = {}
        """What was worn on each layer, by the sort of set and its name."""
        self.ignored: set[int] = set()
        self.types: dict[str, int] = {}
        self.find_lists: dict[str, set[Look]] = {}
        self.ignore_lists: dict[str, set[Look]] = {}
        self.ignore_list: str | None = None
        """The name of the one in force."""
        self.held: tuple[Thing, int] | None = None
        """What `UO.Drag` has lifted, and how much of it."""
        self.drop_delay = 0
        self.checks_drops = True
        self.speech_hue = 0
        self.cursor: Cursor | None = None
        self._cursors = 0
        self.request: Cursor | None = None
        """The cursor of the last `UO.ClientRequest` command."""
        self.response: list[int] = []
        self.answers: deque[tuple[Target | None, Sub]] = deque(maxlen=MAX_TARGETS)
        """For the next cursors, and whose each is. `None` is an object that was not there."""
        self.last_tile: Tile | None = None if world.old else Tile(0, 0, 0)
        self.tile_fields = (0, 0, 0, 0)
        """The type, x, y and z that `UO.LastTile` reads."""
        self.last_target: Target | None = None
        self.last_place = Tile(0, 0, 0)
        self._picks = deque(world.plan.picks)
        self.menu: Menu | None = None
        self.menus_opened = 0
        self.menu_answers: list[tuple[str, str]] = []
        self.menu_habits: dict[str, str] = {}

    # Arguments

    def global_key(self, name: str) -> str:
        return name if self._world.old else name.casefold()

    def serial(self, value: int | str) -> int:
        """Read an argument that means an object. Give 0 for a name that means none."""
        number = value if isinstance(value, int) else numeral(value)
        if number is not None:
            return number & 0xFFFFFFFF
        name = fold(str(value))
        if name == "finditem":
            return self.results.first
        if name in self.names:
            return self.names[name]
        thing = self._things.first(name)
        if thing is None and self._world.old and name not in self._world.plan.kinds:
            return self._old_serial(str(value))
        return thing.serial if thing else 0

    def _old_serial(self, word: str) -> int:
        """Read `~TYPE`, which is the nearest such thing on the ground, or an id of EasyUO."""
        if word.startswith("~"):
            found = self.matching(self.nearby(), word[1:], ANY)
            return found[0].serial if found else 0
        # Any name in capitals spells some number, so one that was never given must stay 0.
        serial = easyuo.decode(word) or 0
        return serial if self._things.ever_had(serial) else 0

    def thing(self, value: int | str | None) -> Thing | None:
        """Find the object that an argument means: by default, the character."""
        if value is None:
            return self._things.player
        serial = self.serial(value)
        thing = self._things.by_serial.get(serial)
        if thing is None and not self._could_be(value, serial):
            shown = serial_text(serial) if serial else f'"{clip(str(value))}"'
            spelt = self._world.old and not serial and len(str(value)) == _EASYUO_SERIAL
            if spelt and (meant := easyuo.decode(str(value))):
                shown += f", which as an id of EasyUO is {serial_text(meant)}"
            self._world.note(f"this world has no object {shown}")
        return None if thing and self._world.server.locks(thing.parent) else thing

    def _could_be(self, value: int | str, serial: int) -> bool:
        if serial or isinstance(value, int) or numeral(value) is not None:
            return not serial or self._things.ever_had(serial)
        return not value or fold(value) in self.names or fold(value) in self._world.plan.kinds

    def type(self, value: int | str, *, strict: bool = False) -> int:
        """Read an argument that means a type.

        Injection goes on after a name that means none, so unless `strict` it just fits nothing.
        """
        if isinstance(value, int) or numeral(value) is not None:
            return _pattern(number(value, "type"))
        name, kinds = fold(value), self._world.plan.kinds
        if name in self.types:
            return self.types[name]
        if name in kinds:
            return _pattern(kinds[name].type)
        old = self._world.old
        if old and name in ("lastobject", "lasttarget"):
            last = self._things.by_serial.get(self.names[name])
            return last.kind.type if last else _NO_TYPE
        spelt = easyuo.decode(value) if old else None
        if spelt is not None and any(kind.type == spelt for kind in kinds.values()):
            return spelt
        if strict or not old:
            message = f'"{clip(value)}" is neither a type nor a name in the world file'
            raise tercet.ScriptError(message, advice(value, [*kinds, *self.types]))
        self._world.warn(f"`{shown_name(value)}` is no type, so it matches nothing")
        return _NO_TYPE

    def _colour(self, value: int | str | None) -> int:
        if self._world.old and isinstance(value, str) and value and numeral(value) is None:
            self._world.warn(f"`{shown_name(value)}` is no colour, so any colour matches")
            return ANY
        return colour_of(value)

    def matching(
        self,
        things: list[Thing],
        type_: int | str,
        colour: int | str | None,
        *,
        ignored: bool = False,
    ) -> list[Thing]:
        """Keep those of a type and a colour: the `ignored` ones too, only if that is asked."""
        wanted, hue = self.type(type_), self._colour(colour)
        found = [
            thing
            for thing in things
            if wanted in (ANY, thing.kind.type)
            and hue in (ANY, thing.kind.colour)
            and (ignored or thing.serial not in self.ignored)
        ]
        if ignored or self.ignore_list not in self.ignore_lists:
            return found
        return [thing for thing in found if not listed(thing, self.ignore_lists[self.ignore_list])]

    def nearby(
        self,
        distance: int = ANY,
        height: int = ANY,
        *,
        nearest: bool = True,
        with_self: bool = False,
    ) -> list[Thing]:
        """Return what is on the ground within a distance and a height.

        It is the `nearest` first, or else in the order in which it came there.
        """
        here, most = self._things.player.tile(), self.find_distance if distance < 0 else distance
        height = self.find_vertical if height < 0 else height
        ranks = {
            each: (tiles, 0 if self._world.old else each.serial)
            for each in self._things.ground
            if abs((tile := each.tile()).z - here.z) <= height
            and (tiles := here.distance(tile)) <= most
        }
        if not with_self:
            del ranks[self._things.player]
        return sorted(ranks, key=ranks.__getitem__) if nearest else list(ranks)

    @property
    def results(self) -> Results:
        return self._world.subs.own.results

    def keep(self, found: list[Thing]) -> int:
        """Make these the results of the last search, and return the first one's serial, or 0."""
        first = found[0].serial if found else 0
        self._world.subs.own.results = Results(tuple(found), units(found), first)
        return first

    def name(self, name: str, serial: int) -> None:
        if fold(name) == "finditem":
            self._world.subs.own.results = self.results._replace(first=serial)
            return
        if fold(name) not in self.names:
            check_room(self.names, MAX_NAMES + len(ALIASES), f"{MAX_NAMES:,} names of objects")
        self.names[fold(name)] = serial

    def forget(self, name: str) -> bool:
        """Return whether a script had given that name."""
        return fold(name) not in ALIASES and self.names.pop(fold(name), None) is not None

    # The cursor

    def raise_cursor(self, owner: int, take: Callable[[Target], object]) -> Cursor:
        """It replaces any that is up."""
        self._cursors = self._cursors % GREATEST + 1
        cursor = self.cursor = Cursor(owner, take, self._cursors if owner == SERVERS else 0)
        self._world.note("a cursor comes up")
        if self.answers and self._takes_answers(cursor):
            self.answer(self.answers.popleft()[0])
        elif owner == CLIENTS:
            self._world.later(_PICK_SECONDS, self._pick, cursor)
        return cursor

    def aim(self, *targets: Target | None) -> None:
        """Queue answers to the next cursors, of which the first may be up already."""
        if self._world.old:
            self.answers.clear()
        self.answers += ((target, self._world.subs.own) for target in targets)
        if self.cursor is not None and self._takes_answers(self.cursor):
            self.answer(self.answers.popleft()[0])

    def _takes_answers(self, cursor: Cursor) -> bool:
        return self._world.old or cursor.owner == SERVERS

    def prepare(self, target: Target | None) -> None:
        """Queue the target of an action that is about to be sent. A cursor that is up goes."""
        self.cursor = None
        self.aim(target)

    def _pick(self, cursor: Cursor) -> None:
        if self.cursor is cursor:
            self.answer(self._things.first(self._picks.popleft()) if self._picks else None)

    def answer(self, target: Target | None) -> None:
        cursor, self.cursor = self.cursor, None
        assert cursor is not None
        if target is None or (isinstance(target, Thing) and not target.amount):
            self._world.note("the cursor is cancelled, for lack of a target")
            return
        self._world.note(f"target: {target}")
        if isinstance(target, Tile):
            self.last_target = self.last_tile = self.last_place = target
            self.tile_fields = target.type if isinstance(target, TypedTile) else 0, *target
            if not self._world.old:
                self.names["lasttarget"] = 0
        elif self._world.old or target is not self._things.player:
            self.last_target, self.names["lasttarget"] = target, target.serial
            place = self.last_place = Tile(*(target.stats[axis] for axis in Tile._fields))
            if not self._world.old:
                place = self.last_tile = Tile(_OFF_THE_MAP, _OFF_THE_MAP, place.z)
            self.tile_fields = target.kind.type, *place
        cursor.take(target)

    # Menus

    def open_menu(self, menu: Menu) -> None:
        self.menu = menu
        self.menus_opened += 1
        self._world.note(f"menu: {menu.prompt}")
        self.consider_menu()

    def consider_menu(self) -> None:
        """Answer the open menu, once the answer has had time to reach the server."""
        if self.menu is not None:
            self._world.later(self._world.plan.lag, self._choose)

    def _choose(self) -> None:
        menu = self.menu
        if menu is None:
            return
        old = self._world.old

        def fits(prompt: str, choice: str) -> bool:
            return prompt in menu.prompt and (old or any(choice in each for each in menu.choices))

        if pairs := [pair for pair in self.menu_answers[: 1 if old else None] if fits(*pair)]:
            self.menu_answers.remove(pairs[0])
            wanted = pairs[0][1]
        elif habits := [c for prompt, c in self.menu_habits.items() if fits(prompt, c)]:
            wanted = habits[0]
        else:
            return
        self.menu = None
        choices = [wanted] if wanted in menu.choices else [c for c in menu.choices if wanted in c]
        self._world.note(f"choice: {choices[0]}" if choices else f"the menu has no {wanted}")
        if choices:
            self._world.server.answer("choose", choices[0])


def number(value: int | str, meaning: str) -> int:
    """Read a number, which scripts often pass as decimal or hexadecimal text."""
    result = value if isinstance(value, int) else numeral(value)
    if result is None:
        raise tercet.ScriptError(
            f'the {meaning} must be a number, but it is "{clip(str(value))}"',
            'Write it as 25, "25" or "0x0019"',
        )
    return result


def clamped(value: int | str, meaning: str, most: int) -> int:
    """Read a number, and cut it to the range from 0 to `most`."""
    return min(max(number(value, meaning), 0), most)


def colour_of(value: int | str | None) -> int:
    return ANY if value in (None, "") else _pattern(number(value or 0, "colour"))


def listed(thing: Thing, looks: set[Look]) -> bool:
    types, colours = (thing.kind.type, ANY), (thing.kind.colour, ANY)
    return any((type_, colour) in looks for type_ in types for colour in colours)


def units(things: Iterable[Thing]) -> int:
    return min(sum(thing.amount for thing in things), GREATEST)


def check_room(collection: Sized, most: int, limit: str) -> None:
    if len(collection) >= most:
        raise tercet.ScriptError(f"the world allows only {limit}")


def _pattern(value: int) -> int:
    return ANY if value == 0xFFFF or value < 0 else value
