"""A file cut into its language's own tokens and its comments."""

from collections.abc import Iterator

from tercet.languages.contract import Language
from tercet.source.scanner import Token
from tercet.source.text import Source
from tercet.tools.highlighting import classify


def pieces(source: Source, language: Language) -> Iterator[Token]:
    """Yield all but blanks. A piece's kind is its class in `classify`, or `name` for any name."""
    for start, end, kind in classify(language, source.text):
        if kind != "space":
            text = source.text[start:end]
            yield Token(source, start, end, "name" if kind == "builtin" else kind, text)
