"""One program as the tools see it: compiled once, and checked when its findings are asked for."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tercet.interop.api import Api
from tercet.interop.binding import bind
from tercet.languages.contract import Language
from tercet.loading.compiling import Reader, compile_source
from tercet.runtime.host import Host
from tercet.source.diagnostics import Diagnostic
from tercet.source.size import COMMAND_LIMIT
from tercet.source.symbols import Index, Symbol
from tercet.source.text import Source
from tercet.tools.check.classes import class_members
from tercet.tools.check.flow import Flow
from tercet.tools.check.members import Members
from tercet.tools.check.silencing import unsilenced
from tercet.tools.check.unused import unused_names


class Setup(NamedTuple):
    """What a program is checked against."""

    language: Language
    host: Host
    members: tuple[Symbol, ...] = ()
    """The attributes and methods of the host's classes."""
    embedded: bool = False
    """Whether the host is the user's own, which may call any top-level function by its name."""

    @classmethod
    def of(cls, language: Language, api: Api | None, *, embedded: bool = False) -> "Setup":
        host, classes, *_ = bind(api or Api(), language)
        return cls(language, host, tuple(class_members(classes)), embedded)


class Checked:
    def __init__(
        self, source: Source, setup: Setup, reader: Reader, limit: int = COMMAND_LIMIT
    ) -> None:
        self.source = source
        self.setup = setup
        self.reader = reader
        self.compilation = compile_source(
            source, setup.language, setup.host, reader, symbols=True, limit=limit
        )
        self.index = self.compilation.symbols or Index()

    @property
    def failed(self) -> bool:
        return self.compilation.failed

    @cached_property
    def members(self) -> Members:
        return Members(self.index, self.setup.language, self.setup.members)

    @cached_property
    def findings(self) -> list[Diagnostic]:
        """Return all that there is to say and that no comment silences, main file first."""
        return arranged(self.unfiltered, self.source, self.setup.language)

    @cached_property
    def unfiltered(self) -> list[Diagnostic]:
        said = self.compilation.diagnostics
        # Each mistake is reported once, and the compiler knows most about it.
        lines = {(found.span.source, found.span.line) for found in said}
        own = {
            (found.code, found.span.source, found.span.start): found
            for found in self._analyse()
            if (found.span.source, found.span.line) not in lines
        }
        return [*said, *own.values()]

    def _analyse(self) -> Iterator[Diagnostic]:
        # A line that could not be read may be the one that uses a name, or that assigns it.
        if self.failed or self.compilation.module is None:
            return
        flow = Flow(self.compilation.module, self.index, self.setup.host)
        yield from flow.findings()
        yield from self.members.findings()
        yield from unused_names(
            self.index, self.source, flow.demanded(), embedded=self.setup.embedded
        )


def arranged(findings: list[Diagnostic], main: Source, language: Language) -> list[Diagnostic]:
    """Drop what comments silence, and put the rest in the order of the text."""

    def place(found: Diagnostic) -> tuple[bool, str, int, str]:
        return found.span.source is not main, found.span.source.name, found.span.start, found.code

    return sorted(unsilenced(findings, language), key=place)
