"""One game: its state, and the `Api` of commands that act on it."""

import os
import warnings
from collections.abc import Callable

import tercet
from tercet.hosts.game import commands
from tercet.hosts.game.entities import Entity
from tercet.hosts.game.state import GameState


class Game(GameState):
    """Give `api` to an engine, and let a `Director` play the frames.

    Media and attached scripts come from `home`, or else from the engine's granted folder.
    `on_warning` hears once of each thing that went wrong without stopping the game.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        on_warning: Callable[[str], object] = warnings.warn,
    ) -> None:
        super().__init__(home, on_warning)
        self.api = tercet.Api()
        self.api.expose(Entity, read=["name", "id"])
        commands.offer(self, self.api)
