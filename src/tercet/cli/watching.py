"""Noticing that the files of a program have been saved."""

import os
from collections.abc import Iterable, Mapping
from time import monotonic
from typing import TypeAlias

from tercet.embed.program import Program

POLL_SECONDS = 0.1

_Stamp: TypeAlias = tuple[int, int, int] | None


class Watcher:
    def __init__(self, home: str) -> None:
        """`home` is the folder that included files are in."""
        self._home = home
        self._loaded: dict[str, _Stamp] = {}
        self._seen: dict[str, _Stamp] = {}
        self._next_poll = self._next_media_poll = 0.0

    def changed(self, programs: Mapping[str, Program | None]) -> list[str]:
        """Return the path of each program that was edited since it was last asked about."""
        if monotonic() < self._next_poll:
            return []
        self._next_poll = monotonic() + POLL_SECONDS
        files = {path: self._files(path, program) for path, program in programs.items()}
        saved = {file for file in set().union(*files.values()) if self._was_saved(file)}
        return [path for path in programs if files[path] & saved]

    def changed_files(self, files: Iterable[str]) -> set[str]:
        """Return those of some other files that were saved. It keeps a pace of its own."""
        if monotonic() < self._next_media_poll:
            return set()
        self._next_media_poll = monotonic() + 3 * POLL_SECONDS
        return {file for file in set(files) if self._was_saved(file)}

    def _files(self, path: str, program: Program | None) -> set[str]:
        included = program.included.values() if program else ()
        return {path, *(os.path.join(self._home, place) for place, _ in included)}

    def _was_saved(self, file: str) -> bool:
        stamp = _stamp(file)
        # An editor may empty or remove a file on the way to saving it, so it must first hold still.
        still = stamp is not None and stamp == self._seen.get(file)
        self._seen[file] = stamp
        if self._loaded.setdefault(file, stamp) == stamp or not still:
            return False
        self._loaded[file] = stamp
        return True


def _stamp(file: str) -> _Stamp:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
