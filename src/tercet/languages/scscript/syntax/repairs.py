"""Second readings of a text that does not parse, in which one slip gives one error."""

from collections.abc import Iterator

from tercet.languages.scscript.syntax.lexer import KEYWORDS, VALUE_WORDS, miscased
from tercet.source.diagnostics import Fix, Report
from tercet.source.indentation import margin
from tercet.source.scanner import Token

_AFTER_A_NAME = ("=", ".", "+=", "-=")


def recased(tokens: Iterator[Token], report: Report) -> Iterator[Token]:
    """Report each word such as `if` that is not used as a name, and pass it on as its keyword."""
    names: set[str] = set()
    before = ";"
    token = next(tokens)
    for following in tokens:
        keyword = token.value.capitalize()
        if token.kind == "name" and keyword in KEYWORDS and token.value not in names:
            is_key = following.kind == ":" and before in ("{", ",")
            if before in ("Var", "Function") or following.kind in _AFTER_A_NAME:
                names.add(token.value)
            elif before != "." and not is_key and keyword not in VALUE_WORDS:
                if following.kind in (",", ")"):
                    names.add(token.value)
                else:
                    report.error("keyword-case", *miscased(token))
                    token.kind = keyword
        yield token
        before, token = token.kind, following
    yield token


def braced(tokens: Iterator[Token], report: Report) -> Iterator[Token]:
    """Report and supply the first `{` that the indentation shows to be missing."""
    found = list(tokens)
    if sum((token.kind == "}") - (token.kind == "{") for token in found) > 0:
        at = _missing_brace(found)
        if at is not None:
            last = found[at]
            brace = Token(last.source, last.end, last.end, "{", "{")
            report.error("syntax", "This block has no `{`", brace, Fix("Add `{`", brace, " {"))
            found.insert(at + 1, brace)
    return iter(found)


def _missing_brace(tokens: list[Token]) -> int | None:
    """Return the position of the token that it would follow."""
    openers: list[Token] = []
    for position, token in enumerate(tokens):
        if token.kind == "{":
            openers.append(token)
        elif token.kind == "}":
            depth = margin(token)
            if not openers or margin(openers.pop()) < depth:
                above = (at for at in range(position - 1, -1, -1) if margin(tokens[at]) <= depth)
                at = next(above, None)
                return at if at is not None and tokens[at].kind in (")", "Else", "Do") else None
    return None
