"""The pixels of images and characters, and a bounded store of their scaled and turned forms."""

import io
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import lru_cache
from math import ceil, floor

import pygame
from pygame import Surface

from tercet.hosts.game.formats import UnusableError
from tercet.hosts.game.lettering import Font
from tercet.hosts.game.pictures import STAND_IN_SIDE, Image, Picture
from tercet.hosts.game.values import Area, Colour

_STORE_PIXELS = 16 << 20
# What a surface takes beside its pixels.
_OVERHEAD_PIXELS = 256
_GLYPH_HEIGHT = 96
_MAX_GLYPH_SIDE = 8 * _GLYPH_HEIGHT
_MAX_TILED_SIDE = 2048
_MAX_REPEATS = 256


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
        if self.get(key) is surface:
            return surface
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
        self._decoded: dict[Image, tuple[int, Surface]] = {}

    def prune(self) -> None:
        for image in [image for image in self._decoded if isinstance(image.content, tuple)]:
            del self._decoded[image]

    def pixels(
        self, image: Image, warn: Callable[[str], None], spend: Callable[[int], None]
    ) -> Surface:
        version, surface = self._decoded.get(image, (None, None))
        if surface is None or version != image.version:
            spend(image.width * image.height)
            surface = _decode(image, warn)
            if image.clear_colour is not None:
                surface.set_colorkey(image.clear_colour)
                keyed, surface = surface, clear_surface(*surface.size)
                surface.blit(keyed, (0, 0))
            self._decoded[image] = image.version, surface
        return surface


def pixels_of(picture: Picture, warn: Callable[[str], None]) -> Surface:
    whole = Images().pixels(picture.image, warn, lambda _: None)
    return pygame.transform.scale(whole.subsurface(picture[1:5]), picture.size)


def row_ends(picture: Picture, warn: Callable[[str], None]) -> list[tuple[float, float]]:
    """Return the corners of each row's run of solid pixels, in parts of the picture's sides."""
    pixels = Images().pixels(picture.image, warn, lambda _: None).subsurface(picture[1:5])
    width, height = pixels.size
    runs = (pixels.subsurface(0, y, width, 1).get_bounding_rect(128) for y in range(height))
    return [
        (x / width, edge / height)
        for y, run in enumerate(runs)
        if run
        for x in (run.left, run.right)
        for edge in (y, y + 1)
    ]


def rgba(surface: Surface) -> bytes:
    return pygame.image.tobytes(surface, "RGBA")


def _decode(image: Image, warn: Callable[[str], None]) -> Surface:
    surface, content = clear_surface(image.width, image.height), image.content
    if isinstance(content, tuple):
        surface.fill(content)
        return surface
    if content is not None and image.raw:
        return pygame.image.frombytes(content, surface.size, "RGBA").convert(surface)
    if content is not None:
        try:
            decoded = pygame.image.load(io.BytesIO(content)).convert(surface)
            same = decoded.size == surface.size
            return decoded if same else pygame.transform.scale(decoded, surface.size)
        except (pygame.error, ValueError):
            warn(f"The image `{image.name}` is damaged. A stand-in takes its place")
    check = STAND_IN_SIDE // 4
    tile = swatch((255, 0, 255, 255), *[(40, 40, 40, 255)] * 2, (255, 0, 255, 255))
    tile = pygame.transform.scale(tile, (2 * check, 2 * check))
    for x in range(0, image.width, 2 * check):
        surface.blits([(tile, (x, y)) for y in range(0, image.height, 2 * check)], False)
    return surface


def tiled(
    pixels: Surface, texture: Area, wraps: tuple[bool, bool], spend: Callable[[int], None]
) -> Surface:
    """Shift and scale pixels within their frame. Past an edge they repeat, or it goes on."""
    for axis in (0, 1):
        offset, repeats = texture[axis], min(1 / texture[axis + 2], _MAX_REPEATS)
        if (offset, repeats) != (0, 1):
            # Only rows are shifted, so columns are first turned into rows.
            rows = pygame.transform.rotate(pixels, 90) if axis else pixels
            spend(
                8 * rows.height * max(rows.width, min(int(rows.width * repeats), _MAX_TILED_SIDE))
            )
            rows = _shifted(rows, offset, repeats, wraps[axis])
            pixels = pygame.transform.rotate(rows, -90) if axis else rows
    return pixels


def _shifted(pixels: Surface, offset: float, repeats: float, wrap: bool) -> Surface:
    width, height = pixels.size
    if width * repeats > max(_MAX_TILED_SIDE, width):
        width = ceil(max(_MAX_TILED_SIDE, width) / repeats)
        pixels = pygame.transform.smoothscale(pixels, (width, height))
    result = clear_surface(max(round(width * repeats), 1), height)
    if wrap:
        pieces = [(pixels, x) for x in range(-floor(offset % 1 * width), result.width, width)]
    else:
        left = min(max(-floor(offset * width), -width), result.width)
        pieces = [(pixels, left)]
        for edge, x, span in ((0, 0, left), (width - 1, left + width, result.width - left - width)):
            column = pixels.subsurface(edge, 0, 1, height)
            pieces.append((pygame.transform.scale(column, (max(span, 0), height)), x))
    for piece, x in pieces:
        result.blit(piece, (x, 0), None, pygame.BLEND_RGBA_MAX)
    return result


def _face(file: bytes | None) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(None if file is None else io.BytesIO(file), _GLYPH_HEIGHT)


def _measure(face: pygame.font.Font, character: str) -> int:
    """Return a character's width, or 0 if it cannot be drawn."""
    try:
        width, height = face.size(character) if character.isprintable() else (0, 0)
    except pygame.error:
        return 0
    return width if max(width, height) <= _MAX_GLYPH_SIDE else 0


def font_from(file: bytes) -> Font:
    try:
        if not file.startswith((b"\0\1\0\0", b"OTTO", b"true", b"ttcf")):
            raise UnusableError("it is not TrueType or OpenType")
        face = _face(file)
    except (pygame.error, OSError):
        raise UnusableError("it is damaged") from None
    # pygame crashes if it is asked anything else of a font that it could not read.
    if not _measure(face, "M") and not _measure(face, "0"):
        raise UnusableError("it is damaged")
    height = max(face.get_height(), 1)
    return Font(lru_cache(1024)(lambda character: _measure(face, character) / height), file)


class Glyphs:
    """The pixels of characters. pygame's own font stands for those that are built in."""

    def __init__(self) -> None:
        self._face = lru_cache(8)(_face)
        self._store = Store()

    def pixels(
        self, font: Font, character: str, bold: bool, spend: Callable[[int], None]
    ) -> Surface:
        key = (font, character, bold)
        if (kept := self._store.get(key)) is not None:
            return kept
        spend(20 * _GLYPH_HEIGHT**2)
        return self._store.keep(key, self._draw(font, character, bold))

    def _draw(self, font: Font, character: str, bold: bool) -> Surface:
        face = self._face(font.file)
        face.bold = bold
        if not _measure(face, character):
            face, character = self._face(None), "?"
        try:
            glyph = face.render(character, True, (255, 255, 255))
        except pygame.error:
            return clear_surface(1, 1)
        if font.file is not None:
            return glyph.convert(clear_surface(1, 1))
        height = face.get_linesize()
        cell = clear_surface(int(height * font.advance(character)), height)
        cell.fill((255, 255, 255, 0))
        # Narrow letters are widened a little, so that the gaps between all are more alike.
        width = min(round(glyph.width * 1.25), cell.width)
        glyph = pygame.transform.smoothscale(glyph, (width, min(glyph.height, height)))
        cell.blit(glyph, glyph.get_rect(center=cell.get_rect().center), None, pygame.BLEND_RGBA_MAX)
        return cell
