"""Matches the files that an editor names with the sources of programs."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from tercet.errors import Error
from tercet.loading.compiling import read_source
from tercet.source.size import COMMAND_LIMIT
from tercet.source.text import Source, Span
from tercet.tools.debug.protocol import Message, Refusal


class Sources:
    def __init__(self) -> None:
        self.first_line = self.first_column = 1
        self.uris = False
        self.recorded = False
        """Whether names are those of another machine, so that only the texts can tell."""
        self._paths: dict[str, str] = {}
        """The editor's files, by their texts."""
        self._spellings: dict[str, str] = {}
        """How it spells each real path."""
        self._homes: dict[Source, str | int] = {}
        self._references: dict[str, int] = {}

    def home_of(self, given: Message) -> str | int:
        """Return the real path or the reference that stands for one of the editor's sources."""
        if reference := given.get("sourceReference"):
            return int(reference)
        return self.know(url2pathname(urlparse(given["path"]).path) if self.uris else given["path"])

    def know(self, path: str) -> str:
        real = os.path.realpath(path)
        if real not in self._spellings:
            self._spellings[real], self._homes = os.path.abspath(path), {}
            self._read(real)
        return real

    def _read(self, path: str) -> None:
        if os.path.isfile(path):
            with suppress(OSError, Error):
                self._paths.setdefault(read_source(path, None, COMMAND_LIMIT).text, path)

    def home(self, source: Source) -> str | int:
        if source not in self._homes:
            self._homes[source] = self._find(source)
        return self._homes[source]

    def _find(self, source: Source) -> str | int:
        if not self.recorded:
            return os.path.realpath(source.name)
        with suppress(ValueError):  # The name may hold a NUL.
            self._read(os.path.realpath(source.name))
        found = self._paths.get(source.text)
        return found or self._references.setdefault(source.text, len(self._references) + 1)

    def text(self, reference: int) -> str:
        if not 0 < reference <= len(self._references):
            raise Refusal("There is no such source")
        return [*self._references][reference - 1]

    def place(self, span: Span) -> dict[str, Any]:
        source: Message = {"name": os.path.basename(span.source.name)}
        if isinstance(home := self.home(span.source), int):
            source["sourceReference"] = home
        else:
            path = os.path.abspath(span.source.name) if not self.recorded else home
            path = self._spellings.get(home, path)
            source["path"] = Path(path).as_uri() if self.uris else path
        before = span.source.line(span.line)[: span.column - 1]
        column = len(before.encode("utf-16-le", "surrogatepass")) // 2 + self.first_column
        return {"source": source, "line": span.line - 1 + self.first_line, "column": column}
