"""Finding images, sounds and fonts, and keeping count of the room that they take."""

import posixpath
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.audio import Clip
from tercet.hosts.game.formats import UnusableError, image_size, ogg_seconds, rewritten_wav
from tercet.hosts.game.pictures import STAND_IN_SIDE, Image
from tercet.hosts.game.values import WHITE, shown

T = TypeVar("T")

MIXER_RATE = 44_100
_MIXER_FRAME_BYTES = 4
_MUSIC_STARTS = (b"OggS", b"fLaC", b"RIFF", b"ID3", b"\xff\xfb", b"\xff\xfa", b"\xff\xf3")


def granted() -> tercet.Folder | None:
    return tercet.current_script().engine.files


class Library:
    """Reads media from the script's own folder, or else from the granted one."""

    def __init__(self, home: tercet.Folder | None, warn: Callable[[str], None]) -> None:
        self.home = home
        self.folder = ""
        """Where `SetFolder` has names start from."""
        self._warn = warn
        self.room = limits.Allowance(
            limits.MAX_MEDIA_BYTES, "bytes of images and sounds", "Load each file once"
        )

    def path(self, name: str) -> str:
        """In a game, a path that starts at the root starts at the game's own folder."""
        name = name.removeprefix("raw:").replace("\\", "/")
        return posixpath.join(self.folder, name).lstrip("/")

    def find(self, name: str) -> tuple[tercet.Folder, str] | None:
        for folder in filter(None, (self.home, granted())):
            for path in (self.path(name), f"media/{self.path(name)}"):
                if folder.exists(path):
                    return folder, path
        return None

    def names(self, path: str, *, folders: bool) -> list[str]:
        """List the files or the folders at a path, wherever `find` would look."""
        # Where both are one folder, only the granted one knows to leave out that of the saves.
        roots = {each.path: each for each in (self.home, granted()) if each}
        places = [(each, at) for each in roots.values() for at in (path, f"media/{path}")]
        return sorted({name for each, at in places for name in each.names(at, folders=folders)})

    def image(self, name: str) -> Image:
        image = self.load("image", name, self.image_from, "A stand-in takes its place")
        image = image or Image(STAND_IN_SIDE, STAND_IN_SIDE, None)
        image.name = shown(name)
        image.atlas = f"/{posixpath.splitext(self.path(name[:1000]))[0]} subimages.txt"
        if found := self.find(name):
            image.path = found[0].real_path(found[1])
        return image

    def image_from(self, data: bytes) -> Image:
        width, height = image_size(data)
        if not (0 < width <= limits.MAX_IMAGE_SIDE and 0 < height <= limits.MAX_IMAGE_SIDE):
            most = limits.MAX_IMAGE_SIDE
            raise UnusableError(f"it is {width:,} by {height:,}, and a side may be {most:,}")
        weight = len(data) + 4 * width * height
        self.room.take(weight)
        return Image(width, height, data, weight=weight)

    def reload(self, image: Image) -> str:
        """Read an image's file again. Return why that did not take full effect, or ""."""
        try:
            with open(image.path, "rb") as file:
                fresh = self.image_from(file.read(limits.MAX_MEDIA_FILE_BYTES))
        except (UnusableError, OSError, tercet.LimitError) as error:
            return f"`{image.name}` cannot be used: {error}"
        # It is scaled to the size that the script knows, so it needs room for both.
        self.room.give_back(image.weight - 4 * image.width * image.height)
        image.content, image.weight = fresh.content, fresh.weight + 4 * image.width * image.height
        image.version += 1
        same = (fresh.width, fresh.height) == (image.width, image.height)
        return "" if same else f"`{image.name}` keeps its old size"

    def release(self, image: Image) -> None:
        """Free an image that no other id stands for. Sprites that still show it become plain."""
        image.users -= 1
        if not image.users:
            self.room.give_back(image.weight)
            image.content, image.weight = WHITE, 0

    def sound(self, name: str) -> Clip:
        clip = self.load("sound", name, self.sound_from, "It is silent") or Clip("")
        clip.name = shown(name)
        return clip

    def sound_from(self, data: bytes) -> Clip:
        if data.startswith(b"OggS"):
            seconds, most = ogg_seconds(data)
        else:
            data, seconds = rewritten_wav(data)
            most = seconds
        weight = len(data) + int(most * MIXER_RATE * _MIXER_FRAME_BYTES)
        self.room.take(weight)
        return Clip("A sound", data if seconds else None, seconds, weight)

    def music(self, name: str) -> Clip:
        clip = self.load("music", name, self.music_from, "It is silent") or Clip("")
        clip.name = shown(name)
        return clip

    def music_from(self, data: bytes) -> Clip:
        if not data.startswith(_MUSIC_STARTS):
            raise UnusableError("it is not Ogg, MP3, FLAC or WAV")
        # It is decoded as it plays, so its length costs nothing.
        self.room.take(len(data))
        clip = Clip("Some music", data, weight=len(data))
        with suppress(UnusableError):
            ogg = data.startswith(b"OggS")
            clip.seconds = ogg_seconds(data)[0] if ogg else rewritten_wav(data)[1]
        return clip

    def load(self, kind: str, name: str, make: Callable[[bytes], T], outcome: str) -> T | None:
        """Make something of a file, or else warn, and tell the `outcome`."""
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
