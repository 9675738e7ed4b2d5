"""The `UO.` commands. Each is a function of the world, whose docstring is for script authors."""

from importlib import import_module
from pkgutil import iter_modules

from tercet.hosts.ultima.commands.table import COMMANDS
from tercet.hosts.ultima.unsimulated import UNSIMULATED

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
for _name in COMMANDS:
    UNSIMULATED.pop(_name, None)

__all__ = ["COMMANDS"]
