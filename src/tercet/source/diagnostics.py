"""Diagnostics as data. The terminal and the editor render the same records."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from tercet.source.limits import MAX_ERRORS
from tercet.source.rendering import STYLES, Line, advice, excerpt, heading, plain
from tercet.source.text import Span, printable

# Spelling hints cost time for each candidate, and a generated file can hold any number.
_MAX_CANDIDATES = 2000
_MAX_HINTED_LENGTH = 64
_MAX_CHARACTERS = 20_000
_MAX_FINALISTS = 8


class Fix(NamedTuple):
    """Advice, with the edit that carries it out where there is one.

    A `safe` edit is the only sensible reading, so a tool may apply it unasked.
    """

    message: str
    span: Span | None = None
    replacement: str = ""
    safe: bool = False


class Diagnostic(NamedTuple):
    code: str
    message: str
    span: Span
    fix: Fix | None = None
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        return f"{self.span}: {self.severity}: {printable(self.message)}"

    def render(self) -> str:
        """Word it as the command does: with its line of source, a marker, and its fix."""
        return plain(self.lines())

    def lines(self) -> Iterator[Line]:
        style = STYLES[self.severity]
        title = heading(str(self.span), self.severity, style, self.message)
        yield [*title, (f" [{self.code}]", "dim")]
        yield from excerpt(self.span, style)
        if self.fix is not None:
            yield advice(self.fix.message)


class Abandoned(Exception):
    """Compiling cannot go on. The reason has been reported."""


class Report:
    """The diagnostics of one compilation."""

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.errors = 0
        self._seen: set[tuple[str, str, int]] = set()

    def add(self, diagnostic: Diagnostic) -> None:
        """Keep `diagnostic`, unless the same thing was already said of the same place."""
        key = (diagnostic.code, diagnostic.span.source.name, diagnostic.span.start)
        if key in self._seen:
            return
        self._seen.add(key)
        self.diagnostics.append(diagnostic)
        if diagnostic.severity == "error":
            self.errors += 1
            if self.errors >= MAX_ERRORS:
                raise Abandoned

    def error(self, code: str, message: str, span: Span, fix: Fix | None = None) -> None:
        self.add(Diagnostic(code, message, span, fix))

    def warn(self, code: str, message: str, span: Span, fix: Fix | None = None) -> None:
        self.add(Diagnostic(code, message, span, fix, "warning"))

    def abandon(self, code: str, message: str, span: Span, fix: Fix | None = None) -> Abandoned:
        """Report an error that ends the compilation, and return the exception to raise."""
        self.error(code, message, span, fix)
        return Abandoned()


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that `name` most likely misspells."""
    from difflib import SequenceMatcher, get_close_matches

    if len(name) > _MAX_HINTED_LENGTH:
        return None
    near = (c for c in islice(candidates, _MAX_CANDIDATES) if len(c) <= 2 * len(name) and c != name)
    folded = {c.lower(): c for c in islice(near, _MAX_CHARACTERS // (len(name) or 1))}
    matcher = SequenceMatcher(b=name.lower())

    def shared_letters(candidate: str) -> float:
        matcher.set_seq1(candidate)
        return matcher.quick_ratio()

    finalists = sorted(folded, key=shared_letters)[-_MAX_FINALISTS:]
    matches = get_close_matches(name.lower(), finalists, n=1, cutoff=0.7)
    return folded[matches[0]] if matches else None


def respelling(name: str, span: Span, candidates: Iterable[str]) -> Fix | None:
    match = nearest(name, candidates)
    return Fix(f"Did you mean `{match}`?", span, match) if match else None
