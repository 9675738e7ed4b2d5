"""An offline Ultima Online world, in which `uo` and `injection` macros are tried out.

It is a model in this process, and never connects to a game.
"""

from tercet.hosts.ultima.host import Ultima
from tercet.hosts.ultima.plan import Plan
from tercet.hosts.ultima.reading import parse_world, read_world
from tercet.hosts.ultima.tables import WorldError
from tercet.hosts.ultima.world import World

__all__ = ["Plan", "Ultima", "World", "WorldError", "parse_world", "read_world"]
