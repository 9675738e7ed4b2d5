"""Memblocks: blocks of bytes, in which numbers have their low byte first."""

import hashlib
import io
import struct
import wave
from collections.abc import Callable
from typing import TypeVar

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.commands import command, creator, images, made
from tercet.hosts.game.commands.files import number_types, packed
from tercet.hosts.game.commands.settings import Settings
from tercet.hosts.game.formats import UnusableError
from tercet.hosts.game.ids import SkippableError
from tercet.hosts.game.pictures import Picture
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import Whole, shown

T = TypeVar("T")

_IMAGE_HEADER = struct.Struct("<iii")
_SOUND_HEADER = struct.Struct("<HHII")
_FORMS = {"Byte": "B", "ByteSigned": "b", "Short": "h", "Int": "i", "Float": "f"}

_blocks = Settings(__name__, "Memblock", "memblocks")


@creator("CreateMemblock")
def create(game: GameState, id: int | None, size: Whole) -> int:
    """Make a memblock of so many bytes, all 0."""
    number = game.memblocks.vacancy(id)
    if not 1 <= size <= limits.MAX_MEDIA_BYTES:
        raise SkippableError(f"A memblock may have from 1 to {limits.MAX_MEDIA_BYTES:,} bytes")
    tercet.charge(int(size) >> 4)
    game.library.room.take(int(size))
    return game.memblocks.add(number, bytearray(int(size)))


def _holding(game: GameState, number: int | None, data: bytes) -> int:
    number = create(game, number, len(data))
    game.memblocks[number][:] = data
    return number


@command("DeleteMemblock")
def delete(game: GameState, memblock: int) -> None:
    """Delete a memblock, if it exists."""
    game.library.room.give_back(len(game.memblocks.pop(memblock, b"")))


_blocks.existence("a memblock")
_blocks.getter("Size", len, int, "a memblock's bytes")


def _part(game: GameState, memblock: int, offset: Whole, count: int) -> memoryview:
    tercet.charge(min(count, limits.MAX_MEDIA_BYTES) >> 4)
    data = game.memblocks[memblock]
    if not 0 <= offset <= offset + count <= len(data):
        message = f"Memblock {memblock} has {len(data)} bytes, so not {count} from {offset:g} on"
        raise SkippableError(message)
    return memoryview(data)[int(offset) : int(offset) + count]


def _numbers(name: str, form: str) -> None:
    layout = struct.Struct(f"<{form}")
    taken, given = number_types(form)

    @made(
        __name__,
        f"SetMemblock{name}",
        "Write a number of this kind, so many bytes in.",
        value=taken,
    )
    def write(game: GameState, memblock: int, offset: Whole, value: float) -> None:
        _part(game, memblock, offset, layout.size)[:] = packed(form, value)

    @made(
        __name__,
        f"GetMemblock{name}",
        "Read a number of this kind, so many bytes in.",
        result=given,
    )
    def read(game: GameState, memblock: int, offset: Whole) -> float:
        return given(layout.unpack(_part(game, memblock, offset, layout.size))[0])


for _form in _FORMS.items():
    _numbers(*_form)


@command("SetMemblockString")
def write_string(game: GameState, memblock: int, offset: Whole, text: str) -> None:
    """Write text as UTF-8, with a 0 after it if there is room."""
    data = text.encode(errors="replace")
    data += bytes(offset + len(data) < len(game.memblocks[memblock]))
    _part(game, memblock, offset, len(data))[:] = data


@command("GetMemblockString")
def read_string(game: GameState, memblock: int, offset: Whole, count: int) -> str:
    """Read so many bytes as UTF-8, up to any 0."""
    return bytes(_part(game, memblock, offset, count)).partition(b"\0")[0].decode(errors="replace")


@command("CopyMemblock")
def copy(
    game: GameState, source: int, target: int, start: Whole, offset: Whole, count: int
) -> None:
    """Copy so many bytes from `start` in one memblock to `offset` in another."""
    _part(game, target, offset, count)[:] = _part(game, source, start, count)


@creator("CreateMemblockFromFile")
def from_file(game: GameState, id: int | None, file: str) -> int:
    """Make a memblock of all of a file."""
    found = game.saves.find(file)
    if found is None:
        raise SkippableError(f"There is no file `{shown(file)}`", "Ask `GetFileExists` first")
    return _holding(game, id, found[0].read_bytes(found[1], limits.MAX_MEDIA_FILE_BYTES))


@command("CreateFileFromMemblock")
def to_file(game: GameState, file: str, memblock: int) -> None:
    """Save a memblock as a file."""
    data = game.memblocks[memblock]
    if len(data) > limits.MAX_SAVE_BYTES:
        raise limits.exceeded(limits.MAX_SAVE_BYTES, "bytes in a save file")
    folder, path = game.saves.destination(file)
    folder.write_bytes(path, bytes(data))


@creator("CreateMemblockFromImage")
def from_image(game: GameState, id: int | None, image: int) -> int:
    """Make a memblock of an image: its width, height and 32 as integers, then rows of RGBA."""
    picture = game.scene.images[image]
    images.pay_for_pixels(game, picture, "`CreateMemblockFromImage`")
    from tercet.hosts.game.devices.surfaces import pixels_of, rgba

    number = create(game, id, _IMAGE_HEADER.size + 4 * picture.size[0] * picture.size[1])
    pixels = rgba(pixels_of(picture, game.warn))
    game.memblocks[number][:] = _IMAGE_HEADER.pack(*picture.size, 32) + pixels
    return number


@command("CreateImageFromMemblock")
def to_image(game: GameState, memblock: int) -> int:
    """Make an image of such a memblock."""
    number = game.scene.images.vacancy(None)
    to_image_as(game, number, memblock)
    return number


@command("CreateImageFromMemblock")
def to_image_as(game: GameState, id: int, memblock: int) -> None:
    """Make it with an id of your own. An image that has the id is replaced, also in its sprites."""
    width, height, bits = _IMAGE_HEADER.unpack(_part(game, memblock, 0, _IMAGE_HEADER.size))
    if (width, height, bits) != (images.side(width), images.side(height), 32):
        raise SkippableError(f"Memblock {memblock} does not start with a width, a height and 32")
    pixels = bytes(_part(game, memblock, _IMAGE_HEADER.size, 4 * width * height))
    old = game.scene.images[id].image if id in game.scene.images else None
    if old and (old.width, old.height, old.users) == (width, height, 1) and old.weight:
        images.replace_pixels(game, old, pixels)
    else:
        images.delete(game, id)
        images.add_pixels(game, game.scene.images.vacancy(id), (width, height), pixels)


@creator("CreateSoundFromMemblock")
def to_sound(game: GameState, id: int | None, memblock: int) -> int:
    """Make a sound of: channels and bits as shorts, rate and frames as integers, then samples."""
    number, start = game.audio.sounds.vacancy(id), _SOUND_HEADER.size
    channels, bits, rate, frames = _SOUND_HEADER.unpack(_part(game, memblock, 0, start))
    if channels not in (1, 2) or bits not in (8, 16) or not 0 < rate < 1 << 20:
        raise SkippableError(f"Memblock {memblock} does not start as a sound does")
    samples, file = _part(game, memblock, start, frames * channels * bits // 8), io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((channels, bits // 8, rate, 0, "NONE", ""))
        sound.writeframes(samples)
    return game.audio.sounds.add(number, game.library.sound_from(file.getvalue()))


def _decoded(game: GameState, memblock: int, make: Callable[[bytes], T]) -> T:
    data = game.memblocks[memblock]
    try:
        if len(data) > limits.MAX_MEDIA_FILE_BYTES:
            raise UnusableError(f"it has over {limits.MAX_MEDIA_FILE_BYTES:,} bytes")
        return make(bytes(_part(game, memblock, 0, len(data))))
    except UnusableError as error:
        raise SkippableError(f"Memblock {memblock} cannot be used: {error}") from None


@creator("CreateImageFromPNGMemblock")
def file_to_image(game: GameState, id: int | None, memblock: int) -> int:
    """Make an image of a memblock that holds an image's file."""
    number = game.scene.images.vacancy(id)
    image = _decoded(game, memblock, game.library.image_from)
    return images.add_image(game, number, Picture.of(image))


@creator("CreateSoundFromOGGMemblock")
def file_to_sound(game: GameState, id: int | None, memblock: int) -> int:
    """Make a sound of a memblock that holds a sound's file."""
    number = game.audio.sounds.vacancy(id)
    return game.audio.sounds.add(number, _decoded(game, memblock, game.library.sound_from))


@creator("CreateMusicFromOGGMemblock")
def file_to_music(game: GameState, id: int | None, memblock: int) -> int:
    """Make music of a memblock that holds its file."""
    number = game.audio.tracks.vacancy(id)
    return game.audio.tracks.add(number, _decoded(game, memblock, game.library.music_from))


def _digest(name: str) -> None:
    @made(__name__, f"GetMemblock{name}", "Give this hash of a memblock, in hexadecimal.")
    def digest(game: GameState, memblock: int) -> str:
        data = _part(game, memblock, 0, len(game.memblocks[memblock]))
        return hashlib.new(name.lower(), data).hexdigest()


for _name in ("SHA1", "SHA256"):
    _digest(_name)
