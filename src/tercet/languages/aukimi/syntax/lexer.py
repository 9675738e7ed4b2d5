"""Cuts aukimi text into tokens."""

import re
from collections.abc import Container, Iterator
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

# In an `.agc` file, single quotes hold a string, and no comment, if what stands before them
# needs a value, or if they do not open as a comment does and what follows can follow a value.
_IN_QUOTES = r"'(?:[^'\\\n]|\\.)*+'"
_AFTER_A_VALUE = r"[ \t]*+(?:[)\],+=<>:`\n]|/[/*]|\Z|(?i:then|else|and|or|rem)\b)"
_QUOTED = (
    rf"(?:(?<=[(\[,=+>])|(?<=[(\[,=+>] )){_IN_QUOTES}"
    rf"|(?!' ++[^']){_IN_QUOTES}(?={_AFTER_A_VALUE})"
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "'": "'", "\\": "\\"}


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
            found: list[Token] = []
            for t in tokens(Source(source.name, line.value)):
                if not ends_directive(t):
                    start, end = line.start + t.start, line.start + t.end
                    found.append(Token(source, start, end, t.kind, t.value))
                    continue
                if found and found[0].kind == "directive":
                    yield found
                found = []


def ends_directive(token: Token) -> bool:
    return token.kind == END or (token.kind == ":" and is_appgamekit(token.source))


@cache
def _directive_scanner() -> Scanner:
    whole = f"{_COMMENT}|{_OPEN_COMMENT}|{_NAME}|{_STRING}"
    return Scanner(
        {"directive": rf"#[A-Za-z_](?:{whole}|[^\n])*+"}, skip=rf"{whole}|[^#]|#(?![A-Za-z_])"
    )


def function_key(name: str) -> str:
    """Return what all the spellings of a function's name share: a sigil is no part of it."""
    return name.lower().rstrip(SIGILS)


def callee_key(key: str, declared: Container[str]) -> str:
    """Return the key of the function that a name means: those of `.agc` files keep their sigils."""
    return key if key in declared else function_key(key)


def string_of(token: Token) -> str:
    """Return what a closed string holds. Only single quotes have escapes."""
    text = token.value[1:-1]
    if token.value[0] != "'":
        return text
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text)


def implied_type(key: str) -> str:
    """Return the type that a name has in an `.agc` file, if no `AS` gives it one."""
    return {"#": "float", "$": "string"}.get(key[-1], "integer")


def is_appgamekit(source: Source) -> bool:
    return source.name.lower().endswith(".agc")
