"""From text to a module and its diagnostics. A mistake in a script raises nothing here."""

import os
import posixpath
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from tercet.errors import LoadError, UsageError
from tercet.ir.ops import Module
from tercet.languages import NAMES, SUFFIXES, language_named
from tercet.languages.contract import Context, Includes, Language
from tercet.loading.decoding import UndecodableError, decode
from tercet.loading.folders import split_path
from tercet.runtime.host import FileRefused, Folder, Host
from tercet.source.collector import collector_paused
from tercet.source.diagnostics import Abandoned, Diagnostic, Fix, Report
from tercet.source.limits import MAX_FILES, MAX_SOURCE_LENGTH
from tercet.source.recursion import TooDeepError, with_frames
from tercet.source.symbols import Index
from tercet.source.text import Source, Span

if TYPE_CHECKING:
    from tercet.languages.prompting import Prompt

Reader: TypeAlias = Callable[[str], tuple[str, str]]
"""Takes a path in the granted folder; gives its one spelling and its text, or `FileRefused`."""

_MAX_SOURCE_BYTES = 4 * MAX_SOURCE_LENGTH
_TOO_LONG = f"A program may have at most {MAX_SOURCE_LENGTH:,} characters, with all it includes"


class Compilation(NamedTuple):
    module: Module | None
    """`None` if compiling was abandoned. With errors it must never run."""
    diagnostics: list[Diagnostic]
    symbols: Index | None
    included: dict[str, tuple[str, str]]
    """All that the reader gave, by what it was asked for."""

    @property
    def failed(self) -> bool:
        return any(found.severity == "error" for found in self.diagnostics)


def compile_source(
    source: Source,
    language: "Language | Prompt",
    host: Host,
    reader: Reader,
    *,
    place: str | None = None,
    symbols: bool = False,
    reloading: bool = False,
) -> Compilation:
    """Compile `source`, whose own path for `reader` is `place`: by default, at the top."""
    report = Report()
    index = Index() if symbols else None
    includes = _Includes(source, place or os.path.basename(source.name), reader)
    start = Span(source, 0, 0)
    module = None
    if len(source.text) > MAX_SOURCE_LENGTH:
        report.error("source-too-long", _TOO_LONG, start)
    else:
        try:
            context = Context(source, host, includes, report, index, reloading)
            with collector_paused():
                module = with_frames(language.compile, context)
        except Abandoned:
            pass
        except TooDeepError:
            fix = Fix("Split the deepest expression or block into smaller ones")
            message = "The program is nested too deeply"
            report.diagnostics.append(Diagnostic("nested-too-deeply", message, start, fix))
    order = {each: rank for rank, each in enumerate(includes.places)}
    diagnostics = sorted(
        report.diagnostics, key=lambda found: (order.get(found.span.source, 0), found.span.start)
    )
    return Compilation(module, diagnostics, index, includes.read)


class _Includes(Includes):
    def __init__(self, main: Source, place: str, reader: Reader) -> None:
        self._main = main
        self._reader = reader
        self._sources = {place: main}
        self._length = len(main.text)
        self.places = {main: place}
        self.read: dict[str, tuple[str, str]] = {}

    def open(self, path: str, beside: Source) -> Source:
        home = posixpath.dirname(self.places[self._main])
        folder = posixpath.dirname(self.places.get(beside, self.places[self._main]))
        wanted = "/".join(split_path(posixpath.join(folder, path.replace("\\", "/"))))
        if wanted in self._sources:
            return self._sources[wanted]
        place, text = self.read.get(wanted) or self._reader(wanted)
        if place in self._sources:
            self.read[wanted] = place, self._sources[place].text
            return self._sources[place]
        if len(self._sources) >= MAX_FILES:
            raise FileRefused(f"A program may have at most {MAX_FILES} files")
        relative = posixpath.relpath(f"/{place}", f"/{home}")
        source = Source(os.path.normpath(os.path.join(self._main.name, os.pardir, relative)), text)
        self._length += len(source.text)
        if self._length > MAX_SOURCE_LENGTH:
            raise FileRefused(_TOO_LONG)
        self.read[wanted] = place, source.text
        self._sources[place] = source
        self.places[source] = place
        return source


def folder_reader(folder: Folder, encoding: str | None = None) -> Reader:
    def read(path: str) -> tuple[str, str]:
        place = folder.locate(path)
        try:
            return place, decode(folder.read(None, place, _MAX_SOURCE_BYTES), encoding)
        except UndecodableError as error:
            raise FileRefused(f"Cannot read `{path}`. {error.message}", error.hint) from None

    return read


def read_source(path: str, encoding: str | None = None) -> Source:
    """Read a main file. Raise `OSError` if that fails, and `LoadError` if it holds no text."""
    with open(path, "rb") as file:
        # Asking for the most at once would set that much memory aside.
        data = file.read(1 << 20)
        if len(data) == 1 << 20:
            data += file.read(_MAX_SOURCE_BYTES)
    if len(data) > _MAX_SOURCE_BYTES:
        raise LoadError([Diagnostic("source-too-long", _TOO_LONG, Span(Source(path, ""), 0, 0))])
    try:
        return Source(path, decode(data, encoding))
    except UndecodableError as error:
        source = Source(path, error.before)
        span = Span(source, len(source.text), len(source.text))
        raise LoadError([Diagnostic("encoding", error.message, span, Fix(error.hint))]) from None


def choose_language(name: str | None, path: str = "") -> Language:
    """Return the language called `name`, or else the one that the suffix of `path` stands for."""
    choices = ", ".join(NAMES)
    name = name or SUFFIXES.get(os.path.splitext(path)[1].lower())
    if name is None:
        raise UsageError(
            f"Cannot tell the language of `{path}` from its suffix. Name it with --lang"
            f" (in Python, lang=): one of {choices}"
        )
    if name not in NAMES:
        raise UsageError(f"There is no language `{name}`. Choose one of {choices}")
    return language_named(name)
