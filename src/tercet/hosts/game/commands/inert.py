"""Accepted, with no effect."""

from tercet.hosts.game.commands import command
from tercet.hosts.game.ids import FIRST_PICKED
from tercet.hosts.game.state import GameState


@command("SetOrientationAllowed")
def allow_orientations(
    game: GameState, portrait: bool, portrait2: bool, landscape: bool, landscape2: bool
) -> None:
    """No effect: a window does not turn."""


@command("SetWindowAllowResize")
def allow_resizing(game: GameState, on: bool) -> None:
    """No effect: the window can always be resized."""


@command("SetScissor")
def set_scissor(game: GameState, x: float, y: float, x2: float, y2: float) -> None:
    """No effect: drawing always stops at the edge of the screen."""


@command("UseNewDefaultFonts")
def use_new_fonts(game: GameState, on: bool) -> None:
    """No effect: there is one font."""


@command("LoadFont")
def load_font(game: GameState, file: str) -> int:
    """No effect: there is one font, and this gives its id."""
    return FIRST_PICKED


@command("LoadFont")
def load_font_as(game: GameState, id: int, file: str) -> None:
    """No effect."""


@command("SetTextFont")
def set_font(game: GameState, text: int, font: int) -> None:
    """No effect: there is one font."""


@command("SetTextBold")
def set_bold(game: GameState, text: int, on: bool) -> None:
    """No effect: there is one font."""


@command("SetSortDepth")
def sort_by_depth(game: GameState, on: bool) -> None:
    """No effect: sprites are always drawn in order of depth."""


@command("SetImageTransparentColor")
def set_transparent(game: GameState, image: int, red: float, green: float, blue: float) -> None:
    """No effect: use a PNG with an alpha channel."""


@command("ClearScreen")
def clear_screen(game: GameState) -> None:
    """No effect: every frame starts clear."""
