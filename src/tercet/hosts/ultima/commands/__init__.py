"""The `UO.` commands. Each is a function of the world, whose docstring is for script authors."""

from tercet.hosts.ultima.commands import (
    actions,
    api_names,
    character,
    control,
    dragging,
    equipment,
    finding,
    finding_creatures,
    finding_lists,
    gumps,
    gumps_replies,
    journal,
    journal_lines,
    menus,
    moving,
    objects,
    picking,
    routes,
    skills,
    speech,
    staging,
    status,
    steps,
    subs,
    targeting,
    walking,
)
from tercet.hosts.ultima.commands.table import COMMANDS

__all__ = [
    "COMMANDS", "actions", "api_names", "character", "control", "dragging", "equipment", "finding",
    "finding_creatures", "finding_lists", "gumps", "gumps_replies", "journal", "journal_lines",
    "menus", "moving", "objects", "picking", "routes", "skills", "speech", "staging", "status",
    "steps", "subs", "targeting", "walking",
]  # fmt: skip
