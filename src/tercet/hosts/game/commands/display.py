"""The window and the device."""

import sys
from functools import partial

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.commands import STEPS_PER_OBJECT, command
from tercet.hosts.game.commands.settings import reading
from tercet.hosts.game.state import IGNORE, STOP, GameState
from tercet.hosts.game.values import Whole, area, colour, finite, shown, within

_MAX_RESOLUTION = 1_000_000
_MAX_ASPECT = 100
_SYSTEM = {"win32": "windows", "darwin": "mac"}.get(sys.platform, "linux")

_reading = partial(reading, __name__)


@command("SetWindowTitle")
def set_title(game: GameState, title: str) -> None:
    """Set the words in the window's title bar."""
    game.scene.screen.title = shown(title)


@command("SetWindowSize")
def set_window_size(
    game: GameState, width: Whole, height: Whole, fullscreen: bool, oversized: bool = False
) -> None:
    """Set the window's size in pixels, or fill the display. The picture is scaled to fit.

    A window is shrunk to fit the display, whatever `oversized` is.
    """
    screen, most = game.scene.screen, limits.MAX_WINDOW_SIDE
    size = within(width, 1, most), within(height, 1, most)
    if (size, fullscreen) != (screen.chosen_size, screen.fullscreen):
        screen.chosen_size, screen.actual_size, screen.fullscreen = size, None, fullscreen
    game.scene.wants_window = True


@command("SetWindowAllowResize")
def allow_resizing(game: GameState, on: bool) -> None:
    """Choose whether the player may resize the window. At first they may."""
    game.scene.screen.resizable = on


@command("SetVirtualResolution")
def set_resolution(game: GameState, width: Whole, height: Whole) -> None:
    """Set the size of the screen in the units of all other commands. At first it is 100 by 100."""
    screen = game.scene.screen
    screen.resolution = within(width, 1, _MAX_RESOLUTION), within(height, 1, _MAX_RESOLUTION)
    screen.aspect = 0.0
    _refit(game)


@command("SetDisplayAspect")
def set_aspect(game: GameState, aspect: float) -> None:
    """Make the screen 100 by 100, and this many times as wide as high. -1 fills the window."""
    screen, aspect = game.scene.screen, finite(aspect)
    screen.resolution = (100, 100)
    screen.aspect = min(max(aspect, 1 / _MAX_ASPECT), _MAX_ASPECT) if aspect > 0 else -1.0
    _refit(game)


def _refit(game: GameState) -> None:
    """A side that follows its image's proportions depends on those of the screen's units."""
    tercet.charge(STEPS_PER_OBJECT * 10 * len(game.scene.sprites))
    for sprite in game.scene.sprites.values():
        game.scene.fit(sprite)


@command("SetScissor")
def set_scissor(game: GameState, x: float, y: float, x2: float, y2: float) -> None:
    """Draw only within this box of the screen. With four 0s, draw over the window's borders too."""
    game.scene.screen.scissor = area(x, y, x2, y2)


@command("SetClearColor")
def set_background(game: GameState, red: Whole, green: Whole, blue: Whole) -> None:
    """Set the colour behind everything. Each part is from 0 to 255."""
    game.scene.background, game.scene.wants_window = colour(red, green, blue), True


@command("SetBorderColor")
def set_border(game: GameState, red: Whole, green: Whole, blue: Whole) -> None:
    """Set the colour of the window where the screen does not fill it."""
    game.scene.screen.border = colour(red, green, blue)


def _sizes(prefix: str, field: str, doc: str) -> None:
    def side(axis: int, game: GameState) -> int:
        size = getattr(game.scene.screen, field)
        return int((size() if callable(size) else size)[axis])

    _reading(f"Get{prefix}Width", partial(side, 0), int, doc)
    _reading(f"Get{prefix}Height", partial(side, 1), int, doc)


def _bound(edge: int, game: GameState) -> float:
    return game.scene.screen.bounds()[edge]


_sizes("Virtual", "resolution", "Give the screen's size, as `SetVirtualResolution` set it.")
_sizes("Device", "device_size", "Give the window's size in pixels.")
_sizes("Window", "device_size", "Give the window's size in pixels.")
_sizes(
    "MaxDevice", "desktop", "Give the display's size. Until a window is open, it is 1920 by 1080."
)
for _prefix in ("", "Safe"):
    for _edge, _name in enumerate(("Left", "Top", "Right", "Bottom")):
        _doc = (
            "Give an edge of the window in the screen's units. With borders, it is off the screen."
        )
        _reading(f"GetScreenBounds{_prefix}{_name}", partial(_bound, _edge), float, _doc)


@command("GetDisplayAspect")
def aspect(game: GameState) -> float:
    """Give the screen's width over its height, as it is shown."""
    return game.scene.screen.display_aspect()


@command("GetOrientation")
def orientation(game: GameState) -> int:
    """Give 1 if the window is higher than it is wide, and otherwise 3."""
    width, height = game.scene.screen.device_size()
    return 1 if height > width else 3


@command("GetDeviceName")
@command("GetDeviceBaseName")
def system(game: GameState) -> str:
    """Give "windows", "mac" or "linux"."""
    return _SYSTEM


@command("SetErrorMode")
def set_error_mode(game: GameState, mode: int) -> None:
    """Choose what a missing or taken id does: 0 skips the command, 1 also warns, 2 is an error.

    A skipped command gives 0. At first the mode is 2, or 1 if the main file ends in `.agc`.
    """
    game.error_mode = within(mode, IGNORE, STOP)


_reading("GetErrorMode", lambda game: game.error_mode, int, "Give the mode of `SetErrorMode`.")
_reading("GetLastError", lambda game: game.last_error, str, "Give why a command was last skipped.")


@command("GetErrorOccurred")
def error_occurred(game: GameState) -> bool:
    """Give 1 if a command was skipped since this was last asked."""
    occurred, game.error_occurred = game.error_occurred, False
    return occurred
