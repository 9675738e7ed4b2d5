"""Lines and ellipses, in pixels. Each returns how many pieces it drew, however large it was."""

from math import ceil, floor, sqrt

from pygame import Surface, gfxdraw

from tercet.hosts.game.scene import Ellipse, Line
from tercet.hosts.game.values import Colour

_FADE_STEPS = 32


def blend(start: Colour, end: Colour, share: float) -> Colour:
    if start == end:
        return start
    red, green, blue, alpha = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue, alpha


def draw_line(canvas: Surface, line: Line) -> int:
    x, y, x2, y2, start, end = line
    dx, dy, first, last = x2 - x, y2 - y, 0.0, 1.0
    # Only the part on the canvas is drawn, since pygame's coordinates have 16 bits.
    for origin, delta, side in ((x, dx, canvas.width), (y, dy, canvas.height)):
        if delta:
            low, high = sorted(((-1 - origin) / delta, (side - origin) / delta))
            first, last = max(first, low), min(last, high)
        elif not -1 <= origin <= side:
            return 0
    if first > last:
        return 0
    count = 1 if start == end else _FADE_STEPS
    shares = [first + (last - first) * step / count for step in range(count + 1)]
    points = [(floor(x + dx * share), floor(y + dy * share)) for share in shares]
    for step in range(count):
        colour = blend(start, end, (shares[step] + shares[step + 1]) / 2)
        gfxdraw.line(canvas, *points[step], *points[step + 1], colour)
    return count


def draw_ellipse(canvas: Surface, ellipse: Ellipse) -> int:
    x, y, across, down, top, bottom, filled = ellipse
    right = canvas.width - 1

    def half_width(row: int) -> float:
        offset = abs(row + 0.5 - y)
        return across * sqrt(1 - (offset / down) ** 2) if offset < down else 0.0

    def span(start: float, end: float, row: int, colour: Colour) -> None:
        first, last = max(round(start), 0), min(round(end) - 1, right)
        if first <= last:
            gfxdraw.hline(canvas, first, last, row, colour)

    rows = range(max(ceil(y - down - 0.5), 0), min(ceil(y + down - 0.5), canvas.height))
    for row in rows:
        outer = half_width(row)
        colour = blend(top, bottom, min(max((row + 0.5 - y + down) / (2 * down), 0), 1))
        inner = 0.0 if filled else min(half_width(row - 1), half_width(row + 1), outer - 1)
        if inner <= 0:
            span(x - outer, x + outer, row, colour)
        else:
            span(x - outer, x - inner, row, colour)
            span(x + inner, x + outer, row, colour)
    return len(rows)
