"""Finding images and sounds, and learning from their headers what they would cost to decode."""

import io
import struct
import wave
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.ids import Table
from tercet.hosts.game.scene import STAND_IN_SIDE, Image
from tercet.hosts.game.values import WHITE, shown

T = TypeVar("T")

MIXER_RATE = 44_100
_MIXER_FRAME_BYTES = 4
CHANNELS = 32
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_TABLES = {0xC4, 0xCC, 0xDB, 0xDD, 0xFE, *range(0xE0, 0xF0)}
_MAX_JPEG_SEGMENTS = 1000
_MUSIC_STARTS = (b"OggS", b"fLaC", b"RIFF", b"ID3", b"\xff\xfb", b"\xff\xfa", b"\xff\xf3")


class UnusableError(Exception):
    """Its text ends the sentence "The file cannot be used:"."""


@dataclass(eq=False)
class Clip:
    name: str
    data: bytes | None = None
    """`None` if it is silent."""


class Cue(NamedTuple):
    clip: Clip
    volume: float | None
    """From 0 to 1, or `None` to stop it."""
    loop: bool = False


class Audio:
    """What there is to hear. Speakers, if there are any, take their cues from here."""

    def __init__(self) -> None:
        self.sounds = Table[Clip]("sound", limits.MAX_SOUNDS, "Load each sound once")
        self.tracks = Table[Clip]("music track", limits.MAX_SOUNDS, "Load each track once")
        self.cues: deque[Cue] = deque(maxlen=CHANNELS)
        self.music: Cue | None = None


def granted() -> tercet.Folder | None:
    return tercet.current_script().engine.files


def inside(name: str) -> str:
    """In a game, a path that starts at the root starts at the game's own folder."""
    return name.removeprefix("raw:").lstrip("/\\")


class Library:
    """Reads media from the script's own folder, or else from the granted one."""

    def __init__(self, home: tercet.Folder | None, warn: Callable[[str], None]) -> None:
        self.home = home
        self._warn = warn
        self._room = limits.Allowance(
            limits.MAX_MEDIA_BYTES, "bytes of images and sounds", "Load each file once"
        )

    def find(self, name: str) -> tuple[tercet.Folder, str] | None:
        for folder in filter(None, (self.home, granted())):
            for path in (inside(name), f"media/{inside(name)}"):
                if folder.exists(path):
                    return folder, path
        return None

    def image(self, name: str) -> Image:
        def make(data: bytes) -> Image:
            width, height = image_size(data)
            if not (0 < width <= limits.MAX_IMAGE_SIDE and 0 < height <= limits.MAX_IMAGE_SIDE):
                most = limits.MAX_IMAGE_SIDE
                raise UnusableError(f"it is {width:,} by {height:,}, and a side may be {most:,}")
            weight = len(data) + 4 * width * height
            self._room.take(weight)
            return Image(width, height, data, shown(name), weight)

        image = self._load("image", name, make, "A stand-in takes its place")
        return image or Image(STAND_IN_SIDE, STAND_IN_SIDE, None)

    def release(self, image: Image) -> None:
        """Free what an image holds. Sprites that still show it become plain."""
        self._room.give_back(image.weight)
        image.content, image.weight = WHITE, 0

    def sound(self, name: str) -> Clip:
        def make(data: bytes) -> Clip:
            clean, seconds = _rewritten_wav(data)
            self._room.take(len(clean) + int(seconds * MIXER_RATE * _MIXER_FRAME_BYTES))
            return Clip(shown(name), clean)

        return self._load("sound", name, make, "It is silent") or Clip(shown(name))

    def music(self, name: str) -> Clip:
        def make(data: bytes) -> Clip:
            if not data.startswith(_MUSIC_STARTS):
                raise UnusableError("it is not Ogg, MP3, FLAC or WAV")
            # It is decoded as it plays, so its length costs nothing.
            self._room.take(len(data))
            return Clip(shown(name), data)

        return self._load("music", name, make, "It is silent") or Clip(shown(name))

    def _load(self, kind: str, name: str, make: Callable[[bytes], T], outcome: str) -> T | None:
        problem = "is not beside the script or in its `media` folder"
        try:
            if found := self.find(name):
                return make(found[0].read_bytes(found[1], limits.MAX_MEDIA_FILE_BYTES))
        except UnusableError as error:
            problem = f"cannot be used: {error}"
        except tercet.ScriptError as error:
            problem = f"cannot be used: {shown(error.message, 200)}"
        self._warn(f"The {kind} `{shown(name)}` {problem}. {outcome}")
        return None


def image_size(data: bytes) -> tuple[int, int]:
    """Read a size without decoding: so it needs no pygame, and a small file cannot fill memory."""
    try:
        if data.startswith(_PNG_START):
            width, height = struct.unpack_from(">II", data, len(_PNG_START))
            return width, height
        if data.startswith(b"BM"):
            header, width, height = struct.unpack_from("<Iii", data, 14)
            if header >= 40:
                return width, abs(height)
        position = 2
        for _ in range(_MAX_JPEG_SEGMENTS if data.startswith(b"\xff\xd8") else 0):
            lead, marker, length, height, width = struct.unpack_from(">BBHxHH", data, position)
            if lead == 0xFF and marker in _JPEG_FRAMES:
                return width, height
            if lead != 0xFF or marker not in _JPEG_TABLES:
                break
            position += 2 + length
    except struct.error:
        raise UnusableError("it is cut short") from None
    raise UnusableError("it is not PNG, JPEG or BMP")


def _rewritten_wav(data: bytes) -> tuple[bytes, float]:
    """Write a sound out afresh, so that the mixer cannot read it as longer than we did."""
    clean = io.BytesIO()
    try:
        with wave.open(io.BytesIO(data)) as source:
            form, samples = source.getparams(), source.readframes(len(data))
        with wave.open(clean, "wb") as target:
            target.setparams(form._replace(nframes=0))
            target.writeframes(samples)
    except (wave.Error, EOFError, RuntimeError, struct.error):
        raise UnusableError("it is not a PCM WAV file") from None
    return clean.getvalue(), len(samples) / (form.nchannels * form.sampwidth * form.framerate)
