"""The library: read-only dicts of functions, each imported when a script first names it."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any, cast

from tercet.languages.scscript.values.objects import Builtin, Namespace
from tercet.source.symbols import Symbol

GROUPS = {
    "Show": "show",
    "Sys": "system",
    "Str": "strings",
    "Math": "maths",
    "Arr": "arrays",
    "Dict": "dicts",
    "Json": "json",
    "Task": "tasks",
    "File": "files",
}
_NOTHING = Namespace("")


def _module(group: str) -> ModuleType:
    return import_module(f"{__name__}.{GROUPS[group]}")


def namespace(name: str) -> Namespace:
    """Return the library's dict of this name, or an empty one."""
    if name not in GROUPS:
        return _NOTHING
    return cast(Namespace, _module(name).GROUP.namespace)


def describe(name: str, value: Any, parent: Symbol | None) -> Symbol:
    """Make the symbol of a dict, a function or a constant from outside the script."""
    if type(value) is Builtin:
        return replace(value.declaration.symbol, kind="function", parent=parent)
    if parent is not None and type(value) is not Namespace:
        signature = f"{parent.name}.{name}"
        return Symbol(name, "constant", parent=parent, signature=signature, doc=f"{value}.")
    symbol = Symbol(name, "module", parent=parent, signature=name)
    if parent is None and name in GROUPS:
        symbol.doc = _module(name).__doc__ or ""
    return symbol


def symbols() -> Iterator[Symbol]:
    for group in GROUPS:
        members = namespace(group)
        parent = describe(group, members, None)
        yield parent
        for name, value in members.items():
            yield replace(describe(name, value, parent), topic=f"{group}. {parent.doc}")
