"""Text."""

from collections.abc import Callable
from math import degrees, radians
from typing import Any

import tercet
from tercet.hosts.game import values
from tercet.hosts.game.commands import STEPS_PER_OBJECT, command, creator, made
from tercet.hosts.game.commands.settings import PARTS, Settings, with_part
from tercet.hosts.game.geometry import Box
from tercet.hosts.game.ids import SkippableError
from tercet.hosts.game.lettering import Letter, Text
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import Whole, colour, finite, length, within, words

_texts = Settings(__name__, "Text", "scene.texts")


@creator("CreateText")
def create(game: GameState, id: int | None, string: str | float) -> int:
    """Make a white text of size 4 at 0, 0. `Chr(10)` starts a new line."""
    scene = game.scene
    scene.wants_window = True
    return scene.texts.add(id, Text(words(string), font=scene.font(0)))


@command("DeleteText")
def delete(game: GameState, text: int) -> None:
    """Delete a text, if it exists."""
    if text in game.scene.texts:
        game.scene.letters.give_back(len(game.scene.texts.pop(text).letters))


@command("DeleteAllText")
def delete_all(game: GameState) -> None:
    """Delete every text."""
    for text in list(game.scene.texts):
        delete(game, text)


def _alignment(mode: float) -> int:
    return within(mode, 0, 2)


_texts.existence("a text")
_texts.setting("String", "string", words, "what a text says")
_texts.getter("Length", lambda text: len(text.string), int, "how many characters a text has")
_texts.position("a text's top, at the place that its alignment tells")
_texts.angle("how far a text is turned about its position")
_texts.setting("Size", "size", length, "the height of a text's characters")
_texts.setting(
    "Alignment", "alignment", _alignment, "what is at a text's x: 0 left, 1 centre, 2 right"
)
_texts.setting("Spacing", "spacing", finite, "the extra room between characters")
_texts.setting("LineSpacing", "line_spacing", finite, "the extra room between lines")
_texts.setting("MaxWidth", "max_width", length, "the width at which lines wrap, or 0 for none")
_texts.setting("Bold", "bold", bool, "whether a text is bold")
_texts.setting(
    "Depth", "depth", values.depth, "how far back a text is, from 0 to 10000; at first 9"
)
_texts.setting("Visible", "visible", bool, "whether a text is shown")
_texts.fixing("a text")
_texts.scissor("a text")


@command("SetTextColor")
def set_colour(
    game: GameState, text: int, red: Whole, green: Whole, blue: Whole, alpha: Whole
) -> None:
    """Colour all of a text. Each part is from 0 to 255."""
    found = game.scene.texts[text]
    found.colour = colour(red, green, blue, alpha)
    for letter in found.letters.values():
        letter.colour = None


_texts.colour_parts("a text's colour")


def _measured(game: GameState, text: int) -> Text:
    tercet.charge(STEPS_PER_OBJECT * len(game.scene.texts[text].string))
    return game.scene.texts[text]


@command("GetTextTotalWidth")
def width(game: GameState, text: int) -> float:
    """Give the width of a text's longest line."""
    return _measured(game, text).box(game.scene.screen.stretch).width


@command("GetTextTotalHeight")
def height(game: GameState, text: int) -> float:
    """Give the height of all of a text's lines."""
    return _measured(game, text).box(game.scene.screen.stretch).height


@command("GetTextHitTest")
def hit_test(game: GameState, text: int, x: float, y: float) -> bool:
    """Give 1 if a point of the world is in the box around a text."""
    found, screen = _measured(game, text), game.scene.screen
    return found.box(screen.stretch).holds(*screen.to_screen(x, y) if found.fixed else (x, y))


# Single characters


def _letter(game: GameState, text: int, index: int) -> Letter:
    found = game.scene.texts[text]
    if not 0 <= index < len(found.string):
        raise SkippableError(f"Text {text} has no character {index}", "They count from 0")
    if index not in found.letters:
        game.scene.letters.take(1)
        found.letters[index] = Letter()
    return found.letters[index]


def _place(game: GameState, text: int, index: int) -> Box:
    glyphs = _measured(game, text).glyphs(game.scene.screen.stretch)
    return next((glyph.box for glyph in glyphs if glyph.position == index), Box(0, 0, 0, 0))


@command("SetTextCharPosition")
def move_letter(game: GameState, text: int, index: int, x: float, y: float) -> None:
    """Move one character, measured from its text's position. Characters count from 0."""
    letter = _letter(game, text, index)
    letter.x, letter.y = finite(x), finite(y)


@command("SetTextCharColor")
def colour_letter(
    game: GameState, text: int, index: int, red: Whole, green: Whole, blue: Whole, alpha: Whole
) -> None:
    """Colour one character."""
    _letter(game, text, index).colour = colour(red, green, blue, alpha)


def _letter_setting(
    name: str, field: str, fit: Callable[[float], float], unfit: Callable[[Any], float] = float
) -> None:
    @made(__name__, f"SetTextChar{name}", "Set this of one character.")
    def change(game: GameState, text: int, index: int, value: float) -> None:
        setattr(_letter(game, text, index), field, fit(finite(value)))

    @made(__name__, f"GetTextChar{name}", "Give this of one character.")
    def give(game: GameState, text: int, index: int) -> float:
        return unfit(getattr(_place(game, text, index), field))


def _letter_part(position: int, name: str) -> None:
    @made(__name__, f"SetTextCharColor{name}", "Set this of one character.")
    def change(game: GameState, text: int, index: int, value: Whole) -> None:
        letter = _letter(game, text, index)
        letter.colour = with_part(letter.colour or game.scene.texts[text].colour, position, value)

    @made(__name__, f"GetTextCharColor{name}", "Give this of one character.")
    def give(game: GameState, text: int, index: int) -> int:
        found = game.scene.texts[text]
        return (found.letters.get(index, Letter()).colour or found.colour)[position]


_letter_setting("X", "x", float)
_letter_setting("Y", "y", float)
_letter_setting("Angle", "angle", values.angle)
_letter_setting("AngleRad", "angle", lambda value: values.angle(degrees(value)), radians)
for _part in enumerate(PARTS):
    _letter_part(*_part)
