"""The window."""

from tercet.hosts.game import limits
from tercet.hosts.game.commands import command
from tercet.hosts.game.state import IGNORE, STOP, GameState
from tercet.hosts.game.values import colour, shown, within

_MAX_RESOLUTION = 1_000_000


@command("SetWindowTitle")
def set_title(game: GameState, title: str) -> None:
    """Set the words in the window's title bar."""
    game.scene.title = shown(title)


@command("SetWindowSize")
def set_window_size(game: GameState, width: float, height: float, fullscreen: bool) -> None:
    """Set the window's size in pixels, or fill the display. The picture is scaled to fit."""
    scene, most = game.scene, limits.MAX_WINDOW_SIDE
    scene.chosen_window = within(width, 1, most), within(height, 1, most)
    scene.fullscreen, scene.wants_window = fullscreen, True


@command("SetVirtualResolution")
def set_resolution(game: GameState, width: float, height: float) -> None:
    """Set the size of the screen in the units of all other commands. At first it is 100 by 100."""
    game.scene.resolution = within(width, 1, _MAX_RESOLUTION), within(height, 1, _MAX_RESOLUTION)


@command("GetVirtualWidth")
def virtual_width(game: GameState) -> int:
    """Give the width of the screen, as `SetVirtualResolution` set it."""
    return game.scene.resolution[0]


@command("GetVirtualHeight")
def virtual_height(game: GameState) -> int:
    """Give the height of the screen, as `SetVirtualResolution` set it."""
    return game.scene.resolution[1]


@command("SetClearColor")
def set_background(game: GameState, red: float, green: float, blue: float) -> None:
    """Set the colour behind everything. Each part is from 0 to 255."""
    game.scene.background, game.scene.wants_window = colour(red, green, blue), True


@command("SetErrorMode")
def set_error_mode(game: GameState, mode: int) -> None:
    """Choose what a missing or taken id does: 0 skips the command, 1 also warns, 2 is an error.

    A skipped command gives 0. At first the mode is 2.
    """
    game.error_mode = within(mode, IGNORE, STOP)
