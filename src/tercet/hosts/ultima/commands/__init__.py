"""The `UO.` commands. Each is a function of the world, whose docstring is for script authors."""

from tercet.hosts.ultima.commands import (
    actions,
    character,
    control,
    equipment,
    finding,
    gumps,
    journal,
    moving,
    objects,
    speech,
    staging,
    targeting,
    walking,
)
from tercet.hosts.ultima.commands.table import COMMANDS

__all__ = [
    "COMMANDS", "actions", "character", "control", "equipment", "finding", "gumps", "journal",
    "moving", "objects", "speech", "staging", "targeting", "walking",
]  # fmt: skip
