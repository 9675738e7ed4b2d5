"""Overlaps and rays. A sprite's shape is its box, as it is turned, until it is given another."""

from collections.abc import Callable
from functools import partial
from math import dist

import tercet
from tercet.hosts.game import values
from tercet.hosts.game.commands import STEPS_PER_OBJECT, command
from tercet.hosts.game.commands.settings import Settings, reading
from tercet.hosts.game.contact import gap, overlap
from tercet.hosts.game.geometry import Box, Disc
from tercet.hosts.game.sprite import Sprite
from tercet.hosts.game.state import GameState, RayHit
from tercet.hosts.game.values import MAX_DEPTH, area, finite, length, within

_sprites = Settings(__name__, "Sprite", "scene.sprites")


@command("GetSpriteCollision")
def collision(game: GameState, sprite: int, other: int) -> bool:
    """Give 1 if the shapes of two sprites overlap. Touching is not enough."""
    sprites = game.scene.sprites
    return overlap(sprites[sprite].shape(), sprites[other].shape())


@command("GetSpriteInBox")
def in_box(game: GameState, sprite: int, x: float, y: float, x2: float, y2: float) -> bool:
    """Give 1 if any of a sprite's shape is in a box."""
    x, y, x2, y2 = area(x, y, x2, y2)
    return game.scene.sprites[sprite].shape().overlaps(Box(x, y, x2 - x, y2 - y))


@command("GetSpriteInCircle")
def in_circle(game: GameState, sprite: int, x: float, y: float, radius: float) -> bool:
    """Give 1 if any of a sprite's shape is in a circle."""
    return overlap(Disc(finite(x), finite(y), length(radius)), game.scene.sprites[sprite].shape())


@command("GetSpriteInScreen")
def in_screen(game: GameState, sprite: int) -> bool:
    """Give 1 if any of a sprite's box is in the window."""
    found, screen = game.scene.sprites[sprite], game.scene.screen
    x, y, x2, y2 = screen.bounds()
    if not found.fixed:
        x, y, x2, y2 = *screen.to_world(x, y), *screen.to_world(x2, y2)
    return found.box().overlaps(Box(x, y, x2 - x, y2 - y))


@command("GetSpriteDistance")
def distance(game: GameState, sprite: int, other: int) -> float:
    """Give the gap between the shapes of two sprites, or 0 if they overlap."""
    one, two = game.scene.sprites[sprite].shape(), game.scene.sprites[other].shape()
    game.gap = gap(one, two)
    return 0.0 if overlap(one, two) else dist(*game.gap)


def _gap_end(end: int, axis: int, game: GameState) -> float:
    return game.gap[end][axis]


for _end, _axis in ((0, 0), (0, 1), (1, 0), (1, 1)):
    _name, _doc = f"GetSpriteDistancePoint{_end + 1}{'XY'[_axis]}", "Give an end of that gap."
    reading(__name__, _name, partial(_gap_end, _end, _axis), float, _doc)


# Points


def _holds(game: GameState, sprite: Sprite, x: float, y: float) -> bool:
    if sprite.fixed:
        x, y = game.scene.screen.to_screen(x, y)
    clip = sprite.scissor
    seen = clip is None or (clip[0] <= x <= clip[2] and clip[1] <= y <= clip[3])
    return seen and sprite.shape().holds(x, y)


@command("GetSpriteHitTest")
def hit_test(game: GameState, sprite: int, x: float, y: float) -> bool:
    """Give 1 if a point of the world is in the sprite's shape."""
    return _holds(game, game.scene.sprites[sprite], x, y)


def _front(game: GameState, x: float, y: float, wanted: Callable[[Sprite], object]) -> int:
    tercet.charge(STEPS_PER_OBJECT * len(game.scene.sprites))
    front, depth = 0, MAX_DEPTH
    for number, each in game.scene.sprites.items():
        if each.depth <= depth and not each.leaving and wanted(each) and _holds(game, each, x, y):
            front, depth = number, each.depth
    return front


@command("GetSpriteHit")
def hit(game: GameState, x: float, y: float) -> int:
    """Give the id of the front sprite at a point, hidden or not, or 0 if there is none."""
    return _front(game, x, y, lambda _: True)


@command("GetSpriteHitGroup")
def hit_in_group(game: GameState, group: int, x: float, y: float) -> int:
    """Do so among the sprites of a group."""
    return _front(game, x, y, lambda sprite: sprite.group == group)


@command("GetSpriteHitCategory")
def hit_in_categories(game: GameState, categories: int, x: float, y: float) -> int:
    """Do so among the sprites that have any of these category bits."""
    return _front(game, x, y, lambda sprite: sprite.categories & categories)


_sprites.setting("Group", "group", values.whole, "a sprite's group; at first 0")
_sprites.setting("CategoryBits", "categories", values.whole, "a sprite's categories; at first 1")


@command("SetSpriteCategoryBit")
def set_category(game: GameState, sprite: int, category: int, on: bool) -> None:
    """Put a sprite in one of the categories from 1 to 16, or take it out."""
    found, bit = game.scene.sprites[sprite], 1 << (within(category, 1, 16) - 1)
    found.categories = found.categories | bit if on else found.categories & ~bit


# Rays


def _cast(game: GameState, targets: list[int], *ends: float) -> bool:
    tercet.charge(STEPS_PER_OBJECT * (len(game.scene.sprites) + 10 * len(targets)))
    x, y, x2, y2 = map(finite, ends)
    hits = []
    for number in targets:
        sprite = game.scene.sprites[number]
        if sprite.outline and (entry := sprite.shape().entry((x, y), (x2, y2))):
            share, normal = entry
            hits.append(RayHit(share, number, x + (x2 - x) * share, y + (y2 - y) * share, *normal))
    game.ray_hit = min(hits, default=RayHit())
    return bool(hits)


@command("SpriteRayCast")
def cast(game: GameState, x: float, y: float, x2: float, y2: float) -> bool:
    """Give 1 if a line enters a sprite that has been given a shape."""
    return _cast(game, list(game.scene.sprites), x, y, x2, y2)


@command("SpriteRayCastSingle")
def cast_at(game: GameState, sprite: int, x: float, y: float, x2: float, y2: float) -> bool:
    """Do so for one sprite."""
    return _cast(game, [sprite], x, y, x2, y2)


@command("SpriteRayCastGroup")
def cast_at_group(game: GameState, group: int, x: float, y: float, x2: float, y2: float) -> bool:
    """Do so for the sprites of a group."""
    targets = [key for key, each in game.scene.sprites.items() if each.group == group]
    return _cast(game, targets, x, y, x2, y2)


@command("SpriteRayCastCategory")
def cast_at_categories(
    game: GameState, categories: int, x: float, y: float, x2: float, y2: float
) -> bool:
    """Do so for the sprites that have any of these category bits."""
    targets = [key for key, each in game.scene.sprites.items() if each.categories & categories]
    return _cast(game, targets, x, y, x2, y2)


def _hit_part(position: int, game: GameState) -> float:
    return game.ray_hit[position]


for _position, _name in enumerate(("Fraction", "SpriteID", "X", "Y", "NormalX", "NormalY")):
    _doc = "Give this of the first place where the last ray entered a sprite."
    _kind = int if _name == "SpriteID" else float
    reading(__name__, f"GetRayCast{_name}", partial(_hit_part, _position), _kind, _doc)
