"""Fonts, texts, and where each character of a text goes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tercet.hosts.game.geometry import Box, turned
from tercet.hosts.game.pictures import Picture
from tercet.hosts.game.values import WHITE, Area, Colour

_WIDTHS = {
    **dict.fromkeys(" .,:;'!|ijlI", 0.22),
    **dict.fromkeys('frt()[]{}/\\-"`*', 0.28),
    **dict.fromkeys("mwMW@%&жмшщыюфЖМШЩЫЮФ", 0.66),
}


@dataclass(eq=False)
class Font:
    advance: Callable[[str], float]
    """Gives the width of a character over its height."""
    file: bytes | None = None
    glyphs: dict[str, Picture] | None = None
    """For a font that is cut from an image."""


MONOSPACED = Font(lambda _: 0.5)
PROPORTIONAL = Font(lambda letter: _WIDTHS.get(letter) or (0.52 if letter.isupper() else 0.42))


def image_font(glyphs: dict[str, Picture]) -> Font:
    widths = {letter: picture.size[0] / picture.size[1] for letter, picture in glyphs.items()}
    return Font(lambda letter: widths.get(letter, 0.5), glyphs=glyphs)


@dataclass(slots=True, eq=False)
class Letter:
    """What has been set for one character of a text. `None` follows the text."""

    x: float | None = None
    y: float | None = None
    angle: float = 0.0
    colour: Colour | None = None


class Glyph(NamedTuple):
    position: int
    character: str
    box: Box
    """Measured from the text's own position, before the text is turned."""


@dataclass(slots=True, eq=False)
class Text:
    string: str
    x: float = 0.0
    y: float = 0.0
    size: float = 4.0
    alignment: int = 0
    colour: Colour = WHITE
    visible: bool = True
    depth: int = 9
    angle: float = 0.0
    spacing: float = 0.0
    line_spacing: float = 0.0
    max_width: float = 0.0
    bold: bool = False
    fixed: bool = False
    font: Font = MONOSPACED
    scissor: Area | None = None
    letters: dict[int, Letter] = field(default_factory=dict)

    def lines(self, stretch: float) -> Iterator[tuple[int, list[float]]]:
        """Yield where each line starts in the string, and the widths of its characters."""
        unit, advance, start = self.size / stretch, self.font.advance, 0
        for line in self.string.split("\n") if self.string else ():
            widths = [advance(character) * unit for character in line]
            first, gap, used = 0, -1, 0.0
            for position, width in enumerate(widths if self.max_width > 0 else ()):
                if line[position] == " ":
                    gap = position
                elif used + width > self.max_width and position > first:
                    end = gap if gap >= first else position
                    yield start + first, widths[first:end]
                    first = end + (gap >= first)
                    used = sum(widths[first:position]) + self.spacing * (position - first)
                used += width + self.spacing
            yield start + first, widths[first:]
            start += len(line) + 1

    def _length(self, widths: list[float]) -> float:
        return sum(widths) + self.spacing * max(len(widths) - 1, 0)

    def glyphs(self, stretch: float) -> Iterator[Glyph]:
        for row, (start, widths) in enumerate(self.lines(stretch)):
            x, y = -self._length(widths) * self.alignment / 2, row * (self.size + self.line_spacing)
            for position, width in enumerate(widths, start):
                box = Box(x, y, width, self.size)
                if own := self.letters.get(position):
                    left, top = x if own.x is None else own.x, y if own.y is None else own.y
                    box = Box(left, top, width, self.size, own.angle)
                yield Glyph(position, self.string[position], box)
                x += width + self.spacing

    def placed(self, box: Box, stretch: float) -> Box:
        """Return where a box that is measured from the text's position is in the world."""
        if not self.angle:
            return box._replace(x=self.x + box.x, y=self.y + box.y)
        x, y = box.centre()
        x, y = turned(x * stretch, y, self.angle)
        left, top = self.x + x / stretch - box.width / 2, self.y + y - box.height / 2
        return Box(left, top, box.width, box.height, (box.angle + self.angle) % 360)

    def box(self, stretch: float) -> Box:
        lengths = [self._length(widths) for _, widths in self.lines(stretch)]
        width = max(lengths, default=0.0)
        height = len(lengths) * self.size + max(len(lengths) - 1, 0) * self.line_spacing
        return self.placed(Box(-width * self.alignment / 2, 0, width, height), stretch)
