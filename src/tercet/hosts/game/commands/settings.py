"""Declares the many commands that only set or give one thing about an object."""

from collections.abc import Callable, Mapping
from math import degrees, radians
from operator import attrgetter
from typing import Any

from tercet.hosts.game import values
from tercet.hosts.game.commands import made
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import Whole

PARTS = ("Red", "Green", "Blue", "Alpha")


def with_part(colour: values.Colour, position: int, value: float) -> values.Colour:
    parts: list[float] = list(colour)
    parts[position] = value
    return values.colour(*parts)


class Settings:
    """The commands for one kind of object, such as `SetSpriteDepth` and `GetSpriteDepth`."""

    def __init__(self, module: str, noun: str, table: str) -> None:
        """`table` is the dotted path from the game to the objects."""
        self._module = module
        self._noun = noun
        self.table: Callable[[GameState], Mapping[int, Any]] = attrgetter(table)

    def getter(self, name: str, read: str | Callable[[Any], Any], kind: type, what: str) -> None:
        table, get = self.table, attrgetter(read) if isinstance(read, str) else read

        @made(self._module, f"Get{self._noun}{name}", f"Give {what}.", result=kind)
        def give(game: GameState, id: int) -> Any:
            return get(table(game)[id])

    def setter(self, name: str, write: Callable[[Any, Any], None], kind: Any, what: str) -> None:
        table = self.table

        @made(self._module, f"Set{self._noun}{name}", f"Set {what}.", value=kind)
        def change(game: GameState, id: int, value: Any) -> None:
            write(table(game)[id], value)

    def setting(self, name: str, field: str, fit: Callable[[Any], Any], what: str) -> None:
        """Declare both. `fit` makes what a script gives fit for the field."""
        kind = bool if fit is bool else fit.__annotations__["return"]
        taken = {bool: bool, int: Whole, str: str | float}.get(kind, float)
        self.setter(name, lambda found, value: setattr(found, field, fit(value)), taken, what)
        self.getter(name, field, kind, what)

    def existence(self, what: str, suffix: str = "") -> None:
        table = self.table

        @made(self._module, f"Get{self._noun}Exists{suffix}", f"Give 1 if there is such {what}.")
        def exists(game: GameState, id: int) -> bool:
            return id in table(game)

    def position(self, what: str) -> None:
        table = self.table

        @made(self._module, f"Set{self._noun}Position", f"Set the position of {what}.")
        def move(game: GameState, id: int, x: float, y: float) -> None:
            found = table(game)[id]
            found.x, found.y = values.finite(x), values.finite(y)

        self.setting("X", "x", values.finite, f"the x of {what}")
        self.setting("Y", "y", values.finite, f"the y of {what}")

    def angle(self, what: str) -> None:
        def turn(found: Any, value: float) -> None:
            found.angle = values.angle(degrees(values.finite(value)))

        self.setting("Angle", "angle", values.angle, f"{what}, clockwise, from 0 up to 360")
        self.setter("AngleRad", turn, float, "that angle in radians")
        self.getter("AngleRad", lambda found: radians(found.angle), float, "that angle in radians")

    def colour(self, name: str, field: str, what: str) -> None:
        table, doc = self.table, f"Set {what}. Each part is from 0 to 255."

        @made(self._module, f"Set{self._noun}{name}", doc)
        def paint(
            game: GameState, id: int, red: Whole, green: Whole, blue: Whole, alpha: Whole
        ) -> None:
            setattr(table(game)[id], field, values.colour(red, green, blue, alpha))

    def tint(self, name: str, field: str, what: str) -> None:
        """Declare a colour that is set without its alpha."""
        table, doc = self.table, f"Set {what}. Each part is from 0 to 255."

        @made(self._module, f"Set{self._noun}{name}", doc)
        def paint(game: GameState, id: int, red: Whole, green: Whole, blue: Whole) -> None:
            found = table(game)[id]
            setattr(found, field, values.colour(red, green, blue, getattr(found, field)[3]))

    def colour_parts(self, what: str) -> None:
        for position, name in enumerate(PARTS):
            self.set_part(f"Color{name}", position, f"one part of {what}")
        for position, name in enumerate(PARTS):
            self.get_part(f"Color{name}", position, f"one part of {what}")

    def set_part(self, name: str, position: int, what: str) -> None:
        def write(found: Any, value: float) -> None:
            found.colour = with_part(found.colour, position, value)

        self.setter(name, write, Whole, f"{what}, from 0 to 255")

    def get_part(self, name: str, position: int, what: str) -> None:
        self.getter(name, lambda found: found.colour[position], int, f"{what}, from 0 to 255")

    def picture(self, name: str, field: str, what: str) -> None:
        table = self.table

        @made(self._module, f"Set{self._noun}{name}", f"Set the image of {what}, or none with 0.")
        def show(game: GameState, id: int, image: int) -> None:
            setattr(table(game)[id], field, game.scene.picture(image))

    def fixing(self, what: str) -> None:
        table, doc = self.table, f"With 1, {what} stays on the screen as the view moves and zooms."

        @made(self._module, f"Fix{self._noun}ToScreen", doc)
        def fix(game: GameState, id: int, fixed: bool) -> None:
            table(game)[id].fixed = fixed

    def scissor(self, what: str) -> None:
        table, doc = self.table, f"Draw only the part of {what} that is in a box. Four 0s undo it."

        @made(self._module, f"Set{self._noun}Scissor", doc)
        def clip(game: GameState, id: int, x: float, y: float, x2: float, y2: float) -> None:
            table(game)[id].scissor = values.area(x, y, x2, y2) if x or y or x2 or y2 else None


def reading(module: str, name: str, read: Callable[[GameState], Any], kind: type, doc: str) -> None:
    """Declare a command that takes nothing, and gives one fact about the game."""

    @made(module, name, doc, result=kind)
    def give(game: GameState) -> Any:
        return read(game)
