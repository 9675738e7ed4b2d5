"""The core commands. Importing a module of them adds them to `COMMANDS` or `METHODS`."""

from tercet.languages.aukimi.library import (  # noqa: F401
    arrays,
    collections,
    json,
    maths,
    searching,
    strings,
    system,
)
from tercet.languages.aukimi.library.command import COMMANDS, METHODS

__all__ = ["COMMANDS", "METHODS"]
