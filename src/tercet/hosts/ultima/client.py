"""What the player's client remembers: names, searches, the cursor, menus and running subs."""

import re
from collections import deque
from collections.abc import Callable, Sized
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import tercet
from tercet.hosts.ultima.plan import Menu, fold
from tercet.hosts.ultima.tables import advice, clip
from tercet.hosts.ultima.things import ALIASES, Thing, Tile, serial_text

if TYPE_CHECKING:
    from tercet.hosts.ultima.world import World

MAX_NAMES = 1000
MAX_SUBS = 64
ANY = -1
SERVERS, CLIENTS = 1, 2
"""Whose cursor is up, as `UO.Targeting` tells it."""
_PICK_SECONDS = 1
_NUMERAL = re.compile(r" *([-+]?)(?:0[xX]([0-9a-fA-F]{1,16})|([0-9]{1,19})) *")

Target: TypeAlias = Thing | Tile


class Cursor(NamedTuple):
    owner: int
    take: Callable[[Target], object]


class Client:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._things = world.things
        self.globals = dict(world.plan.globals)
        self.names = dict.fromkeys(ALIASES, 0)
        self.receiving = world.things.backpack.serial
        self.find_distance = 18
        self.found: list[Thing] = []
        self.ignored: set[int] = set()
        self.cursor: Cursor | None = None
        self.answers: list[Target | None] = []
        """For the next cursors. `None` stands for an object that was not there."""
        self.last_tile: Tile | None = None
        self.last_target: Target | None = None
        self._picks = deque(world.plan.picks)
        self.menu: Menu | None = None
        self.menu_answers: list[tuple[str, str]] = []
        self.menu_habits: dict[str, str] = {}
        self.gump: dict[str, tuple[str, ...]] = {}
        self._subs: dict[tercet.Task, str] = {}

    # Arguments

    def serial(self, value: int | str) -> int:
        """Read an argument that means an object. Give 0 for a name that means none."""
        number = value if isinstance(value, int) else numeral(value)
        if number is not None:
            return number & 0xFFFFFFFF
        name = fold(str(value))
        if name in self.names:
            return self.names[name]
        thing = self._things.first(name)
        return thing.serial if thing else 0

    def thing(self, value: int | str | None) -> Thing | None:
        """Find the object that an argument means: by default, the character."""
        if value is None:
            return self._things.player
        serial = self.serial(value)
        thing = self._things.by_serial.get(serial)
        if thing is None and not self._could_be(value, serial):
            shown = serial_text(serial) if serial else f'"{clip(str(value))}"'
            if not self._world.old:
                raise tercet.ScriptError(
                    f"this world has never had an object {shown}",
                    "Add it to the world file, under `items` or `creatures`",
                )
            self._world.note(f"this world has no object {shown}")
        return thing

    def _could_be(self, value: int | str, serial: int) -> bool:
        if serial or isinstance(value, int) or numeral(value) is not None:
            return self._things.ever_had(serial)
        return not value or fold(value) in self.names or fold(value) in self._world.plan.kinds

    def matching(
        self, things: list[Thing], type_: int | str, colour: int | str | None
    ) -> list[Thing]:
        """Keep those of a type and a colour that are not ignored."""
        if isinstance(type_, str) and numeral(type_) is None:
            kinds = self._world.plan.kinds
            if fold(type_) not in kinds:
                message = f'"{clip(type_)}" is neither a type nor a name in the world file'
                raise tercet.ScriptError(message, advice(type_, kinds))
            type_ = kinds[fold(type_)].type
        wanted = _pattern(number(type_, "type"))
        hue = ANY if colour in (None, "") else _pattern(number(colour or 0, "colour"))
        return [
            thing
            for thing in things
            if wanted in (ANY, thing.kind.type)
            and hue in (ANY, thing.kind.colour)
            and thing.serial not in self.ignored
        ]

    def nearby(self, distance: int | None = None) -> list[Thing]:
        """Return what is on the ground within a distance, the nearest first."""
        things, most = self._things, self.find_distance if distance is None else distance
        distances = {each: things.distance(each) for each in things.ground}
        del distances[things.player]
        return sorted(
            (each for each in distances if distances[each] <= most), key=distances.__getitem__
        )

    def name(self, name: str, serial: int) -> None:
        if fold(name) not in self.names:
            check_room(self.names, MAX_NAMES + len(ALIASES), f"{MAX_NAMES:,} names of objects")
        self.names[fold(name)] = serial

    # The cursor

    def raise_cursor(self, owner: int, take: Callable[[Target], object]) -> None:
        """It replaces any that is up."""
        cursor = self.cursor = Cursor(owner, take)
        self._world.note("a cursor comes up")
        if self.answers:
            self._answer(self.answers.pop(0))
        elif owner == CLIENTS:
            self._world.later(_PICK_SECONDS, self._pick, cursor)

    def aim(self, *targets: Target | None) -> None:
        """Set the answers to the next cursors, of which the first may be up already."""
        self.answers = list(targets)
        if self.cursor is not None:
            self._answer(self.answers.pop(0))

    def prepare(self, target: Target | None) -> None:
        """Set the answer to the cursor of an action that is about to be sent, and to no other."""
        self.cursor = None
        self.answers = [target]

    def _pick(self, cursor: Cursor) -> None:
        if self.cursor is cursor:
            self._answer(self._things.first(self._picks.popleft()) if self._picks else None)

    def _answer(self, target: Target | None) -> None:
        cursor, self.cursor = self.cursor, None
        assert cursor is not None
        if target is None or (isinstance(target, Thing) and not target.amount):
            self._world.note("the cursor is cancelled, for lack of a target")
            return
        self._world.note(f"target: {target}")
        self.last_target = target
        if isinstance(target, Thing):
            self.names["lasttarget"] = target.serial
        else:
            self.last_tile = target
        cursor.take(target)

    # Menus

    def open_menu(self, menu: Menu) -> None:
        self.menu = menu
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
        if self.menu_answers and self.menu_answers[0][0] in menu.prompt:
            wanted = self.menu_answers.pop(0)[1]
        elif habits := [c for prompt, c in self.menu_habits.items() if prompt in menu.prompt]:
            wanted = habits[0]
        else:
            return
        self.menu = None
        choices = [wanted] if wanted in menu.choices else [c for c in menu.choices if wanted in c]
        self._world.note(f"choice: {choices[0]}" if choices else f"the menu has no {wanted}")
        if choices:
            self._world.server.answer("choose", choices[0])

    # Subs

    def start(self, name: str) -> None:
        # Or else a chain of subs, each started by the last, would outrun every nap.
        if (left := self._world.nap_ends - self._world.engine.now) > 0:
            tercet.sleep(left)
        self._subs = {task: sub for task, sub in self._subs.items() if not task.done}
        check_room(self._subs, MAX_SUBS, f"{MAX_SUBS} running subs")
        try:
            self.adopt(name, tercet.current_script().start(name))
        except tercet.ScriptError as error:
            raise tercet.ScriptError(error.message, error.hint) from None

    def adopt(self, name: str, task: tercet.Task) -> None:
        """Let `terminate` find a sub that the host has started."""
        self._subs[task] = name.casefold()

    def terminate(self, name: str) -> None:
        for task, sub in list(self._subs.items()):
            if name.casefold() in (sub, "all"):
                task.cancel()
        # A sub that has ended itself finds out when its limits are looked at.
        tercet.charge(0)


def numeral(text: str) -> int | None:
    match = _NUMERAL.fullmatch(text)
    if match is None:
        return None
    value = int(match[2], 16) if match[2] else int(match[3])
    return -value if match[1] == "-" else value


def number(value: int | str, meaning: str) -> int:
    """Read a number, which scripts often pass as decimal or hexadecimal text."""
    result = value if isinstance(value, int) else numeral(value)
    if result is None:
        raise tercet.ScriptError(
            f'the {meaning} must be a number, but it is "{clip(str(value))}"',
            'Write it as 25, "25" or "0x0019"',
        )
    return result


def check_room(collection: Sized, most: int, limit: str) -> None:
    if len(collection) >= most:
        raise tercet.ScriptError(f"the world allows only {limit}")


def _pattern(value: int) -> int:
    return ANY if value == 0xFFFF else value
