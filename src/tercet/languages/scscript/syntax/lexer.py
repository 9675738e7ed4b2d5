"""Cuts scScript into tokens, and reads the values of its literals."""

import re
from collections.abc import Iterator

from tercet.languages.scscript.values.objects import INT_MAX
from tercet.source.diagnostics import Fix, Report
from tercet.source.scanner import Scanner, Token
from tercet.source.text import Source, Span

KEYWORDS = (
    "Var", "Function", "Return", "Null", "Void", "If", "Else", "While", "Do", "For", "Switch",
    "Case", "Default", "Break", "Continue", "True", "False",
)  # fmt: skip
VALUE_WORDS = ("True", "False", "Null", "Void")
BLOCK_COMMENT = r"/\*[\s\S]*?\*/"

_KEYWORDS = frozenset(KEYWORDS)
_CLOSING_QUOTES = {'"': '"', "“": "”", "'": "'"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\\": "\\", '"': '"', "'": "'"}
# Enough for any Int in either base, and far below what `int` refuses to read.
_MAX_DIGITS = 20

# A literal takes its faulty tail with it, so that one mistake is one token.
SCANNER = Scanner(
    {
        "name": r"[^\W\d]\w*",
        "number": r"0[xX]\w*|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?\w*",
        "open comment": r"/\*[\s\S]*",
        "foreign comment": r"#.*",
        "operator": r"[()\[\]{}.,;:?~]|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&^|<>=!])=?",
        "string": r'"(?:[^"\\\n]++|\\.)*+"?|“(?:[^”\\\n]++|\\.)*+”?',
        "character": r"'(?:[^'\\\n]++|\\.)*+'?",
    },
    skip=rf"\s++|(?://|\A#!).*+|{BLOCK_COMMENT}",
)


def tokens(source: Source, report: Report) -> Iterator[Token]:
    misspelt = set()
    for token in SCANNER.tokens(source):
        kind = token.kind
        if kind == "operator" or (kind == "name" and token.value in _KEYWORDS):
            token.kind = token.value
        elif kind == "name" and not token.value.isascii() and token.value not in misspelt:
            misspelt.add(token.value)
            report.error("bad-name", "A name may hold only ASCII letters, digits and `_`", token)
        elif kind == "open comment":
            opening = Span(source, token.start, token.start + 2)
            report.error("open-comment", "This comment never ends", opening, Fix("Add `*/`"))
            continue
        elif kind == "foreign comment":
            sign = Span(source, token.start, token.start + 1)
            fix = Fix("A comment starts with `//`", sign, "//")
            report.error("syntax", "`#` means nothing in scScript", sign, fix)
            continue
        yield token


def miscased(word: Span) -> tuple[str, Span, Fix]:
    """Return the message, the place and the fix for a keyword in the wrong letter case."""
    keyword = word.text.capitalize()
    fix = Fix(f"Case counts: write `{keyword}`", word, keyword, safe=True)
    return f"`{word.text}` is not a keyword", word, fix


def number_value(token: Token, report: Report) -> int | float:
    text = token.value
    if text.isascii() and text.isdigit():
        return _integer(text, 10, token, report)
    if re.fullmatch(r"0[xX][0-9a-fA-F]+", text):
        return _integer(text[2:], 16, token, report)
    if re.fullmatch(r"[0-9.]++(?:[eE][+-]?[0-9]+)?", text):
        return float(text)
    fix = Fix("Write a number as `14`, `0xFF`, `3.14` or `1e-3`")
    report.error("bad-number", "This is not a number", token, fix)
    return 0


def _integer(digits: str, base: int, token: Token, report: Report) -> int:
    value = int(digits.lstrip("0")[:_MAX_DIGITS] or "0", base)
    if value <= INT_MAX:
        return value
    fix = Fix(f"The largest is {INT_MAX}. With a decimal point it would be a Flt")
    report.error("bad-number", "This number does not fit an Int", token, fix)
    return 0


def string_value(token: Token, report: Report) -> str:
    closing = _CLOSING_QUOTES[token.value[0]]
    body = token.value[1:]
    if is_closed(token):
        body = body[:-1]
    else:
        fix = Fix(f"End it with `{closing}` on this line. Write a line break as `\\n`")
        report.error("open-string", f"This {token.kind} never ends", token, fix)

    def unescape(match: re.Match[str]) -> str:
        escape = match[1]
        if len(escape) > 1:
            return chr(int(escape[1:], 16))
        if escape not in _ESCAPES:
            start = token.start + 1 + match.start()
            span = Span(token.source, start, start + 2)
            fix = Fix("Write a backslash as `\\\\`", span, f"\\\\{escape}")
            report.error("bad-escape", f"`\\{escape}` is not an escape", span, fix)
        return _ESCAPES.get(escape, escape)

    return re.sub(r"\\(x[0-9a-fA-F]{2}|.)", unescape, body) if "\\" in body else body


def character_value(token: Token, report: Report) -> int:
    text = string_value(token, report)
    if len(text) == 1:
        return ord(text)
    if is_closed(token):
        fix = Fix("A Str is written in double quotes", token, f'"{token.value[1:-1]}"')
        report.error("bad-character", "Single quotes hold exactly one character", token, fix)
    return 0


def is_closed(token: Token) -> bool:
    """Return whether a quoted token ends with a closing quote that no backslash escapes."""
    before = token.value[:-1]
    backslashes = len(before) - len(before.rstrip("\\"))
    return bool(before) and token.value[-1] == _CLOSING_QUOTES[before[0]] and backslashes % 2 == 0
