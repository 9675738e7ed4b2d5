"""Completes the names that a session knows, and its language's keywords."""

import re
from collections.abc import Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from tercet.source.symbols import Symbol
from tercet.source.text import printable
from tercet.tools.highlighting import classify
from tercet.tools.repl.session import Session

_MAX_WORD = 200


class Names(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        before = document.text_before_cursor
        classes = [class_ for _, _, class_ in classify(self._session.language, before)]
        match = re.search(r"#?[\w.]*\Z", before[-_MAX_WORD:])
        if not classes or match is None or classes[-1] in ("string", "comment", "number"):
            return
        word = match[0]
        owner, dot, start = word.rpartition(".")
        symbols = list(self._session.symbols())
        found: dict[str, str] = {}
        for symbol in symbols:
            path = _path(symbol)
            if path is not None and path.lower().startswith(word.lower()):
                # A path is completed one part at a time.
                part, more, _rest = path[len(owner + dot) :].partition(".")
                found.setdefault(path[: len(owner + dot)] + part, "" if more else symbol.signature)
        if not dot:
            keywords = self._session.language.keywords()
            found |= {each: "" for each in keywords if each.lower().startswith(word.lower())}
        elif not found:
            # What a variable holds is not known, so any type's members may follow it.
            for symbol in symbols:
                if _path(symbol) is None and symbol.name.lower().startswith(start.lower()):
                    found.setdefault(f"{owner}.{symbol.name}", symbol.signature)
        for text in sorted(found, key=str.lower):
            shown = text[len(owner + dot) :]
            yield Completion(text, -len(word), shown, printable(found[text]))


def _path(symbol: Symbol) -> str | None:
    """Return the name with all that must stand before it, or `None` for a member of a value."""
    if symbol.kind in ("method", "field"):
        return None
    return symbol.name if symbol.parent is None else f"{_path(symbol.parent)}.{symbol.name}"
