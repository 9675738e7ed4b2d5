"""The `UO.` commands. Each is a function of the world, whose docstring is for script authors."""

from tercet.hosts.ultima.commands import (
    actions,
    character,
    control,
    finding,
    journal,
    moving,
    staging,
    targeting,
)
from tercet.hosts.ultima.commands.table import COMMANDS

__all__ = [
    "COMMANDS", "actions", "character", "control", "finding", "journal", "moving", "staging",
    "targeting",
]  # fmt: skip
