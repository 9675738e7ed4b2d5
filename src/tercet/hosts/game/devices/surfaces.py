"""The pixels of images and characters, and a bounded store of their scaled and turned forms."""

import io
from collections import OrderedDict
from collections.abc import Callable, Hashable

import pygame
from pygame import Surface

from tercet.hosts.game.scene import STAND_IN_SIDE, Image
from tercet.hosts.game.values import Colour

_STORE_PIXELS = 16 << 20
# What a surface takes beside its pixels.
_OVERHEAD_PIXELS = 256
_GLYPH_HEIGHT = 96


def clear_surface(width: int, height: int) -> Surface:
    return Surface((width, height), pygame.SRCALPHA, 32)


def swatch(*colours: Colour) -> Surface:
    """Return one pixel, or four in two rows."""
    side = 1 if len(colours) == 1 else 2
    surface = clear_surface(side, side)
    for position, colour in enumerate(colours):
        surface.set_at((position % 2, position // 2), colour)
    return surface


class Store:
    """Keeps the surfaces that were last used."""

    def __init__(self) -> None:
        self._surfaces: OrderedDict[Hashable, Surface] = OrderedDict()
        self._pixels = 0

    def get(self, key: Hashable) -> Surface | None:
        surface = self._surfaces.get(key)
        if surface is not None:
            self._surfaces.move_to_end(key)
        return surface

    def keep(self, key: Hashable, surface: Surface) -> Surface:
        self._surfaces[key] = surface
        self._pixels += _weight(surface)
        while self._pixels > _STORE_PIXELS:
            self._pixels -= _weight(self._surfaces.popitem(last=False)[1])
        return surface


def _weight(surface: Surface) -> int:
    return surface.width * surface.height + _OVERHEAD_PIXELS


class Images:
    """Decodes each image once, and lets go of it when the script deletes it."""

    def __init__(self) -> None:
        self._decoded: dict[Image, Surface] = {}

    def prune(self) -> None:
        for image in [image for image in self._decoded if isinstance(image.content, tuple)]:
            del self._decoded[image]

    def pixels(self, image: Image, warn: Callable[[str], None]) -> Surface:
        if image not in self._decoded:
            self._decoded[image] = _decode(image, warn)
        return self._decoded[image]


def _decode(image: Image, warn: Callable[[str], None]) -> Surface:
    surface = clear_surface(image.width, image.height)
    if isinstance(image.content, bytes):
        try:
            return (
                pygame.image.load(io.BytesIO(image.content))
                .convert(surface)
                .subsurface(surface.get_rect())
            )
        except (pygame.error, ValueError):
            warn(f"The image `{image.name}` is damaged. A stand-in takes its place")
    check = STAND_IN_SIDE // 4
    tile = swatch((255, 0, 255, 255), *[(40, 40, 40, 255)] * 2, (255, 0, 255, 255))
    tile = pygame.transform.scale(tile, (2 * check, 2 * check))
    for x in range(0, image.width, 2 * check):
        surface.blits([(tile, (x, y)) for y in range(0, image.height, 2 * check)], False)
    return surface


class Glyphs:
    """pygame's own font, with each character centred in a cell half as wide as it is high."""

    def __init__(self) -> None:
        pygame.font.init()
        self._font = pygame.font.Font(None, _GLYPH_HEIGHT)
        self._store = Store()

    def pixels(self, character: str) -> Surface:
        return self._store.get(character) or self._store.keep(character, self._draw(character))

    def _draw(self, character: str) -> Surface:
        font, height = self._font, self._font.get_linesize()
        cell = clear_surface(height // 2, height)
        cell.fill((255, 255, 255, 0))
        if not character.isprintable() or not font.size(character)[0]:
            character = "?"
        glyph = font.render(character, True, (255, 255, 255))
        # Narrow letters are widened a little, so that the gaps between all are more alike.
        width = min(round(glyph.width * 1.25), cell.width)
        glyph = pygame.transform.smoothscale(glyph, (width, min(glyph.height, height)))
        cell.blit(glyph, glyph.get_rect(center=cell.get_rect().center), None, pygame.BLEND_RGBA_MAX)
        return cell
