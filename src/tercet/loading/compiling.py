"""From text to a module and its diagnostics. A mistake in a script raises nothing here."""

import os
import posixpath
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from tercet.errors import LoadError, UsageError
from tercet.ir.ops import Module
from tercet.languages import NAMES, SUFFIXES, language_named
from tercet.languages.contract import Context, Includes, Language
from tercet.loading.decoding import UndecodableError, decode
from tercet.loading.events import check_handlers
from tercet.loading.folders import split_path
from tercet.runtime.host import FileRefused, Folder, Host
from tercet.source import size
from tercet.source.collector import collector_paused
from tercet.source.diagnostics import Abandoned, Diagnostic, Fix, Report
from tercet.source.limits import MAX_FILES
from tercet.source.recursion import TooDeepError, with_frames
from tercet.source.scanner import Scanner
from tercet.source.size import COMMAND_LIMIT, Size, TooLargeError
from tercet.source.symbols import Index
from tercet.source.text import Source, Span, clip

if TYPE_CHECKING:
    from tercet.languages.prompting import Prompt

Reader: TypeAlias = Callable[[str], tuple[str, str]]
"""Takes a path in the granted folder; gives its one spelling and its text, or `FileRefused`."""

_BYTES_PER_UNIT = 4 * size.CHARACTERS_PER_UNIT


class Compilation(NamedTuple):
    module: Module | None
    """`None` if compiling was abandoned. With errors it must never run."""
    diagnostics: list[Diagnostic]
    symbols: Index | None
    included: dict[str, tuple[str, str]]
    """All that the reader gave, by what it was asked for."""
    size: int
    """As `Limits.source` counts it."""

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
    debugging: bool = False,
    limit: int = COMMAND_LIMIT,
) -> Compilation:
    """Compile `source`, whose own path for `reader` is `place`: by default, at the top."""
    report = Report()
    index = Index() if symbols else None
    includes = _Includes(
        source, place or os.path.basename(source.name), reader, language.scanner(), Size(limit)
    )
    module = None
    try:
        includes.measure(source)
        context = Context(
            source, host, includes, report, includes.size, index, reloading, debugging
        )
        with collector_paused():
            module = with_frames(language.compile, context)
        if host.events and isinstance(language, Language) and not report.errors:
            check_handlers(module, language, host, report)
    except Abandoned:
        pass
    except TooLargeError as error:
        report.diagnostics.append(_too_large(limit, error.span))
    except TooDeepError:
        fix = Fix("Split the deepest expression or block into smaller ones")
        message, start = "The program is nested too deeply", Span(source, 0, 0)
        report.diagnostics.append(Diagnostic("nested-too-deeply", message, start, fix))
    order = {each: rank for rank, each in enumerate(includes.places)}
    diagnostics = sorted(
        report.diagnostics, key=lambda found: (order.get(found.span.source, 0), found.span.start)
    )
    return Compilation(module, diagnostics, index, includes.read, limit - includes.size.left)


def _too_large(limit: int, span: Span) -> Diagnostic:
    message = f"The program, with all that it expands to, is over its size limit of {limit:,}"
    fix = Fix("Split it into several scripts, or have the host raise `Limits(source=)`")
    return Diagnostic("source-too-long", message, span, fix)


class _Includes(Includes):
    def __init__(
        self, main: Source, place: str, reader: Reader, scanner: Scanner, so_far: Size
    ) -> None:
        self.size = so_far
        self._scanner = scanner
        self._main = main
        self._reader = reader
        self._sources = {place: main}
        self.places = {main: place}
        self.read: dict[str, tuple[str, str]] = {}

    def measure(self, source: Source) -> None:
        """Add a file's text and tokens to the size, which is far quicker than parsing them."""
        start = Span(source, 0, 0)
        self.size.add(len(source.text) // size.CHARACTERS_PER_UNIT, start)
        tokens = self._scanner.count(source.text, self.size.left // size.TOKEN)
        self.size.add(tokens * size.TOKEN, start)

    def open(self, path: str, beside: Source) -> Source:
        home = posixpath.dirname(self.places[self._main])
        folder = posixpath.dirname(self.places.get(beside, self.places[self._main]))
        wanted = "/".join(split_path(posixpath.join(folder, path.replace("\\", "/"))))
        if wanted in self._sources:
            return self._sources[wanted]
        if wanted not in self.read:
            self.size.add(size.FILE, Span(beside, 0, 0))
        place, text = self.read.get(wanted) or self._reader(wanted)
        if place in self._sources:
            if wanted not in self.read:  # Another spelling has had it read again.
                self.size.add(len(text) // size.CHARACTERS_PER_UNIT, Span(beside, 0, 0))
            self.read[wanted] = place, self._sources[place].text
            return self._sources[place]
        if len(self._sources) >= MAX_FILES:
            raise FileRefused(f"A program may have at most {MAX_FILES} files")
        relative = posixpath.relpath(f"/{place}", f"/{home}")
        source = Source(os.path.normpath(os.path.join(self._main.name, os.pardir, relative)), text)
        self.measure(source)
        self.read[wanted] = place, source.text
        self._sources[place] = source
        self.places[source] = place
        return source


def folder_reader(
    folder: Folder, encoding: str | None = None, limit: int = COMMAND_LIMIT
) -> Reader:
    def read(path: str) -> tuple[str, str]:
        place, data = folder.read_source(path, limit * _BYTES_PER_UNIT)
        try:
            return place, decode(data, encoding)
        except UndecodableError as error:
            raise FileRefused(f"Cannot read `{path}`. {error.message}", error.hint) from None

    return read


def with_modules(
    modules: Mapping[str, str] | None, otherwise: Reader, place: str | None = None
) -> Reader:
    """Answer first from the host's own texts, as if they lay beside the main file at `place`.

    One that has no suffix also goes by its name with any.
    """
    texts = {"/".join(split_path(n)): checked_text(text) for n, text in (modules or {}).items()}
    folded = {name.casefold(): name for name in texts}

    def read(path: str) -> tuple[str, str]:
        near = path.removeprefix(posixpath.dirname(place or "") + "/")
        for spelling in (near, posixpath.splitext(near)[0]):
            if name := spelling if spelling in texts else folded.get(spelling.casefold()):
                return posixpath.join(posixpath.dirname(place or ""), name), texts[name]
        try:
            return otherwise(path)
        except FileRefused as refusal:
            if texts:
                refusal.hint = f"The host offers {clip(', '.join(texts), 200)}"
            raise

    return read


def checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise UsageError("A script must be text here. For a file or its bytes, use `compile_file`")
    return text


def read_source(path: str, encoding: str | None = None, limit: int = COMMAND_LIMIT) -> Source:
    """Read a main file. Raise `OSError` if that fails, and `LoadError` if it holds no text."""
    pieces, room = [], limit * _BYTES_PER_UNIT
    with open(path, "rb") as file:
        # Asking for the most at once would set that much memory aside.
        while room >= 0 and (piece := file.read(1 << 20)):
            pieces.append(piece)
            room -= len(piece)
    if room < 0:
        raise LoadError([_too_large(limit, Span(Source(path, ""), 0, 0))])
    data = b"".join(pieces)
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
