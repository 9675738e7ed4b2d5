"""Draws relative times as an SVG dot plot."""

import math
from collections.abc import Mapping
from html import escape

_WIDTH, _LEFT, _RIGHT, _TOP, _ROW = 740, 150, 710, 44, 22
# Middle tones on no background, so that the chart reads on a light page and on a dark one.
_INK = "#7d8590"
# Each series has its own shape too, for readers who cannot tell the colours apart.
_MARKS = (
    ("#e8590c", "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0"),
    ("#2f81f7", "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z"),
    ("#2da44e", "m-4-4h8v8h-8z"),
    ("#a371f7", "m0-5l5 9h-10z"),
    ("#bf8700", "m0 5l5-9h-10z"),
    ("#db61a2", "m-5-5l9 5l-9 5z"),
)


def draw(rows: Mapping[str, Mapping[str, float]], baseline: str) -> str:
    """Plot each row's ratios to `baseline`, by series, on a log scale. The last row sums up."""
    ratios = [1, *(ratio for row in rows.values() for ratio in row.values())]
    low, high = math.floor(math.log2(min(ratios))), math.floor(math.log2(max(ratios))) + 1
    series = list(next(iter(rows.values())))
    bottom = _TOP + _ROW * len(rows)

    def x_of(ratio: float) -> float:
        return round(_LEFT + (math.log2(ratio) - low) / (high - low) * (_RIGHT - _LEFT), 1)

    parts = []
    for power in range(low, high + 1):
        x = x_of(2**power)
        label = f"1/{2**-power}" if power < 0 else f"{2**power}" if power else baseline
        parts.append(_line(x, _TOP, x, bottom, 0.25 if power else 1))
        parts.append(_text(x, bottom + 18, label, "middle", bold=not power))
    for index, (name, row) in enumerate(rows.items()):
        y = _TOP + _ROW * (index + 0.5)
        parts.append(_line(_LEFT, y, _RIGHT, y, 0.15))
        parts.append(_text(_LEFT - 12, y + 4, name, "end", bold=index == len(rows) - 1))
        # The first series is drawn last, so that no other hides it.
        parts += [_mark(x_of(row[each]), y, series.index(each)) for each in reversed(series)]
    x = _LEFT + 6
    for index, name in enumerate(series):
        parts += [_mark(x, 20, index), _text(x + 12, 24, name, "start")]
        x += 44 + 7 * len(name)
    caption = f"Warm time relative to {baseline}, on a log scale. Further left is faster."
    parts.append(_text((_LEFT + _RIGHT) / 2, bottom + 42, caption, "middle"))
    height = bottom + 54
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" font-family="sans-serif" font-size="13" role="img">'
    )
    return "\n".join([opening, f"<title>{escape(caption)}</title>", *parts, "</svg>\n"])


def _line(x1: float, y1: float, x2: float, y2: float, opacity: float) -> str:
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="{_INK}" stroke-opacity="{opacity}"/>'


def _text(x: float, y: float, text: str, anchor: str, *, bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return (
        f'<text x="{x}" y="{y}" fill="{_INK}" text-anchor="{anchor}"{weight}>{escape(text)}</text>'
    )


def _mark(x: float, y: float, series: int) -> str:
    colour, shape = _MARKS[series]
    return f'<path d="M{x} {y}{shape}" fill="{colour}"/>'
