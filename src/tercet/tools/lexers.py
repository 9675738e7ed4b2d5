"""A Pygments lexer for each language. The entry points name them as `tercet.tools.lexers:uo`."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pygments import token
from pygments.lexer import Lexer

from tercet.languages import NAMES, SUFFIXES, language_named
from tercet.tools.highlighting import classify

_TOKENS = {
    "space": token.Whitespace,
    "comment": token.Comment,
    "string": token.String,
    "number": token.Number,
    "directive": token.Comment.Preproc,
    "keyword": token.Keyword,
    "builtin": token.Name.Builtin,
    "name": token.Name,
    "operator": token.Operator,
    "punctuation": token.Punctuation,
    "error": token.Error,
}


class _ScriptLexer(Lexer):
    # Other languages have `.bas` and `.sc` too, and installing Tercet must not take them over.
    priority = -1

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        for start, end, class_ in classify(language_named(self.name), text):
            yield start, _TOKENS[class_], text[start:end]


@cache
def lexer_class(language: str) -> type[Lexer]:
    filenames = [f"*{suffix}" for suffix, name in SUFFIXES.items() if name == language]
    members = {"name": language, "aliases": [language], "filenames": filenames}
    return type(language, (_ScriptLexer,), {**members, "__module__": __name__})


def __getattr__(name: str) -> type[Lexer]:
    if name not in NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return lexer_class(name)
