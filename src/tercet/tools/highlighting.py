"""Classes each piece of a script's text for colour, by its language's own scanner."""

from collections.abc import Iterator
from functools import cache

from tercet.languages.contract import Language
from tercet.source.scanner import STRAY
from tercet.source.text import Source

_PUNCTUATION = frozenset("()[]{},;:.")


def classify(language: Language, text: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, the end and the class of pieces that together are all of `text`.

    The classes are `space`, `comment`, `string`, `number`, `directive`, `keyword`, `builtin`,
    `name`, `operator`, `punctuation` and `error`.
    """
    # `Source` would drop these, and every offset after them would be wrong.
    plain = text.replace("\r\n", " \n").replace("\r", "\n")
    plain = f" {plain[1:]}" if plain.startswith("\ufeff") else plain
    keywords, builtins = _words(language)
    position = 0
    for token in language.tokens(Source("", plain)):
        if position < token.start:
            yield from _between(plain, position, token.start)
        position, value = token.end, token.value
        if not value:
            continue
        if token.kind in language.token_classes:
            class_ = language.token_classes[token.kind]
        elif token.kind == STRAY:
            class_ = "error"
        elif value.isspace():
            class_ = "space"
        elif value.isalpha() and language.fold(value) in keywords:
            class_ = "keyword"
        elif value.lstrip(".").replace("_", "a")[:1].isalpha():
            class_ = "builtin" if language.fold(value) in builtins else "name"
        else:
            class_ = "punctuation" if value in _PUNCTUATION else "operator"
        yield token.start, position, class_


def _between(text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    """Split what the scanner skipped into comments and the blanks around them."""
    for line in text[start:end].splitlines(keepends=True):
        first, last = start + len(line) - len(line.lstrip()), start + len(line.rstrip())
        stop = start + len(line)
        pieces = [(start, first, "space"), (first, last, "comment"), (last, stop, "space")]
        if first == stop:
            pieces = pieces[:1]
        yield from (piece for piece in pieces if piece[0] < piece[1])
        start = stop


@cache
def _words(language: Language) -> tuple[frozenset[str], frozenset[str]]:
    builtins = (
        symbol.name
        for symbol in language.library()
        if symbol.parent is None and symbol.kind != "method"
    )
    return (
        frozenset(map(language.fold, language.keywords())),
        frozenset(map(language.fold, builtins)),
    )
