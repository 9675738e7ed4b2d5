"""One game's world, and the commands that act on it."""

import os
import warnings
from collections.abc import Callable

import tercet
from tercet.hosts.game import commands, limits
from tercet.hosts.game.controls import Controls
from tercet.hosts.game.entities import Cast, Entity
from tercet.hosts.game.media import Audio, Library
from tercet.hosts.game.saves import Saves
from tercet.hosts.game.scene import Scene


class Game:
    """Give `api` to an engine, and let a `Director` play the frames.

    Media and attached scripts come from `home`, or else from the engine's granted folder.
    `on_warning` hears once of each thing that went wrong without stopping the game.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        on_warning: Callable[[str], object] = warnings.warn,
    ) -> None:
        self.scene = Scene()
        self.controls = Controls()
        self.audio = Audio()
        self.cast = Cast(self.scene)
        folder = None if home is None else tercet.Folder(home, writable=False)
        self.library = Library(folder, self.warn)
        self.saves = Saves(self.library)
        self.error_mode = commands.STOP
        self._on_warning = on_warning
        self._warned: set[str] = set()
        self.api = tercet.Api()
        self.api.expose(Entity, read=["name", "id"])
        commands.offer(self)

    def warn(self, message: str) -> None:
        if message not in self._warned and len(self._warned) < limits.MAX_WARNINGS:
            self._warned.add(message)
            self._on_warning(message)
