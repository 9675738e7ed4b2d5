"""Drawing, for one frame."""

from dataclasses import replace
from typing import Any

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.commands import command, made, targets
from tercet.hosts.game.commands.settings import PARTS
from tercet.hosts.game.geometry import Box
from tercet.hosts.game.scene import Ellipse, Line, Mark, Panel
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import Whole, colour, finite, length, unpack

_MAX_LINE_LENGTH = 500
_CHARACTERS_PER_MARK = 16


@command("Print")
def print_line(game: GameState, value: Any) -> None:
    """Show a line at the top left of the screen, for this frame. `Console` writes to the output."""
    print_part(game, value)
    game.scene.draft.line_open = False


@command("PrintC")
def print_part(game: GameState, value: Any) -> None:
    """Print so that the next `Print` goes on in the same line."""
    draft, game.scene.wants_window = game.scene.draft, True
    start = draft.printed.pop() if draft.line_open else ""
    room = limits.MAX_PRINTED_LINES - len(draft.printed)
    if room > 0:
        text = value if isinstance(value, str) else tercet.text_of(value)
        lines = (start + text[: room * _MAX_LINE_LENGTH]).split("\n", room)[:room]
        draft.printed += [line[:_MAX_LINE_LENGTH] for line in lines]
        draft.line_open = True


@command("SetPrintSize")
def set_print_size(game: GameState, size: float) -> None:
    """Set the height of printed lines. At first 24 fill the screen."""
    game.scene.pen.size = length(size)


@command("SetPrintSpacing")
def set_print_spacing(game: GameState, spacing: float) -> None:
    """Set the extra room between printed characters."""
    game.scene.pen.spacing = finite(spacing)


@command("SetPrintColor")
def set_print_colour(
    game: GameState, red: Whole, green: Whole, blue: Whole, alpha: Whole = 255
) -> None:
    """Set the colour of all that is printed."""
    game.scene.pen.colour = colour(red, green, blue, alpha)


@command("MakeColor")
def make_colour(game: GameState, red: Whole, green: Whole, blue: Whole, alpha: Whole = 255) -> int:
    """Pack a colour into one integer for the `Draw` commands: red in the low byte, alpha high."""
    return int.from_bytes(bytes(colour(red, green, blue, alpha)), "little", signed=True)


def _part(position: int, name: str) -> None:
    @made(__name__, f"GetColor{name}", "Give a part of such a colour.")
    def give(game: GameState, color: int) -> int:
        return unpack(color)[position]


for _each in enumerate(PARTS):
    _part(*_each)


@command("DrawLine")
def line(
    game: GameState, x: float, y: float, x2: float, y2: float, color: int, color2: int
) -> None:
    """Draw a line, over all sprites and texts, that fades from one colour to the other."""
    _mark(game, Line(finite(x), finite(y), finite(x2), finite(y2), unpack(color), unpack(color2)))


@command("DrawLine")
def plain_line(
    game: GameState, x: float, y: float, x2: float, y2: float, red: Whole, green: Whole, blue: Whole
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
        _mark(game, replace(found, frames=[]))


@command("DrawText")
def stamp_text(game: GameState, text: int) -> None:
    """Do the same for a text, without what was set for its single characters."""
    found = game.scene.texts[text]
    if found.visible:
        _mark(game, replace(found, letters={}), 1 + len(found.string) // _CHARACTERS_PER_MARK)


@command("Render2DFront")
@command("Render2DBack")
@command("Render")
def render(game: GameState) -> None:
    """Count the shapes so far as on the screen, for `ClearScreen`. `Swap` then shows the frame."""
    if game.scene.offscreen is not None:
        targets.paint(game, game.scene.offscreen, whole_scene=True)
        return
    game.scene.draft.rendered, game.scene.wants_window = len(game.scene.draft.marks), True


@command("ClearScreen")
def clear(game: GameState) -> None:
    """Drop the shapes that came before `Render` in this frame. Every frame starts clear."""
    if game.scene.offscreen is not None:
        targets.paint(game, game.scene.offscreen, clear=True)
        return
    draft = game.scene.draft
    draft.weight -= draft.rendered
    del draft.marks[: draft.rendered]
    draft.rendered = 0


def _mark(game: GameState, mark: Mark, weight: int = 1) -> None:
    draft, target = game.scene.draft, game.scene.offscreen
    if target is not None:
        draft = target.sketch
        if not draft.marks:
            target.screen = replace(game.scene.screen)
    if draft.weight + weight > limits.MAX_MARKS:
        raise limits.exceeded(limits.MAX_MARKS, "shapes in one frame", "Call `Sync()` to end one")
    draft.weight += weight
    draft.marks.append(mark)
    game.scene.wants_window = True
