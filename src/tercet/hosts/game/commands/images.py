"""Images."""

from collections.abc import Iterator

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.commands import command, creator, made
from tercet.hosts.game.commands.settings import Settings
from tercet.hosts.game.extra import require_pygame
from tercet.hosts.game.formats import image_size
from tercet.hosts.game.ids import SkippableError
from tercet.hosts.game.pictures import STAND_IN_SIDE, Image, Picture
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import Whole, area, colour, shown, within

_MAX_ATLAS_BYTES = 1 << 20
_SWITCHES = {
    "MinFilter": ("smooth_shrunk", "Shrink {} with hard edges (0) or smoothly (1, as at first)."),
    "MagFilter": ("smooth_grown", "Enlarge {} with hard edges (0) or smoothly (1, as at first)."),
    "WrapU": ("wrap_u", "With 1, repeat {} sideways where `SetSpriteUVOffset` passes the edge."),
    "WrapV": ("wrap_v", "With 1, repeat {} downward where `SetSpriteUVOffset` passes the edge."),
}

_images = Settings(__name__, "Image", "scene.images")


def add_image(game: GameState, number: int | None, picture: Picture) -> int:
    """Give an id to a picture. The caller has checked that the id is free."""
    image = picture.image
    for field, _ in () if image.users else _SWITCHES.values():
        setattr(image, field, getattr(game.scene.new_image, field))
    image.users += 1
    return game.scene.images.add(number, picture)


def add_pixels(game: GameState, number: int, size: tuple[int, int], pixels: bytes) -> int:
    game.library.room.take(2 * len(pixels))
    image = Image(*size, pixels, weight=2 * len(pixels), raw=True)
    return add_image(game, number, Picture.of(image))


def replace_pixels(game: GameState, image: Image, pixels: bytes) -> None:
    game.library.room.take(2 * len(pixels) - image.weight)
    image.content, image.raw, image.weight, image.path = pixels, True, 2 * len(pixels), ""
    image.version += 1


def pay_for_pixels(game: GameState, picture: Picture, purpose: str) -> None:
    """Check that there is room for a picture's pixels and a copy, for a moment."""
    require_pygame(purpose)
    game.library.room.take(size := 8 * picture.size[0] * picture.size[1])
    game.library.room.give_back(size)
    tercet.charge(picture.image.width * picture.image.height + picture.size[0] * picture.size[1])


def side(pixels: float) -> int:
    return within(pixels, 1, limits.MAX_IMAGE_SIDE)


def atlas(game: GameState, picture: Picture) -> Iterator[tuple[str, Picture]]:
    """Yield the parts that an image's `subimages.txt` lists, if it has one."""
    found = game.library.find(picture.image.atlas)
    data = found[0].read_bytes(found[1], _MAX_ATLAS_BYTES) if found else b""
    tercet.charge(len(data))
    for line in data.decode("utf-8-sig", "replace").splitlines():
        name, *numbers = line.strip().rsplit(":", 4)
        if len(numbers) == 4 and all(each.isdecimal() and len(each) < 9 for each in numbers):
            x, y, width, height = map(int, numbers)
            yield name, picture.cut(x, y, side(width), side(height))


@command("LoadImage")
def load(game: GameState, file: str) -> int:
    """Load a PNG, JPEG or BMP from beside the script or from its `media` folder, and give its id.

    A file that is missing gives a warning, and a stand-in of 64 by 64.
    """
    return load_as(game, game.scene.images.vacancy(None), file, False)


@command("LoadImage")
def load_either(game: GameState, id_or_file: str | int, file_or_black: str | int) -> int:
    """That is `(id, file)` or `(file, black)`."""
    match id_or_file, file_or_black:
        case int(number), str(file):
            return load_as(game, number, file, False)
        case str(file), int(black):
            return load_as(game, game.scene.images.vacancy(None), file, bool(black))
    hint = "Call it as `LoadImage(file)` or `LoadImage(id, file)`"
    raise tercet.ScriptError("`LoadImage` needs the name of a file, and one number", hint)


@command("LoadImage")
def load_as(game: GameState, id: int, file: str, black: bool) -> int:
    """Load it with an id of your own. With `black`, its black pixels are clear."""
    game.scene.images.vacancy(id)
    image = game.library.image(file)
    image.clear_colour = (0, 0, 0, 255) if black else None
    return add_image(game, id, Picture.of(image))


@creator("LoadImageResized")
def load_resized(
    game: GameState, id: int | None, file: str, scale_x: float, scale_y: float, cache: bool
) -> int:
    """Load an image at so many times its size. Nothing is written, whatever `cache` is."""
    number = load_as(game, game.scene.images.vacancy(id), file, False)
    width, height = game.scene.images[number].size
    resize(game, number, width * scale_x, height * scale_y)
    return number


@creator("LoadSubImage")
def load_part(game: GameState, id: int | None, parent: int, name: str) -> int:
    """Make an image of a part of another. For `a.png`, `a subimages.txt` lists the parts.

    Each of its lines is `name:x:y:width:height`. A missing one warns, and is a stand-in.
    """
    number, whole = game.scene.images.vacancy(id), game.scene.images[parent]
    wanted = name.lstrip("/").casefold()
    parts = (part for key, part in atlas(game, whole) if key.lstrip("/").casefold() == wanted)
    part = next(parts, None)
    if part is None:
        listing = shown(whole.image.atlas[1:])
        game.warn(f"`{shown(name)}` is not listed in `{listing}`. A stand-in takes its place")
    return add_image(game, number, part or Picture.of(Image(STAND_IN_SIDE, STAND_IN_SIDE, None)))


@command("SetImageSubImages")
def set_atlas(game: GameState, image: int, file: str) -> None:
    """Name another file that lists an image's parts."""
    game.scene.images[image].image.atlas = "/" + game.library.path(file[:1000])


@creator("CopyImage")
def copy(
    game: GameState, id: int | None, image: int, x: float, y: float, width: float, height: float
) -> int:
    """Make an image of a part of another, in pixels. The two share their filters."""
    number, most = game.scene.images.vacancy(id), limits.MAX_IMAGE_SIDE
    corner = within(x, 0, most), within(y, 0, most)
    return add_image(game, number, game.scene.images[image].cut(*corner, side(width), side(height)))


@creator("CreateImageColor")
def create(
    game: GameState, id: int | None, red: Whole, green: Whole, blue: Whole, alpha: Whole
) -> int:
    """Make an image of one pixel."""
    image = Image(1, 1, colour(red, green, blue, alpha))
    return add_image(game, game.scene.images.vacancy(id), Picture.of(image))


@creator("GetImage")
def capture(
    game: GameState, id: int | None, x: float, y: float, width: float, height: float
) -> int:
    """Copy a part of the screen, in the window's pixels. A black background is clear."""
    number = game.scene.images.vacancy(id)
    require_pygame("`GetImage`")
    from tercet.hosts.game.devices import painter, surfaces

    across, down = game.scene.screen.device_size()
    tercet.charge(across * down)
    surface = painter.capture(game.scene, area(x, y, x + width, y + height), game.warn)
    return add_pixels(game, number, surface.size, surfaces.rgba(surface))


@command("GetImageSizeFromFile")
def size_of_file(game: GameState, file: str) -> int:
    """Give an image file's width times 65536, plus its height; or 0 if it is unusable."""
    width, height = game.library.load("image", file, image_size, "Its size is 0") or (0, 0)
    return (width & 0x7FFF) << 16 | height & 0xFFFF


@command("SaveImage")
def save(game: GameState, image: int, file: str) -> None:
    """Save an image as a PNG, where save files go."""
    picture = game.scene.images[image]
    if not file.lower().endswith(".png"):
        raise SkippableError(f"`{shown(file)}` cannot be saved: the name must end in `.png`")
    folder, path = game.saves.destination(file)
    pay_for_pixels(game, picture, "`SaveImage`")
    from tercet.hosts.game.devices import painter, surfaces

    folder.write_bytes(path, painter.png_of(surfaces.pixels_of(picture, game.warn)))


@command("ResizeImage")
def resize(game: GameState, image: int, width: float, height: float) -> None:
    """Change an image's size, for the sprites that get it from now on."""
    game.scene.images[image] = game.scene.images[image].resized(side(width), side(height))


@command("SetImageTransparentColor")
def set_transparent(game: GameState, image: int, red: Whole, green: Whole, blue: Whole) -> None:
    """Make the pixels of one colour clear, in place of any colour that was chosen before."""
    found = game.scene.images[image].image
    found.clear_colour = colour(red, green, blue)
    found.version += 1


def _switch(name: str, field: str, doc: str) -> None:
    @made(__name__, f"SetImage{name}", doc.format("an image"))
    def set_own(game: GameState, image: int, on: bool) -> None:
        setattr(game.scene.images[image].image, field, on)

    _images.getter(name, f"image.{field}", bool, "that setting")

    @made(__name__, f"SetDefault{name}", doc.format("images that are loaded from now on"))
    def set_default(game: GameState, on: bool) -> None:
        setattr(game.scene.new_image, field, on)


for _name, _details in _SWITCHES.items():
    _switch(_name, *_details)
_images.existence("an image")
_images.getter("Width", lambda picture: picture.size[0], float, "an image's size in pixels")
_images.getter("Height", lambda picture: picture.size[1], float, "an image's size in pixels")
_images.getter("Filename", "image.name", str, "the name that an image was loaded by")


@command("GetLoadedImages")
def count(game: GameState) -> int:
    """Give how many images there are."""
    return len(game.scene.images)


@command("DeleteImage")
def delete(game: GameState, image: int) -> None:
    """Delete an image, if it exists. Sprites that show it become plain boxes."""
    if image in game.scene.images:
        game.library.release(game.scene.images.pop(image).image)


@command("DeleteAllImages")
def delete_all(game: GameState) -> None:
    """Delete every image. Sprites that show one become plain boxes."""
    for image in list(game.scene.images):
        delete(game, image)
