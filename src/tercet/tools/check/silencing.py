"""Comments that silence warnings: `tercet: ignore[name, ...]` and `tercet: ignore-file[...]`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from tercet.languages.contract import Language
from tercet.source.diagnostics import Diagnostic
from tercet.source.text import Source
from tercet.tools.check.pieces import pieces

_DIRECTIVE = re.compile(r"\btercet:[ \t]*+ignore(-file)?+(?:[ \t]*+\[([\w, \t-]*+)\]|(?![\w\[-]))")
_WHOLE_FILE = 0
_EVERY_NAME = "*"


def unsilenced(findings: Iterable[Diagnostic], language: Language) -> Iterator[Diagnostic]:
    """An error is never silenced: the program would still not load."""
    silenced = cache(lambda source: _silenced(source, language))
    for found in findings:
        lines = silenced(found.span.source)
        names = lines[_WHOLE_FILE] | lines[found.span.line]
        if found.severity == "error" or names.isdisjoint((found.code, _EVERY_NAME)):
            yield found


def _silenced(source: Source, language: Language) -> defaultdict[int, set[str]]:
    """A comment speaks of its own line or, if it stands alone, of the next."""
    lines: defaultdict[int, set[str]] = defaultdict(set)
    if not _DIRECTIVE.search(source.text):
        return lines
    for piece in pieces(source, language):
        for match in _DIRECTIVE.finditer(piece.text) if piece.kind == "comment" else ():
            number, column = source.position(piece.start)
            if match[1]:
                number = _WHOLE_FILE
            elif not source.text[piece.start - column + 1 : piece.start].strip():
                number = source.position(piece.end)[0] + 1
            lines[number].update((match[2] or _EVERY_NAME).replace(",", " ").split())
    return lines
