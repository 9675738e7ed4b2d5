"""A 2D game engine for scripts. Only its `devices` need pygame."""

from tercet.hosts.game.director import Director
from tercet.hosts.game.game import Game
from tercet.hosts.game.outlet import Outlet, screenshot

__all__ = ["Director", "Game", "Outlet", "screenshot"]
