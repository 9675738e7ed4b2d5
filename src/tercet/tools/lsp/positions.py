"""Between offsets in a `Source` and the protocol's positions, in the units agreed with the client.

pygls's own documents also end a line at a form feed or U+2028, which the protocol does not.
"""

from lsprotocol import types

from tercet.source.text import Source, Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, encoding: str = "utf-16") -> None:
        self._codec, self._unit = _CODECS[encoding]

    def width(self, text: str) -> int:
        if text.isascii():
            return len(text)
        return len(text.encode(self._codec, "surrogatepass")) // self._unit

    def position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset)
        return types.Position(line - 1, self.width(source.text[offset - column + 1 : offset]))

    def range(self, span: Span) -> types.Range:
        source = span.source
        return types.Range(self.position(source, span.start), self.position(source, span.end))

    def offset(self, source: Source, position: types.Position) -> int:
        """A position past the end of its line, or of the text, means that end."""
        if position.line >= len(source.line_starts):
            return len(source.text)
        offset, units = source.line_starts[position.line], position.character
        for character in source.line(position.line + 1):
            units -= self.width(character)
            if units < 0:
                break
            offset += 1
        return offset
