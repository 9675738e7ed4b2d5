"""The server's windows that are open, and the answers that a macro has ready for them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeAlias

from tercet.hosts.ultima.plan import Form, Reply, signed

if TYPE_CHECKING:
    from tercet.hosts.ultima.subs import Sub
    from tercet.hosts.ultima.world import World

MAX_GUMPS = 32
Control: TypeAlias = Literal["checks", "radios", "switches", "entries"]
"""A switch is a check box or a radio button."""


class Gump:
    def __init__(self, form: Form, serial: int) -> None:
        self.form = form
        self.serial = form.serial or signed(serial)
        self.checked: set[int] = set()
        self.entered = dict.fromkeys(form.entries, "")

    @property
    def texts(self) -> tuple[str, ...]:
        return self.form.fields.get("text", ())

    @property
    def closable(self) -> bool:
        return self.form.fields.get("noclose") != ("1",)

    def fill(self, control: Control, number: int, value: str | bool) -> bool:
        """Set a control, and return whether there is such a one."""
        if control == "switches":
            control = "radios" if number in self.form.radios else "checks"
        if number not in getattr(self.form, control):
            return False
        if isinstance(value, str):
            self.entered[number] = value
        elif not value:
            self.checked.discard(number)
        else:
            if control == "radios":
                self.checked -= set(self.form.radios)
            self.checked.add(number)
        return True


class Gumps:
    def __init__(self, world: "World") -> None:
        self._world = world
        self.shown: list[Gump] = []
        self.latest: Gump | None = None
        """The last to have opened, even if it has closed."""
        self.buttons: list[tuple[Sub, int]] = []
        """Those of one sub are pressed in turn, and do not hold up those of another."""
        self.values: dict[tuple[Sub, Control, int], str | bool] = {}

    def at(self, index: int) -> Gump | None:
        return self.shown[index] if 0 <= index < len(self.shown) else None

    def current(self) -> Gump | None:
        selected = self._world.subs.own.gump
        return selected if selected in self.shown else self.at(len(self.shown) - 1)

    def known_as(self, number: int) -> Gump | None:
        """Return the first that has this id or serial."""
        return next((gump for gump in self.shown if number in (gump.form.id, gump.serial)), None)

    def open(self, form: Form) -> None:
        """It replaces an open one with the same id, as a server sees to."""
        self.latest = Gump(form, self._world.player.serial)
        others = [gump for gump in self.shown if gump.form.id != form.id]
        self.shown = [*others, self.latest][-MAX_GUMPS:]
        self._world.note("a gump opens")
        self.use_answers()

    def use_answers(self) -> None:
        """Fill in the controls that have a value waiting, and then press the buttons in turn."""
        for (sub, control, number), value in list(self.values.items()):
            if any(gump.fill(control, number, value) for gump in self.shown):
                del self.values[sub, control, number]
        waiting: list[tuple[Sub, int]] = []
        held_up: set[Sub] = set()
        for sub, button in self.buttons:
            offering = (gump for gump in self.shown if button in gump.form.buttons)
            if sub not in held_up and (gump := next(offering, None)):
                self.reply(gump, button)
            else:
                held_up.add(sub)
                waiting.append((sub, button))
        self.buttons = waiting

    def reply(self, gump: Gump, button: int) -> None:
        world = self._world
        self.shown.remove(gump)
        world.note(f"reply to the gump: button {button}")
        if world.player.stats["online"]:
            sent = Reply(gump.form.id, frozenset(gump.checked), gump.entered)
            world.later(0, world.server.answer, "reply", str(button), sent)

    def forget(self, whose: Callable[["Sub"], bool]) -> None:
        """Drop the answers that some subs have ready."""
        self.buttons = [each for each in self.buttons if not whose(each[0])]
        self.values = {key: value for key, value in self.values.items() if not whose(key[0])}
