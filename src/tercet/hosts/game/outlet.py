"""The way from a game to its player. Each device is opened, and pygame imported, at first need."""

from typing import TYPE_CHECKING

from tercet.hosts.game.extra import require_pygame
from tercet.hosts.game.game import Game

if TYPE_CHECKING:
    from tercet.hosts.game.devices.speakers import Speakers
    from tercet.hosts.game.devices.window import Window

_RESTART_KEY = 116


def screenshot(game: Game) -> bytes:
    """Return the scene as a PNG of the window's size. It needs no display."""
    require_pygame("A screenshot")
    from tercet.hosts.game.devices.painter import as_png

    return as_png(game.scene, game.warn)


class Outlet:
    """A window and speakers."""

    def __init__(self) -> None:
        self.notice = ""
        """Words to show over the game, such as an error."""
        self._restart = False
        self._window: Window | None = None
        self._speakers: Speakers | None = None

    @property
    def closed(self) -> bool:
        """Whether the player has closed the window."""
        return self._window is not None and self._window.closed

    def listen(self, game: Game) -> None:
        if self._window is not None:
            self._window.listen(game.controls, game.scene.screen)
            self._restart |= _RESTART_KEY in game.controls.pressed

    def take_restart(self) -> bool:
        """Return whether the player has pressed F5 since this was last asked."""
        asked, self._restart = self._restart, False
        return asked

    def present(self, game: Game) -> None:
        if self._window is None and game.scene.wants_window:
            require_pygame("A game in a window")
            from tercet.hosts.game.devices.window import Window

            self._window = Window()
        if self._speakers is None and (game.audio.voices or game.audio.music):
            require_pygame("Sound")
            from tercet.hosts.game.devices.speakers import Speakers

            self._speakers = Speakers(game.warn)
        if self._window is not None:
            self._window.show(game.scene, game.warn, self.notice)
        if self._speakers is not None:
            self._speakers.play(game.audio, game.warn)

    def close(self) -> None:
        for device in (self._window, self._speakers):
            if device is not None:
                device.close()
        self._window = self._speakers = None
