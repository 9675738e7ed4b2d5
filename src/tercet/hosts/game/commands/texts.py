"""Text."""

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.commands import command
from tercet.hosts.game.commands.sprites import MAX_DEPTH
from tercet.hosts.game.scene import Text
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import colour, finite, part, within


@command("CreateText")
def create(game: GameState, string: str | float) -> int:
    """Make a white text of size 4 at 0, 0, and give its id. `Chr(10)` starts a new line."""
    number = game.scene.texts.vacancy(None)
    create_as(game, number, string)
    return number


@command("CreateText")
def create_as(game: GameState, id: int, string: str | float) -> None:
    """Make it with an id of your own."""
    scene = game.scene
    scene.texts[scene.texts.vacancy(id)] = Text(_checked(string))
    scene.wants_window = True


@command("DeleteText")
def delete(game: GameState, text: int) -> None:
    """Delete a text, if it exists."""
    game.scene.texts.pop(text, None)


@command("DeleteAllText")
def delete_all(game: GameState) -> None:
    """Delete every text."""
    game.scene.texts.clear()


@command("SetTextString")
def set_string(game: GameState, text: int, string: str | float) -> None:
    """Change what a text says."""
    game.scene.texts[text].string = _checked(string)


@command("SetTextPosition")
def set_position(game: GameState, text: int, x: float, y: float) -> None:
    """Move a text. `y` is its top, and its alignment tells which part is at `x`."""
    found = game.scene.texts[text]
    found.x, found.y = finite(x), finite(y)


@command("SetTextSize")
def set_size(game: GameState, text: int, size: float) -> None:
    """Set the height of a text's characters. Each is half as wide."""
    game.scene.texts[text].size = max(finite(size), 0.0)


@command("SetTextAlignment")
def set_alignment(game: GameState, text: int, mode: int) -> None:
    """Put a text's left edge (0), centre (1) or right edge (2) at its position."""
    game.scene.texts[text].alignment = within(mode, 0, 2)


@command("SetTextDepth")
def set_depth(game: GameState, text: int, depth: float) -> None:
    """Set how far back a text is, from 0 at the front to 10000. At first it is 9."""
    game.scene.texts[text].depth = within(depth, 0, MAX_DEPTH)


@command("SetTextVisible")
def set_visible(game: GameState, text: int, visible: bool) -> None:
    """Show a text with 1, or hide it with 0."""
    game.scene.texts[text].visible = visible


@command("GetTextVisible")
def visible(game: GameState, text: int) -> bool:
    """Give 1 unless the text is hidden."""
    return game.scene.texts[text].visible


@command("GetTextTotalWidth")
def width(game: GameState, text: int) -> float:
    """Give the width of a text's longest line."""
    return game.scene.texts[text].box().width


@command("GetTextTotalHeight")
def height(game: GameState, text: int) -> float:
    """Give the height of all of a text's lines."""
    return game.scene.texts[text].box().height


@command("GetTextHitTest")
def hit_test(game: GameState, text: int, x: float, y: float) -> bool:
    """Give 1 if the point is in the box around a text."""
    return game.scene.texts[text].box().holds(x, y)


@command("SetTextColor")
def set_colour(
    game: GameState, text: int, red: float, green: float, blue: float, alpha: float
) -> None:
    """Colour a text. Each part is from 0 to 255."""
    game.scene.texts[text].colour = colour(red, green, blue, alpha)


def _declare_part(position: int, name: str) -> None:
    def set_part(game: GameState, text: int, value: float) -> None:
        found = game.scene.texts[text]
        parts = list(found.colour)
        parts[position] = part(value)
        found.colour = colour(*parts)

    def get_part(game: GameState, text: int) -> int:
        return game.scene.texts[text].colour[position]

    set_part.__doc__ = f"Set the {name.lower()} part of a text's colour, from 0 to 255."
    get_part.__doc__ = f"Give the {name.lower()} part of a text's colour, from 0 to 255."
    command(f"SetTextColor{name}")(set_part)
    command(f"GetTextColor{name}")(get_part)


for _part in enumerate(("Red", "Green", "Blue", "Alpha")):
    _declare_part(*_part)


def _checked(value: str | float) -> str:
    string = value if isinstance(value, str) else tercet.text_of(value)
    if len(string) > limits.MAX_TEXT_LENGTH:
        raise limits.exceeded(limits.MAX_TEXT_LENGTH, "characters in a text")
    return string
