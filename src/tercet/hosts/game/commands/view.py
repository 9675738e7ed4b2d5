"""The camera. It moves sprites, texts and edit boxes that are not fixed to the screen."""

from functools import partial

from tercet.hosts.game.commands import command
from tercet.hosts.game.commands.settings import reading
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import finite

_MAX_ZOOM = 100_000

_reading = partial(reading, __name__)


@command("SetViewOffset")
def set_offset(game: GameState, x: float, y: float) -> None:
    """Show this point of the world at the screen's top left corner, before any zoom."""
    screen = game.scene.screen
    screen.view_x, screen.view_y = finite(x), finite(y)


_reading("GetViewOffsetX", lambda game: game.scene.screen.view_x, float, "Give the view's offset.")
_reading("GetViewOffsetY", lambda game: game.scene.screen.view_y, float, "Give the view's offset.")


@command("SetViewZoom")
def set_zoom(game: GameState, zoom: float) -> None:
    """Show the world this many times as large."""
    game.scene.screen.zoom = min(max(finite(zoom), 1 / _MAX_ZOOM), _MAX_ZOOM)


_reading("GetViewZoom", lambda game: game.scene.screen.zoom, float, "Give the view's zoom.")


@command("SetViewZoomMode")
def set_zoom_mode(game: GameState, mode: bool) -> None:
    """Zoom about the screen's top left corner with 0, as at first, or about its centre with 1."""
    game.scene.screen.zoom_on_centre = mode


_reading("GetViewZoomMode", lambda game: game.scene.screen.zoom_on_centre, bool, "Give that mode.")


@command("WorldToScreenX")
def to_screen_x(game: GameState, x: float) -> float:
    """Give where a place in the world is on the screen."""
    return game.scene.screen.to_screen(x, 0)[0]


@command("WorldToScreenY")
def to_screen_y(game: GameState, y: float) -> float:
    """Give where a place in the world is on the screen."""
    return game.scene.screen.to_screen(0, y)[1]


@command("ScreenToWorldX")
def to_world_x(game: GameState, x: float) -> float:
    """Give where a place on the screen, such as the pointer's, is in the world."""
    return game.scene.screen.to_world(x, 0)[0]


@command("ScreenToWorldY")
def to_world_y(game: GameState, y: float) -> float:
    """Give where a place on the screen, such as the pointer's, is in the world."""
    return game.scene.screen.to_world(0, y)[1]
