"""A whole file at a glance: its outline, its folds and its colours."""

from collections.abc import Iterator
from itertools import groupby

from lsprotocol import types

from tercet.source.recursion import with_frames
from tercet.source.symbols import Symbol, SymbolKind
from tercet.source.text import Span
from tercet.tools.check.program import Checked
from tercet.tools.check.unused import is_local
from tercet.tools.lsp.abilities import Kinds
from tercet.tools.lsp.names import Names
from tercet.tools.lsp.positions import Positions

_Kind = types.SymbolKind
_OUTLINE_KINDS: dict[SymbolKind, types.SymbolKind] = {
    "function": _Kind.Function, "method": _Kind.Method, "variable": _Kind.Variable,
    "constant": _Kind.Constant, "type": _Kind.Class, "field": _Kind.Field, "module": _Kind.Module,
    "label": _Kind.Key, "event": _Kind.Event,
}  # fmt: skip
_SYMBOL_COLOURS: dict[SymbolKind, str] = {
    "function": "function", "method": "method", "variable": "variable", "constant": "variable",
    "parameter": "parameter", "type": "type", "field": "property", "module": "namespace",
    "label": "label", "event": "event",
}  # fmt: skip
_PIECE_COLOURS = {
    "keyword": "keyword", "string": "string", "number": "number", "comment": "comment",
    "directive": "macro",
}  # fmt: skip
_COLOURS = list(dict.fromkeys([*_SYMBOL_COLOURS.values(), *_PIECE_COLOURS.values()]))
LEGEND = types.SemanticTokensLegend(_COLOURS, ["declaration", "readonly", "defaultLibrary"])


def landmarks(program: Checked) -> dict[Symbol, Span]:
    """Of what a function holds, only its labels and functions count."""
    return {
        symbol: symbol.span
        for symbol in program.index.symbols
        if symbol.span is not None and symbol.name
        if not is_local(symbol) or symbol.kind in ("function", "label")
    }


def listed(symbol: Symbol, location: types.Location, kinds: Kinds) -> types.SymbolInformation:
    return types.SymbolInformation(
        location=location,
        name=symbol.name,
        kind=kinds.choose(_OUTLINE_KINDS[symbol.kind], _Kind.Constant),
        container_name=symbol.parent.name if symbol.parent else None,
    )


def outline(names: Names, positions: Positions, kinds: Kinds) -> list[types.DocumentSymbol]:
    spans = {s: at for s, at in landmarks(names.program).items() if at.source is names.source}
    top: list[types.DocumentSymbol] = []
    children: dict[Symbol | None, list[types.DocumentSymbol]] = {}
    for symbol, name in sorted(spans.items(), key=lambda pair: pair[1].start):
        extent = symbol.extent if symbol.extent and symbol.extent.source is name.source else name
        end = extent.start + len(extent.text.rstrip())
        whole = Span(name.source, min(extent.start, name.start), max(end, name.end))
        node = types.DocumentSymbol(
            symbol.name,
            kinds.choose(_OUTLINE_KINDS[symbol.kind], _Kind.Constant),
            positions.range(whole),
            positions.range(name),
            detail=symbol.signature if symbol.signature != symbol.name else None,
            children=children.setdefault(symbol, []),
        )
        children.get(symbol.parent, top).append(node)
    return top


def folds(names: Names) -> list[types.FoldingRange]:
    """A line folds with those that the formatter would indent under it. So do rows of comments."""
    source, found = names.source, []
    open_: list[tuple[int, int]] = []
    last = 0
    for word in (*with_frames(names.language.layout, source).words, None):
        line = word.token.line - 1 if word else last + 1
        if word is None or (word.starts_line and (line > last or not open_)):
            while open_ and (word is None or open_[-1][0] >= word.level):
                start = open_.pop()[1]
                if start < last:
                    found.append(types.FoldingRange(start, last))
            open_.append((word.level if word else 0, line))
        last = line
    firsts = {piece.line - 1: piece.kind for piece in reversed(names.pieces)}
    comments = sorted(line for line, kind in firsts.items() if kind == "comment")
    for _, group in groupby(enumerate(comments), lambda pair: pair[1] - pair[0]):
        (_, start), *rest = group
        if rest:
            found.append(
                types.FoldingRange(start, rest[-1][1], kind=types.FoldingRangeKind.Comment)
            )
    return sorted(found, key=lambda fold: fold.start_line)


def semantic_tokens(names: Names, positions: Positions) -> types.SemanticTokens:
    source = names.source
    data: list[int] = []
    last_line, last_start, done = 1, 0, 0
    for start, end, colour, modifiers in sorted(_coloured(names), key=lambda each: each[0]):
        if start < done:
            continue
        done = end
        # A token may not run over the end of a line.
        for part in source.text[start:end].split("\n"):
            if part:
                line, column = source.position(start)
                lines = line - last_line
                origin = start - column + 1 if lines else last_start
                step = positions.width(source.text[origin:start])
                data += [lines, step, positions.width(part), _COLOURS.index(colour), modifiers]
                last_line, last_start = line, start
            start += len(part) + 1
    return types.SemanticTokens(data)


def _coloured(names: Names) -> Iterator[tuple[int, int, str, int]]:
    """Yield spans with their colours. Of two that start together, the first is the better."""
    for span, symbol, _ in names.here:
        flags = (span is symbol.span, symbol.kind == "constant", symbol.span is None)
        modifiers = sum(flag << bit for bit, flag in enumerate(flags))
        yield span.start, span.end, _SYMBOL_COLOURS[symbol.kind], modifiers
    fold, text = names.language.fold, names.source.text
    keywords = set(map(fold, names.language.keywords()))
    for piece in names.pieces:
        if piece.kind in _PIECE_COLOURS:
            yield piece.start, piece.end, _PIECE_COLOURS[piece.kind], 0
        elif fold(piece.text) in keywords and text[piece.start - 1 : piece.start] != ".":
            # A word that is special only in some places is a keyword where it names nothing.
            yield piece.start, piece.end, "keyword", 0
