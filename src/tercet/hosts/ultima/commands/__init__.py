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
    injection,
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

# The reference lists the groups in this order.
__all__ = [  # noqa: RUF022
    "COMMANDS", "objects", "character", "skills", "status", "finding", "finding_creatures",
    "finding_lists", "targeting", "picking", "actions", "menus", "moving", "dragging", "equipment",
    "walking", "steps", "routes", "journal", "journal_lines", "speech", "gumps", "gumps_replies",
    "control", "subs", "api_names", "staging", "injection",
]  # fmt: skip
