"""The scope outside the globals: the library's names and the host's."""

from typing import Any

from tercet.languages.scscript import library
from tercet.languages.scscript.values.objects import Builtin, Granted, Namespace
from tercet.runtime.host import Host
from tercet.source.symbols import Symbol


class Provided:
    """One such name, with its dots. Its `value` is `None` if it is a variable of the host."""

    __slots__ = ("path", "symbol", "value")

    def __init__(self, path: str, value: Any, symbol: Symbol | None) -> None:
        self.path = path
        self.value = value
        self.symbol = symbol


class Outside:
    """The host's dotted names make dicts as the library's do. They may add to those, or replace."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._found: dict[str, Provided | None] = {}
        self._members: dict[str, dict[str, None]] = {}
        for path in (*host.functions, *host.variables):
            while path:
                path, _, name = path.rpartition(".")
                self._members.setdefault(path, {})[name] = None

    def members(self, path: str = "") -> list[str]:
        """Return the names that may follow `path` and a dot, or the first names of all."""
        own = library.namespace(path) if path else library.GROUPS
        return [*own, *self._members.get(path, ())]

    def find(self, path: str) -> Provided | None:
        if path not in self._found:
            self._found[path] = self._describe(path)
        return self._found[path]

    def _describe(self, path: str) -> Provided | None:
        if function := self._host.functions.get(path):
            return Provided(path, Granted(function), function.symbol)
        if symbol := self._host.variables.get(path):
            return Provided(path, None, symbol)
        if path in self._members:
            return Provided(path, self._merged(path), None)
        if path in library.GROUPS:
            return Provided(path, library.namespace(path), None)
        group, _, name = path.rpartition(".")
        value = library.namespace(group).get(name)
        return None if value is None else Provided(path, value, None)

    def _merged(self, path: str) -> Namespace:
        namespace = Namespace(path)
        for name in self.members(path):
            member = self.find(f"{path}.{name}")
            if member is not None and member.value is not None:
                namespace[name] = member.value
        return namespace

    def symbol(self, provided: Provided) -> Symbol:
        if provided.symbol is None:
            group, _, name = provided.path.rpartition(".")
            owner = self.find(group) if group else None
            parent = self.symbol(owner) if owner else None
            provided.symbol = library.describe(name, provided.value, parent)
        return provided.symbol


def is_get_args(provided: Provided | None) -> bool:
    return (
        provided is not None and provided.path == "Sys.GetArgs" and type(provided.value) is Builtin
    )
