"""All that the commands of one game act on."""

import os
from collections.abc import Callable

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.controls import Controls
from tercet.hosts.game.entities import Cast
from tercet.hosts.game.media import Audio, Library
from tercet.hosts.game.saves import Saves
from tercet.hosts.game.scene import Scene

IGNORE, WARN, STOP = range(3)
"""The modes of `SetErrorMode`."""


class GameState:
    def __init__(
        self,
        home: str | os.PathLike[str] | None,
        on_warning: Callable[[str], object],
    ) -> None:
        self.scene = Scene()
        self.controls = Controls()
        self.audio = Audio()
        self.cast = Cast(self.scene)
        folder = None if home is None else tercet.Folder(home, writable=False)
        self.library = Library(folder, self.warn)
        self.saves = Saves(self.library)
        self.error_mode = STOP
        self._on_warning = on_warning
        self._warned: set[str] = set()

    def warn(self, message: str) -> None:
        if message not in self._warned and len(self._warned) < limits.MAX_WARNINGS:
            self._warned.add(message)
            self._on_warning(message)
