"""Cuts source text into tokens. A dotted name is one token."""

from collections.abc import Iterator
from functools import cache

from tercet.source.scanner import END, Scanner, Token
from tercet.source.text import Source

NAME = "name"
NUMBER = "number"
STRING = "string"
UNCLOSED = "unclosed string"
NEWLINE = "end of line"
_OPERATOR = "operator"

_FIRST_KEYWORDS = (
    "And", "Dim", "Else", "EndIf", "EndSub", "For", "GoTo", "If", "Next", "Not", "Or", "Repeat",
    "Return", "Sub", "Then", "To", "Until", "Var", "Wend", "While",
)  # fmt: skip
LATER_KEYWORDS = frozenset((
    "AddHandler", "AddressOf", "AndAlso", "As", "Async", "Await", "Break", "ByRef", "ByVal", "Call",
    "Case", "Catch", "Const", "Continue", "Do", "Each", "ElseIf", "End", "Exit", "Finally",
    "Function", "In", "Is", "Let", "Loop", "Mod", "New", "On", "Option", "Optional", "OrElse",
    "ParamArray", "Private", "Public", "RaiseEvent", "ReDim", "RemoveHandler", "Resume", "Select",
    "Set", "Step", "Throw", "Try", "Using", "With", "Xor",
))  # fmt: skip
"""Reserved in `uo`, but unknown to the scripts of the old dialect, which use them as names."""
CONTEXTUAL_KEYWORDS = (
    "Alias", "Class", "Declare", "Enum", "Error", "Event", "Explicit", "False", "Get", "Include",
    "Lib", "Me", "Module", "Of", "Off", "Preserve", "Property", "ReadOnly", "Rem", "Safe",
    "Structure", "Timeout", "True", "WriteOnly",
)  # fmt: skip
KEYWORDS = {word.lower(): word for word in (*_FIRST_KEYWORDS, *LATER_KEYWORDS)}

_SPELLINGS = {"&": "+", "&=": "+=", "&&": "And", "||": "Or"}
_BLANK = r"[^\S\n]"
# A string that wraps stops short of a declaration or its end, so a stray quote cannot swallow them.
_WRAP = rf"\n(?!{_BLANK}*+(?i:(?:end{_BLANK}*+)?(?:sub|function)|var|dim)\b)"


@cache
def scanner(old_spelling: bool) -> Scanner:
    rem = r"(?i:rem)(?![\w.])"
    if old_spelling:
        rem += rf"(?!{_BLANK}*+[=\[])"
        name = r"(?a:\.*+[A-Za-z_][\w.]*+)"
        string = rf""""(?:[^"\n]++|{_WRAP})*+"|'(?:[^'\n]++|{_WRAP})*+'"""
    else:
        name = r"(?a:\.?[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+)"
        string = r""""[^"\n]*+"|'[^'\n]*+'"""
    patterns = {
        NAME: name,
        NEWLINE: r"\n",
        _OPERATOR: r"[-+*/&:<>=]=|<>|&&|\|\||[-+*/&:<>=(),\[\]]|\.++",
        NUMBER: r"0x[0-9A-Fa-f]++|[0-9]++(?:\.[0-9]++)?",
        STRING: string,
        UNCLOSED: r"""["'][^\n]*+""",
    }
    line_comment = rf"(?<![^\n]){_BLANK}*+(?:'|//|{rem})[^\n]*+"
    return Scanner(patterns, skip=rf"{line_comment}|{_BLANK}++|[#;][^\n]*+")


def tokens(source: Source, *, old_spelling: bool) -> Iterator[Token]:
    """Yield the tokens. Each line that has any ends with one `NEWLINE`, the last line too."""
    last = NEWLINE
    for token in scanner(old_spelling).tokens(source):
        kind = token.kind
        if kind is NAME:
            token.kind = KEYWORDS.get(token.value.lower(), NAME)
        elif kind is _OPERATOR:
            token.kind = _SPELLINGS.get(token.value, token.value)
        elif kind is NEWLINE and last is NEWLINE:
            continue
        elif kind is END and last is not NEWLINE:
            yield Token(source, token.start, token.end, NEWLINE, "")
        last = kind
        yield token
