"""Cuts aukimi text into tokens."""

from collections.abc import Iterator
from functools import cache

from tercet.source.scanner import END, Scanner, Token
from tercet.source.text import Source

SIGILS = "$#%&"
NEWLINE = "newline"

RESERVED = (
    "AND", "AS", "CASE", "CONTINUE", "DEC", "DIM", "DO", "ELSE", "ELSEIF", "END", "ENDCASE",
    "ENDFUNCTION", "ENDIF", "ENDSELECT", "ENDTYPE", "ENDWHILE", "EXIT", "EXITFUNCTION", "FLOAT",
    "FOR", "FUNCTION", "GLOBAL", "GOSUB", "GOTO", "IF", "INC", "INTEGER", "LOCAL", "LOOP", "NEXT",
    "NOT", "OR", "REF", "REPEAT", "RETURN", "SELECT", "STEP", "STRING", "THEN", "TO", "TYPE",
    "UNDIM", "UNTIL", "WHILE",
)  # fmt: skip
ALIASES = {
    "Procedure": "FUNCTION",
    "ProcedureReturn": "EXITFUNCTION",
    "EndProcedure": "ENDFUNCTION",
}
# Special only where the syntax puts them, and names everywhere else.
WORD_OPERATORS = ("DIV", "MOD", "XOR")
CONTEXTUAL = (
    "BYREF", "DEFAULT", "ENDTASK", "EXPLICIT", "FOREACH", "NewList", "NewMap", "OPTION",
    "OPTIONAL", "PARAMARRAY", "TASK", "WEND",
)  # fmt: skip

NAMES = frozenset(("name", *WORD_OPERATORS))
"""The kinds of token that can be a name."""

_KINDS = {word.lower(): word for word in (*RESERVED, *WORD_OPERATORS)} | {
    alias.lower(): word for alias, word in ALIASES.items()
}
_SPELLINGS = {"=<": "<=", "=>": ">="}

_WORD_END = r"(?![A-Za-z0-9_$#%&])"
BLOCK_COMMENT = rf"/\*[\s\S]*?\*/|(?i:remstart){_WORD_END}[\s\S]*?\b(?i:remend)\b"
_COMMENT = rf"(?:'|//|`|\A#!|(?i:rem){_WORD_END})[^\n]*|{BLOCK_COMMENT}"
_OPEN_COMMENT = rf"(?:/\*|(?i:remstart){_WORD_END})[\s\S]*"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*(?:[$#%]|&(?!&(?!&)))?"
_STRING = r'"[^"\n]*"?'

# In an `.agc` file, single quotes that stand where a value must be hold a string, and no comment.
_QUOTED = r"(?:(?<=[(\[,=+>])|(?<=[(\[,=+>] ))'[^'\n]*'"


@cache
def _scanner(string: str, comment: str) -> Scanner:
    return Scanner(
        {
            NEWLINE: r"\n",
            "open comment": _OPEN_COMMENT,
            "name": _NAME,
            "bits": r"(?:0[xX]|\$)[0-9A-Fa-f]+|%[01]+|0[cC][0-7]+",
            "number": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?",
            "text": string,
            "operator": r"\.\.\.|<[<>=]|>[>=]|=[<>]|&&|~~|\|\||[-+*/^=<>!@()\[\],.:]",
            "directive": r"#[A-Za-z_]+",
        },
        skip=rf"[ \t\f\xa0]+|{comment}",
    )


SCANNER = _scanner(_STRING, _COMMENT)


def scanner_for(source: Source) -> Scanner:
    if is_appgamekit(source):
        return _scanner(f"{_STRING}|{_QUOTED}", f"(?!{_QUOTED})(?:{_COMMENT})")
    return SCANNER


def tokens(source: Source) -> Iterator[Token]:
    for token in scanner_for(source).tokens(source):
        if token.kind == "name":
            token.kind = _KINDS.get(token.value.lower(), "name")
        elif token.kind == "operator":
            token.kind = _SPELLINGS.get(token.value, token.value)
        yield token


def directive_lines(source: Source) -> Iterator[list[Token]]:
    """Yield the tokens of each directive, without the cost of making those of other lines."""
    if "#" not in source.text:
        return
    for line in _directive_scanner().tokens(source):
        if line.kind == "directive":
            yield [
                Token(source, line.start + t.start, line.start + t.end, t.kind, t.value)
                for t in tokens(Source(source.name, line.value))
                if t.kind != END
            ]


@cache
def _directive_scanner() -> Scanner:
    whole = f"{_COMMENT}|{_OPEN_COMMENT}|{_NAME}|{_STRING}"
    return Scanner(
        {"directive": rf"#[A-Za-z_](?:{whole}|[^\n])*+"}, skip=rf"{whole}|[^#]|#(?![A-Za-z_])"
    )


def function_key(name: str) -> str:
    """Return what all the spellings of a function's name share: a sigil is no part of it."""
    return name.lower().rstrip(SIGILS)


def is_appgamekit(source: Source) -> bool:
    return source.name.lower().endswith(".agc")
