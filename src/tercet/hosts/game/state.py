"""All that the commands of one game act on."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.audio import Audio
from tercet.hosts.game.controls import Controls
from tercet.hosts.game.entities import Cast
from tercet.hosts.game.geometry import Point
from tercet.hosts.game.ids import Table
from tercet.hosts.game.media import Library
from tercet.hosts.game.saves import Saves
from tercet.hosts.game.scene import Scene
from tercet.hosts.game.tweens import Tweens

IGNORE, WARN, STOP = range(3)
"""The modes of `SetErrorMode`."""


class RayHit(NamedTuple):
    fraction: float = 0.0
    sprite: int = 0
    x: float = 0.0
    y: float = 0.0
    normal_x: float = 0.0
    normal_y: float = 0.0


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
        self.memblocks = Table[bytearray]("memblock", limits.MAX_MEMBLOCKS)
        self.tweens = Tweens()
        self.appgamekit = False
        """Whether the main file ends in `.agc`."""
        self.error_mode = STOP
        self.last_error = ""
        self.error_occurred = False
        self.ray_hit = RayHit()
        self.gap: tuple[Point, Point] = ((0.0, 0.0), (0.0, 0.0))
        """The nearest points that `GetSpriteDistance` last found."""
        self.listings: dict[bool, Iterator[str]] = {}
        """The names that are left of the listing of folders, and of that of files."""
        self.queued_inputs: list[Callable[[], None]] = []
        """What a script's test has done to the controls, for the next frame."""
        self._on_warning = on_warning
        self._warned: set[str] = set()

    def follow_appgamekit(self) -> None:
        scene, self.appgamekit = self.scene, True
        # At first AppGameKit goes on after a mistake, and its screen fills the window.
        self.error_mode, scene.screen.aspect = WARN, -1.0
        # Its ids have no sign, so a negative one is only a large one.
        for table in (scene.images, scene.sprites, scene.texts):
            table.takes_negative = True
        scene.texts.takes_zero = True

    def warn(self, message: str) -> None:
        if message not in self._warned and len(self._warned) < limits.MAX_WARNINGS:
            self._warned.add(message)
            self._on_warning(message)
