"""Drawing, for one frame."""

from typing import Any

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.commands import command
from tercet.hosts.game.geometry import Box
from tercet.hosts.game.scene import Ellipse, Line, Mark, Panel, Stamp
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import colour, finite, unpack

_MAX_LINE_LENGTH = 500


@command("Print")
def print_line(game: GameState, value: Any) -> None:
    """Show a line at the top left of the screen, for this frame. `Console` writes to the output."""
    printed = game.scene.draft.printed
    game.scene.wants_window = True
    room = limits.MAX_PRINTED_LINES - len(printed)
    if room > 0:
        text = value if isinstance(value, str) else tercet.text_of(value)
        lines = text[: room * _MAX_LINE_LENGTH].split("\n", room)[:room]
        printed += [line[:_MAX_LINE_LENGTH] for line in lines]


@command("MakeColor")
def make_colour(game: GameState, red: float, green: float, blue: float, alpha: float = 255) -> int:
    """Pack a colour into one integer for the `Draw` commands: red in the low byte, alpha high."""
    return int.from_bytes(bytes(colour(red, green, blue, alpha)), "little", signed=True)


@command("DrawLine")
def line(
    game: GameState, x: float, y: float, x2: float, y2: float, color: int, color2: int
) -> None:
    """Draw a line, over all sprites and texts, that fades from one colour to the other."""
    _mark(game, Line(finite(x), finite(y), finite(x2), finite(y2), unpack(color), unpack(color2)))


@command("DrawLine")
def plain_line(
    game: GameState, x: float, y: float, x2: float, y2: float, red: float, green: float, blue: float
) -> None:
    """Draw it in one colour."""
    packed = make_colour(game, red, green, blue)
    line(game, x, y, x2, y2, packed, packed)


@command("DrawBox")
def box(
    game: GameState,
    x: float,
    y: float,
    x2: float,
    y2: float,
    color: int,
    color2: int,
    color3: int,
    color4: int,
    filled: bool,
) -> None:
    """Draw a box over all sprites and texts.

    The colours are those of its top left, top right, bottom left and bottom right corners.
    """
    x, x2 = sorted((finite(x), finite(x2)))
    y, y2 = sorted((finite(y), finite(y2)))
    if filled:
        corners = tuple(map(unpack, (color, color2, color3, color4)))
        _mark(game, Panel(Box(x, y, x2 - x, y2 - y), corners))
    else:
        line(game, x, y, x2, y, color, color2)
        line(game, x, y2, x2, y2, color3, color4)
        line(game, x, y, x, y2, color, color3)
        line(game, x2, y, x2, y2, color2, color4)


@command("DrawEllipse")
def ellipse(
    game: GameState,
    x: float,
    y: float,
    radius_x: float,
    radius_y: float,
    color: int,
    color2: int,
    filled: bool,
) -> None:
    """Draw an ellipse about `x`, `y`, over all sprites and texts. It fades from top to bottom."""
    radii = abs(finite(radius_x)), abs(finite(radius_y))
    _mark(game, Ellipse(finite(x), finite(y), *radii, unpack(color), unpack(color2), filled))


@command("DrawSprite")
def stamp(game: GameState, sprite: int) -> None:
    """Leave a copy of a visible sprite, as it is now, behind all sprites and texts."""
    found = game.scene.sprites[sprite]
    if found.visible:
        _mark(game, Stamp(found.picture, found.box(), found.colour))


def _mark(game: GameState, mark: Mark) -> None:
    marks = game.scene.draft.marks
    if len(marks) >= limits.MAX_MARKS:
        raise limits.exceeded(limits.MAX_MARKS, "shapes in one frame", "Call `Sync()` to end one")
    marks.append(mark)
    game.scene.wants_window = True
