"""The way from a game to its player. Each device is opened, and pygame imported, at first need."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

import tercet
from tercet.hosts.game.game import Game

if TYPE_CHECKING:
    from tercet.hosts.game.devices.speakers import Speakers
    from tercet.hosts.game.devices.window import Window


def require_pygame(purpose: str) -> None:
    # The greeting would land in the script's output, and SDL would make Ctrl-C a mere event.
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    try:
        import_module("pygame")
    except ImportError:
        raise tercet.UsageError(
            f"{purpose} needs pygame-ce, the `game` extra. To install it, run"
            ' `pip install ".[game]"` in the folder of Tercet\'s source'
        ) from None


def screenshot(game: Game) -> bytes:
    """Return the scene as a PNG of the window's size. It needs no display."""
    require_pygame("A screenshot")
    from tercet.hosts.game.devices.painter import as_png

    return as_png(game.scene, game.warn)


class Outlet:
    """A window and speakers."""

    def __init__(self) -> None:
        self._window: Window | None = None
        self._speakers: Speakers | None = None

    @property
    def closed(self) -> bool:
        """Whether the player has closed the window."""
        return self._window is not None and self._window.closed

    def listen(self, game: Game) -> None:
        if self._window is not None:
            self._window.listen(game.controls, game.scene)

    def present(self, game: Game) -> None:
        if self._window is None and game.scene.wants_window:
            require_pygame("A game in a window")
            from tercet.hosts.game.devices.window import Window

            self._window = Window()
        if self._speakers is None and (game.audio.cues or game.audio.music):
            require_pygame("Sound")
            from tercet.hosts.game.devices.speakers import Speakers

            self._speakers = Speakers(game.warn)
        if self._window is not None:
            self._window.show(game.scene, game.warn)
        if self._speakers is not None:
            self._speakers.play(game.audio, game.warn)

    def close(self) -> None:
        for device in (self._window, self._speakers):
            if device is not None:
                device.close()
        self._window = self._speakers = None
