"""The server's windows that are open, and the answers that a macro has ready for them."""

from collections import deque
from typing import TYPE_CHECKING, Literal, TypeAlias

from tercet.hosts.ultima.plan import Form, Reply

if TYPE_CHECKING:
    from tercet.hosts.ultima.world import World

MAX_GUMPS = 32
Control: TypeAlias = Literal["checks", "radios", "entries"]


class Gump:
    def __init__(self, form: Form, serial: int) -> None:
        self.form = form
        self.serial = form.serial or serial
        self.checked: set[int] = set()
        self.entered = dict.fromkeys(form.entries, "")

    @property
    def texts(self) -> tuple[str, ...]:
        return self.form.fields.get("text", ())

    def fill(self, control: Control, number: int, value: str | bool) -> bool:
        """Set a control, and return whether there is such a one."""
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
        self.selected: Gump | None = None
        self.latest: Gump | None = None
        """The last to have opened, even if it has closed."""
        self.buttons: deque[int] = deque()
        self.values: dict[tuple[Control, int], str | bool] = {}

    def at(self, index: int) -> Gump | None:
        return self.shown[index] if 0 <= index < len(self.shown) else None

    def current(self) -> Gump | None:
        return self.selected if self.selected in self.shown else self.at(len(self.shown) - 1)

    def open(self, form: Form) -> None:
        """It replaces an open one with the same id, as a server sees to."""
        self.latest = Gump(form, self._world.player.serial)
        others = [gump for gump in self.shown if gump.form.id != form.id]
        self.shown = [*others, self.latest][-MAX_GUMPS:]
        self._world.note("a gump opens")
        self.use_answers()

    def use_answers(self) -> None:
        """Fill in the controls that have a value waiting, and then press the buttons in turn."""
        for key, value in list(self.values.items()):
            if any(gump.fill(*key, value) for gump in self.shown):
                del self.values[key]
        while self.buttons:
            gump = next((each for each in self.shown if self.buttons[0] in each.form.buttons), None)
            if gump is None:
                return
            self.reply(gump, self.buttons.popleft())

    def reply(self, gump: Gump, button: int) -> None:
        world = self._world
        self.shown.remove(gump)
        world.note(f"reply to the gump: button {button}")
        if world.player.stats["online"]:
            sent = Reply(gump.form.id, frozenset(gump.checked), gump.entered)
            world.later(0, world.server.answer, "reply", str(button), sent)

    def forget(self) -> None:
        self.buttons.clear()
        self.values.clear()
