"""The paths in a file's include lines: where each leads, and how an unfinished one may go on."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from tercet.languages import SUFFIXES
from tercet.source.text import Span
from tercet.tools.check.files import path_of
from tercet.tools.lsp.names import Names

_DIRECTIVES = ("include", "#include", "#insert")
# Where uo looks as well.
_LIBRARY = "Include"


def _paths(names: Names) -> Iterator[Span]:
    """Yield each path without its quotes."""
    for word, path in zip(names.pieces, names.pieces[1:], strict=False):
        imports = word.text == "(" and word.source.text.endswith("Sys.Import", 0, word.start)
        named = imports or word.text.lower() in _DIRECTIVES
        if path.kind == "string" and named and word.line == path.line:
            closed = len(path.text) > 1 and path.text[-1] == path.text[0]
            yield Span(path.source, path.start + 1, path.end - closed)


def included_files(names: Names) -> Iterator[tuple[Span, str]]:
    """Yield each path that the compiler has found a file for, with that file."""
    home, own = path_of(names.program.source), path_of(names.source)
    if home is None or own is None:
        return
    home = os.path.dirname(home)
    folder = os.path.relpath(os.path.dirname(own), home).replace(os.sep, "/")
    read = names.program.compilation.included
    places = {place: place for place, _ in read.values()}
    places |= {wanted: place for wanted, (place, _) in read.items()}
    for span in _paths(names):
        for start in (folder, f"{folder}/{_LIBRARY}", "."):
            wanted = posixpath.normpath(f"{start}/{span.text}".replace("\\", "/"))
            if place := places.get(wanted) or places.get(f"{wanted}.scs"):
                yield span, os.path.realpath(os.path.join(home, place))
                break


def path_choices(names: Names, offset: int) -> tuple[Span, list[str]] | None:
    """In a path, return the part that is being typed and what it may be. A folder ends in `/`."""
    span = next((each for each in _paths(names) if each.start <= offset <= each.end), None)
    own = path_of(names.source)
    if span is None or own is None:
        return None
    typed = names.source.text[span.start : offset]
    part = re.split(r"[/\\]", typed)[-1]
    home = os.path.dirname(path_of(names.program.source) or own)
    folder = os.path.join(os.path.dirname(own), typed.removesuffix(part).replace("\\", "/"))
    suffixes = tuple(key for key, name in SUFFIXES.items() if name == names.language.name)
    found = []
    # A program includes only what is under its own folder.
    if os.path.join(os.path.realpath(folder), "").startswith(os.path.join(home, "")):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith(".") or os.path.realpath(entry.path) == own:
                    continue
                if entry.is_dir() or entry.name.lower().endswith(suffixes):
                    found.append(entry.name + "/" * entry.is_dir())
    return Span(names.source, offset - len(part), offset), sorted(found)
