"""A whole file at a glance: its outline, and its colours."""

from collections.abc import Iterator

from lsprotocol import types

from tercet.source.symbols import Symbol, SymbolKind
from tercet.source.text import Span
from tercet.tools.check.unused import is_local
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


def outline(names: Names, positions: Positions) -> list[types.DocumentSymbol]:
    """Of what a function holds, only its labels and functions are shown."""
    spans = {
        symbol: symbol.span
        for symbol in names.program.index.symbols
        if symbol.span is not None and symbol.span.source is names.source and symbol.name
        if not is_local(symbol) or symbol.kind in ("function", "label")
    }
    top: list[types.DocumentSymbol] = []
    children: dict[Symbol | None, list[types.DocumentSymbol]] = {}
    for symbol, name in sorted(spans.items(), key=lambda pair: pair[1].start):
        extent = symbol.extent if symbol.extent and symbol.extent.source is name.source else name
        end = extent.start + len(extent.text.rstrip())
        whole = Span(name.source, min(extent.start, name.start), max(end, name.end))
        node = types.DocumentSymbol(
            symbol.name,
            _OUTLINE_KINDS[symbol.kind],
            positions.range(whole),
            positions.range(name),
            detail=symbol.signature if symbol.signature != symbol.name else None,
            children=children.setdefault(symbol, []),
        )
        children.get(symbol.parent, top).append(node)
    return top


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
