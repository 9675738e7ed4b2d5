"""Diagnostics as data. The terminal and the editor render the same records."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from tercet.source.limits import MAX_ERRORS
from tercet.source.rendering import STYLES, Line, advice, excerpt, heading, plain
from tercet.source.text import Span, printable

# Spelling hints cost time for each candidate, and a generated file can hold any number. The 2D
# engine alone has 2,000 names.
_MAX_CANDIDATES = 5000
_MAX_HINTED_LENGTH = 64
_LONG_NAME = 7

_GARBLING = ("syntax", "missing-out-list", "empty-argument", "unknown-directive")
_ABOUT_A_NAME = (
    "unknown-name", "undeclared", "undeclared-variable", "unknown-type", "bad-type",
    "unknown-field", "unknown-label", "argument-count",
)  # fmt: skip
_WORD = re.compile(r"\w+")


class Fix(NamedTuple):
    """Advice, with the edit that carries it out where there is one.

    A `safe` edit is the only sensible reading of the text around it. A tool may apply it unasked,
    once it has seen that the whole program bears it out.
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
        self._garbled: set[tuple[str, int]] = set()
        """The lines that could not be read."""
        self._garbled_words: dict[str, Span] = {}

    def add(self, diagnostic: Diagnostic) -> None:
        """Keep `diagnostic`, unless it was already said, or may only follow from a garbled line."""
        key = (diagnostic.code, diagnostic.span.source.name, diagnostic.span.start)
        if key in self._seen:
            return
        self._seen.add(key)
        if not self._follows(diagnostic):
            self.diagnostics.append(diagnostic)
        if diagnostic.severity == "error":
            self.errors += 1
            if self.errors >= MAX_ERRORS:
                raise Abandoned

    def _follows(self, diagnostic: Diagnostic) -> bool:
        """The rest of a garbled line is skipped, with whatever names it was to declare."""
        code, span = diagnostic.code, diagnostic.span
        if code in _GARBLING and diagnostic.severity == "error":
            source, line = span.source, span.line
            if (source.name, line) in self._garbled:
                return True
            self._garbled.add((source.name, line))
            self._garbled_words |= dict.fromkeys(_WORD.findall(source.line(line).lower()), span)
        elif code in _ABOUT_A_NAME and self._garbled:
            names = _WORD.findall(span.text.partition("(")[0].lower())[-2:]
            for place in filter(None, map(self._garbled_words.get, names)):
                # What stands after the mistake on its own line was read once the parser recovered.
                if (place.source, place.line) != (
                    span.source,
                    span.line,
                ) or span.start < place.start:
                    return True
        return False

    def error(self, code: str, message: str, span: Span, fix: Fix | None = None) -> None:
        self.add(Diagnostic(code, message, span, fix))

    def warn(self, code: str, message: str, span: Span, fix: Fix | None = None) -> None:
        self.add(Diagnostic(code, message, span, fix, "warning"))

    def abandon(self, code: str, message: str, span: Span, fix: Fix | None = None) -> Abandoned:
        """Report an error that ends the compilation, and return the exception to raise."""
        self.error(code, message, span, fix)
        return Abandoned()


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that `name` most likely misspells.

    A slip is a character added, dropped or changed, or two swapped. A name may have one, or two if
    it is long. Letter case, underscores and a sigil count for less.
    """
    if len(name) > _MAX_HINTED_LENGTH:
        return None
    written = _letters(name)
    used = set(written)
    best: tuple[tuple[int, bool, int], str] | None = None
    for candidate in islice(candidates, _MAX_CANDIDATES):
        if len(candidate) > 2 * len(name) + 2 or candidate == name:
            continue
        known = _letters(candidate)
        longest = max(len(written), len(known))
        allowed = 2 if min(len(written), len(known)) >= _LONG_NAME else int(longest > 2)
        if abs(len(written) - len(known)) > allowed or len(used - set(known)) > allowed:
            continue
        slips = next((n for n in range(allowed + 1) if _within(written, known, n)), None)
        reordered = sorted(written) == sorted(known)
        # With another first letter, a short word is another word: `Gain` is no slip for `main`.
        other_word = longest < 5 and written[:1] != known[:1] and not reordered
        if slips is not None and not other_word:
            rank = slips, not reordered, -_shared(name.lower(), candidate.lower())
            best = (rank, candidate) if best is None or rank < best[0] else best
    return best[1] if best else None


def _letters(name: str) -> str:
    return name.lower().rstrip("$#%&").replace("_", "")


def _shared(one: str, other: str) -> int:
    """Return the length of the start that both have."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _within(one: str, other: str, slips: int) -> bool:
    if not slips or abs(len(one) - len(other)) > slips:
        return one == other
    same = _shared(one, other)
    one, other = one[same:], other[same:]
    rests = [(one[1:], other[1:]), (one[1:], other), (one, other[1:])]
    if one[1::-1] == other[:2]:
        rests.append((one[2:], other[2:]))
    return any(_within(*rest, slips - 1) for rest in rests)


def respelling(name: str, span: Span, candidates: Iterable[str]) -> Fix | None:
    match = nearest(name, candidates)
    return Fix(f"Did you mean `{match}`?", span, match) if match else None
