"""Fonts. In the one that is built in, a character is half as wide as it is high."""

from itertools import product

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.commands import command, creator
from tercet.hosts.game.commands.images import atlas
from tercet.hosts.game.commands.settings import Settings
from tercet.hosts.game.extra import require_pygame
from tercet.hosts.game.formats import UnusableError
from tercet.hosts.game.lettering import MONOSPACED, PROPORTIONAL, Font, image_font
from tercet.hosts.game.state import GameState

_FACE_BYTES = 128 << 10
_COLUMNS, _ROWS = 16, 6
_FIRST_CODE, _LAST_CODE = 32, 255


@command("UseNewDefaultFonts")
def use_new_fonts(game: GameState, on: bool) -> None:
    """With 1, `Print` and the texts that are made from now on have a proportional font."""
    game.scene.built_in_font = game.scene.pen.font = PROPORTIONAL if on else MONOSPACED


@creator("LoadFont")
def load(game: GameState, id: int | None, file: str) -> int:
    """Load a TrueType or OpenType file as `LoadImage` does an image. It needs pygame.

    One that is missing, as a system's font is, gives a warning and the proportional font.
    """

    def make(data: bytes) -> Font:
        try:
            require_pygame("it")
        except tercet.UsageError as error:
            raise UnusableError(str(error)) from None
        from tercet.hosts.game.devices.surfaces import font_from

        font = font_from(data)
        # A text keeps its font when that is deleted, so the room is never given back.
        game.library.room.take(len(data) + _FACE_BYTES)
        return font

    number = game.scene.fonts.vacancy(id)
    font = game.library.load("font", file, make, "The built-in one takes its place")
    return game.scene.fonts.add(number, font or PROPORTIONAL)


@command("DeleteFont")
def delete(game: GameState, font: int) -> None:
    """Free a font's id. Texts that have the font keep it."""
    game.scene.fonts.pop(font, None)


Settings(__name__, "Font", "scene.fonts").existence("a font")


@command("SetTextFont")
def set_font(game: GameState, text: int, font: int) -> None:
    """Give a text a font, or with 0 the default one."""
    game.scene.texts[text].font = game.scene.font(font)


@command("SetPrintFont")
def set_print_font(game: GameState, font: int) -> None:
    """Give `Print` a font, or with 0 the default one."""
    game.scene.pen.font = game.scene.font(font)


def cut_font(game: GameState, image: int) -> Font:
    picture = game.scene.picture(image)
    if picture is None or picture.image.content is None:
        return game.scene.built_in_font
    if picture not in game.scene.image_fonts:
        if len(game.scene.image_fonts) >= limits.MAX_FONTS:
            raise limits.exceeded(limits.MAX_FONTS, "fonts cut from images")
        codes = {str(code): chr(code) for code in range(_FIRST_CODE, _LAST_CODE + 1)}
        glyphs = {codes[name]: part for name, part in atlas(game, picture) if name in codes}
        width, height = max(picture.size[0] // _COLUMNS, 1), max(picture.size[1] // _ROWS, 1)
        for row, column in () if glyphs else product(range(_ROWS), range(_COLUMNS)):
            part = picture.cut(column * width, row * height, width, height)
            glyphs[chr(_FIRST_CODE + row * _COLUMNS + column)] = part
        game.scene.image_fonts[picture] = font = image_font(glyphs)
        return font
    return game.scene.image_fonts[picture]


@command("SetTextFontImage")
def set_font_image(game: GameState, text: int, image: int) -> None:
    """Give a text a font that is cut from an image, or with 0 the built-in one.

    The image's sub-images are named by the characters' codes. With none, it holds 6 rows of 16
    characters, from the space on.
    """
    game.scene.texts[text].font = cut_font(game, image)


@command("SetTextDefaultFontImage")
def set_default_font_image(game: GameState, image: int) -> None:
    """Give such a font to the texts that are made from now on."""
    game.scene.chosen_font = cut_font(game, image) if image else None
