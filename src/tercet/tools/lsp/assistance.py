"""Hover and signature help."""

import re

from lsprotocol import types

from tercet.languages.contract import Language
from tercet.source.symbols import Symbol
from tercet.source.text import Span
from tercet.tools.check.lines import line_of
from tercet.tools.check.pieces import pieces
from tercet.tools.lsp.names import Names
from tercet.tools.lsp.positions import Positions

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_OPENERS = {")": "(", "]": "[", "}": "{"}


def hover(names: Names, offset: int, positions: Positions, *, markdown: bool) -> types.Hover | None:
    meaning = names.meaning(offset)
    if meaning is None:
        return None
    span, symbol = meaning
    heading, doc = symbol.signature or f"{symbol.kind} {symbol.name}", symbol.doc
    if not doc and symbol.span is not None and symbol.kind != "parameter":
        doc = _comment_above(symbol.span, names.language)
    if markdown:
        # A script's own text stays text: its comments cannot become links or images.
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", heading)), default=0))
        heading = f"{fence}{names.language.name}\n{heading}\n{fence}"
        doc = _PUNCTUATION.sub(r"\\\g<0>", doc) if symbol.span else doc
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    content = types.MarkupContent(kind, f"{heading}\n\n{doc}".rstrip())
    return types.Hover(content, positions.range(span))


def _comment_above(name: Span, language: Language) -> str:
    source, lines = name.source, []
    first_pieces = {line_of(piece)[1]: piece for piece in reversed([*pieces(source, language)])}
    number = name.line - 1
    while (piece := first_pieces.get(number)) and piece.kind == "comment":
        lines.append(piece.text.strip("/*'` "))
        number -= 1
    return "\n".join(reversed(lines))


def signature_help(
    names: Names, offset: int, positions: Positions, *, offsets: bool
) -> types.SignatureHelp | None:
    call = _open_call(names, offset)
    if call is None:
        return None
    symbol, list_number, commas = call
    label = symbol.signature or symbol.name
    parameters: list[types.ParameterInformation] = []
    in_list, end = [], label.find("(")
    for spelling in symbol.parameters:
        match = re.compile(rf"(?<!\w){re.escape(spelling)}(?!\w)").search(label, max(end, 0))
        if match is None:
            break
        if label.count(")(", 0, match.start()) == list_number:
            in_list.append(len(parameters))
        end = match.end()
        place = positions.width(label[: match.start()]), positions.width(label[:end])
        parameters.append(types.ParameterInformation(place if offsets else spelling))
    # Further arguments belong to a variadic last parameter, or else are reported as too many.
    active = in_list[min(commas, len(in_list) - 1)] if in_list else None
    signature = types.SignatureInformation(label, symbol.doc or None, parameters)
    return types.SignatureHelp([signature], 0, active)


def _open_call(names: Names, offset: int) -> tuple[Symbol, int, int] | None:
    """Return the innermost callee, which of its lists is open, and the commas in that so far."""
    before = [p for p in names.pieces if p.start < offset and p.kind != "comment"]
    closers: list[str] = []
    commas, lists = 0, 0
    for position in range(len(before) - 1, 0, -1):
        text, previous = before[position].text, before[position - 1]
        if text == ";" and not closers:
            break
        if text in _OPENERS:
            closers.append(_OPENERS[text])
        elif text == "," and not closers:
            commas += 1
        elif text in _OPENERS.values():
            # A closed list matters only if the open one follows straight after it.
            if closers and (closers.pop() != "(" or closers or not lists):
                continue
            if text == "(" and previous.text == ")":
                lists += 1
                continue
            meaning = names.meaning(previous.end - 1) if previous.kind == "name" else None
            if text == "(" and meaning and meaning[1].kind in ("function", "method"):
                return meaning[1], lists, commas
            commas, lists = 0, 0
    return None
