"""Parses a program: its main file, with each `Include` replaced by what that file declares."""

from typing import NamedTuple

from tercet.languages.contract import Context
from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.library import shipped
from tercet.languages.uo.syntax.declarations import FileParser
from tercet.languages.uo.syntax.tree import Item
from tercet.runtime.host import FileRefused
from tercet.source.diagnostics import Fix
from tercet.source.limits import MAX_INCLUDE_DEPTH
from tercet.source.recursion import recursive
from tercet.source.scanner import Token
from tercet.source.text import Source


class Parsed(NamedTuple):
    items: list[Item]
    explicit: frozenset[Source]
    """The files in which `Option Explicit` holds."""


def parse(context: Context, dialect: Dialect) -> Parsed:
    files = Files(context, dialect)
    items = files.parse(context.source, in_module=False)
    usual = files.explicit[context.source]
    strict = [file for file, own in files.explicit.items() if (usual if own is None else own)]
    return Parsed(items, frozenset(strict))


class Files:
    def __init__(self, context: Context, dialect: Dialect) -> None:
        self._context = context
        self._dialect = dialect
        self._open: list[Source] = []
        self.explicit: dict[Source, bool | None] = {}
        """What each file that has been parsed says for itself."""

    @recursive
    def parse(self, source: Source, *, in_module: bool) -> list[Item]:
        parser = FileParser(source, self._dialect, self._context.report, self.include)
        self._open.append(source)
        items = parser.items(in_module=in_module)
        self._open.pop()
        self.explicit[source] = parser.explicit
        return items

    def include(self, path: Token, *, in_module: bool) -> list[Item]:
        report = self._context.report
        if path.value[1:-1].strip() == "":
            report.error("bad-include", "`Include` needs the path of a file", path)
            return []
        try:
            source = self._find(path.value[1:-1], path.source)
        except FileRefused as refusal:
            fix = Fix(refusal.hint) if refusal.hint else None
            report.error("bad-include", refusal.message, path, fix)
            return []
        if source in self._open:
            fix = Fix("Move what both files need into a third")
            report.error("include-cycle", f"`{source.name}` includes itself", path, fix)
        elif source in self.explicit:
            pass
        elif len(self._open) > MAX_INCLUDE_DEPTH:
            message = f"Files include one another more than {MAX_INCLUDE_DEPTH} levels deep"
            raise report.abandon("too-deep", message, path, Fix("Include it from the main file"))
        else:
            return self.parse(source, in_module=in_module)
        return []

    def _find(self, path: str, beside: Source) -> Source:
        refusals = []
        for candidate in (path, f"Include/{path}"):
            try:
                return self._context.includes.open(candidate, beside)
            except FileRefused as refusal:
                if not refusal.missing:
                    raise
                refusals.append(refusal)
        source = shipped(path)
        if source is None:
            raise refusals[0]
        return source
