"""Save files. Each is held whole while it is open, and replaced whole when it is closed."""

from dataclasses import dataclass

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.ids import SkippableError, Table
from tercet.hosts.game.media import Library, granted
from tercet.hosts.game.values import shown


@dataclass(slots=True, eq=False)
class OpenFile:
    path: str
    data: bytearray
    destination: tercet.Folder | None = None
    """Where it will be written, or `None` if it is being read."""
    position: int = 0

    def read(self, count: int) -> bytes:
        if self.destination is not None:
            raise SkippableError(f"`{shown(self.path)}` is open for writing", "Use `OpenToRead`")
        chunk = bytes(self.data[self.position : self.position + count])
        self.position += len(chunk)
        return chunk

    def write(self, chunk: bytes) -> None:
        if self.destination is None:
            raise SkippableError(f"`{shown(self.path)}` is open for reading", "Use `OpenToWrite`")
        if self.position + len(chunk) > limits.MAX_SAVE_BYTES:
            raise limits.exceeded(limits.MAX_SAVE_BYTES, "bytes in a save file")
        self.data[self.position : self.position + len(chunk)] = chunk
        self.position += len(chunk)


class Saves:
    def __init__(self, library: Library) -> None:
        self.files = Table[OpenFile](
            "open file", limits.MAX_OPEN_FILES, "Call `CloseFile` when one is done with"
        )
        self._library = library
        self._written: set[str] = set()

    def find(self, name: str) -> tuple[tercet.Folder, str] | None:
        """What was saved comes before what the game was shipped with."""
        folder, path = granted(), self._library.path(name)
        # AppGameKit starts in `media`, so a program may come back to its files by that name.
        for each in dict.fromkeys((path, path.removeprefix("media/"))):
            if folder is not None and folder.exists(each):
                return folder, each
        return self._library.find(name)

    def open_to_read(self, number: int | None, name: str) -> int:
        data = self._contents(name)
        if data is None:
            raise SkippableError(f"There is no file `{shown(name)}`", "Ask `GetFileExists` first")
        return self.files.add(number, OpenFile(self._library.path(name), data))

    def destination(self, name: str) -> tuple[tercet.Folder, str]:
        """Return where a file of this name is to be written, if it may be."""
        folder, path = granted(), self._library.path(name)
        if folder is None:
            raise SkippableError(
                f"Cannot write `{shown(name)}`: this script has been granted no folder",
                "The host grants one with Engine(files=...)",
            )
        folder.check_writable(path)
        if path not in self._written and len(self._written) >= limits.MAX_SAVED_FILES:
            raise limits.exceeded(limits.MAX_SAVED_FILES, "different files written in one run")
        self._written.add(path)
        return folder, path

    def open_to_write(self, number: int | None, name: str, append: bool) -> int:
        folder, path = self.destination(name)
        data = (self._contents(name) if append else None) or bytearray()
        return self.files.add(number, OpenFile(path, data, folder, len(data)))

    def close(self, number: int) -> None:
        file = self.files.pop(number, None)
        if file is not None and file.destination is not None:
            file.destination.write_bytes(file.path, bytes(file.data))

    def _contents(self, name: str) -> bytearray | None:
        found = self.find(name)
        return bytearray(found[0].read_bytes(found[1], limits.MAX_SAVE_BYTES)) if found else None
