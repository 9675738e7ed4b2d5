"""The shape by which a sprite touches others. It has one, which is set whatever `which` is."""

from math import degrees, hypot

import tercet
from tercet.hosts.game import values
from tercet.hosts.game.commands import command, images
from tercet.hosts.game.extra import require_pygame
from tercet.hosts.game.geometry import Box, Point
from tercet.hosts.game.ids import SkippableError
from tercet.hosts.game.polygons import hull, simplified
from tercet.hosts.game.sprite import Outline, Sprite
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import area, finite, length

_NONE, _CIRCLE, _BOX, _POLYGON = range(4)
_MOST_CORNERS = 12
_KEPT_SILHOUETTES = 16
_STEPS_PER_ROW = 500
_WHOLE = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]


@command("SetSpriteShape")
def set_shape(game: GameState, sprite: int, shape: int, which: int = 1) -> None:
    """Give a sprite no own shape (0), a circle (1), its box (2), or a polygon (3).

    The polygon goes around the solid pixels of its image, and has no dents. The circle lies across
    its longer side; in an `.agc` program it goes around those pixels, about the offset.
    """
    found = game.scene.sprites[sprite]
    outline = Outline(0.5 - found.pivot[0], 0.5 - found.pivot[1], 1, 1, circle=shape == _CIRCLE)
    traced = shape == _POLYGON or (shape == _CIRCLE and game.appgamekit)
    if traced and (corners := _silhouette(game, found)):
        (across, down), (left, top) = found.mirror(), found.pivot
        corners = [
            ((1 - x if across else x) - left, (1 - y if down else y) - top) for x, y in corners
        ]
        if shape == _CIRCLE:
            radius = max(hypot(x * found.width, y * found.height) for x, y in corners)
            width, height = _sides(found)
            outline = Outline(0, 0, 2 * radius / width, 2 * radius / height, circle=True)
        else:
            outline = outline._replace(corners=tuple(corners))
    found.outline = None if shape == _NONE else outline._replace(traced=traced)


def retrace(game: GameState, sprite: int) -> None:
    outline = game.scene.sprites[sprite].outline
    if outline is not None and outline.traced:
        set_shape(game, sprite, _CIRCLE if outline.circle else _POLYGON)


def _silhouette(game: GameState, sprite: Sprite) -> list[Point]:
    """Return the corners around what it shows, in parts of its sides, or none if unknown."""
    picture = sprite.picture
    if picture is None or isinstance(picture.image.content, tuple):
        return _WHOLE
    if picture.image.content is None:
        return []
    known, key = picture.image.silhouettes, (picture.image.version, *picture[1:5])
    if key not in known:
        try:
            require_pygame("`SetSpriteShape`")
        except tercet.UsageError:
            game.warn("Without pygame-ce, `SetSpriteShape` goes by a sprite's box, not its image")
            return []
        images.pay_for_pixels(game, picture, "`SetSpriteShape`")
        tercet.charge(_STEPS_PER_ROW * picture.height)
        from tercet.hosts.game.devices import surfaces

        if len(known) == _KEPT_SILHOUETTES:
            del known[next(iter(known))]
        known[key] = simplified(hull(surfaces.row_ends(picture, game.warn)), _MOST_CORNERS)
    return known[key]


def _sides(found: Sprite) -> tuple[float, float]:
    return max(found.width, 1 / values.FAR), max(found.height, 1 / values.FAR)


def _shape(found: Sprite, box: Box, circle: bool) -> None:
    width, height = _sides(found)
    x, y = box.centre()
    found.outline = Outline(
        x / width, y / height, box.width / width, box.height / height, box.angle, circle
    )


@command("SetSpriteShapeBox")
def set_box(
    game: GameState,
    sprite: int,
    x: float,
    y: float,
    x2: float,
    y2: float,
    radians: float,
    which: int = 1,
) -> None:
    """Give a sprite a box for its shape, measured from its offset. It grows with the sprite."""
    x, y, x2, y2 = area(x, y, x2, y2)
    _shape(game.scene.sprites[sprite], Box(x, y, x2 - x, y2 - y, degrees(finite(radians))), False)


@command("SetSpriteShapeCircle")
def set_circle(
    game: GameState, sprite: int, x: float, y: float, radius: float, which: int = 1
) -> None:
    """Give a sprite a circle for its shape, measured from its offset. It grows with the sprite."""
    x, y, radius = finite(x), finite(y), length(radius)
    _shape(game.scene.sprites[sprite], Box(x - radius, y - radius, 2 * radius, 2 * radius), True)


@command("SetSpriteShapePolygon")
def set_polygon(
    game: GameState, sprite: int, count: int, index: int, x: float, y: float, which: int = 1
) -> None:
    """Give one of a polygon's 2 to 12 corners, measured from the offset. The last completes it."""
    found = game.scene.sprites[sprite]
    if not (2 <= count <= _MOST_CORNERS and 0 <= index < count):
        hint = f"A polygon has 2 to {_MOST_CORNERS} corners, which count from 0"
        raise SkippableError(f"There is no corner {index} in a polygon of {count}", hint)
    corners, (width, height) = [*found.next_corners, *[(0.0, 0.0)] * count][:count], _sides(found)
    corners[index] = finite(x) / width, finite(y) / height
    found.next_corners = tuple(corners)
    if index == count - 1:
        found.outline, found.next_corners = Outline(0, 0, 0, 0, corners=found.next_corners), ()
