"""The folder that a host grants, and that no path can leave."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tercet.errors import UsageError
from tercet.languages import SUFFIXES
from tercet.loading.saving import make_folders, remove_drafts, replace_file
from tercet.runtime import host
from tercet.runtime.host import FileRefused
from tercet.runtime.task import Task
from tercet.scheduler.failures import public
from tercet.scheduler.greenlets import current_fiber
from tercet.source.text import clip

_MAX_PATH_LENGTH = 1024
_MAX_PARTS = 32
# What a file or a folder takes on a disk even when it is empty.
_BLOCK_BYTES = 4096
_ACCESS_STEPS = 2000
# In a folder that serves both, scripts can include only these, and can write only others.
_SOURCE_SUFFIXES = (*SUFFIXES, ".inc")
# Nor can they write what Python, or the cache of machine code, would load.
_CODE_SUFFIXES = (".py", ".pyc", ".pyw", ".pth", ".pyd", ".so", ".dll", ".dylib", ".handlers")


class Folder(host.Folder):
    """A folder for `Engine(files=...)`. Names match whatever their letter case.

    With `overlay`, writes go to that other folder, which is made when needed and is read first.
    Names that start with a dot are refused unless `hidden`. Scripts may add `quota` bytes in all.
    They can change no program, and nothing that a script could include.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        writable: bool = True,
        overlay: str | os.PathLike[str] | None = None,
        hidden: bool = False,
        quota: int | None = 64 << 20,
    ) -> None:
        self.path = os.path.realpath(path)
        if not os.path.isdir(self.path):
            raise UsageError(f"`{os.fspath(path)}` is not a folder")
        self._roots = [self.path]
        if overlay is not None:
            # Its last part is not resolved: a link in its place must not widen the grant.
            parent, name = os.path.split(os.path.abspath(overlay))
            self._roots.insert(0, os.path.join(os.path.realpath(parent), name))
        self._sources = _SOURCE_SUFFIXES if overlay is None else ()
        self._writable = writable
        self._hidden = hidden
        self._quota = quota
        self._added = 0
        if writable:
            remove_drafts(self._roots[0])

    # For host functions. A refusal is a `ScriptError`, and the calling script pays for the work.

    def exists(self, path: str) -> bool:
        try:
            self.locate(path)
        except FileRefused:
            return False
        return True

    def read_bytes(self, path: str, limit: int = 64 << 20) -> bytes:
        try:
            return self.read(current_fiber(), path, limit)
        except FileRefused as refusal:
            raise public(refusal) from None

    def write_bytes(self, path: str, data: bytes) -> None:
        """Replace a file or leave it whole, and make the folders that it needs."""
        try:
            self.write(current_fiber(), path, data, parents=True)
        except FileRefused as refusal:
            raise public(refusal) from None

    def check_writable(self, path: str) -> None:
        """Refuse now a path that `write_bytes` would refuse later, and write nothing."""
        try:
            with _refusing(path, "write"):
                self._target(path)
        except FileRefused as refusal:
            raise public(refusal) from None

    def remove(self, path: str) -> None:
        """Delete a file or an empty folder that scripts could have written, if it is there."""
        try:
            _pay(current_fiber(), 0)
            with _refusing(path, "delete"):
                real = self._resolve(self._roots[0], path)[0]
                if self._writable and os.path.isdir(real):
                    os.rmdir(real)
                elif os.path.exists(self._target(path)):
                    os.remove(real)
        except FileRefused as refusal:
            raise public(refusal) from None

    def make_folder(self, path: str) -> None:
        try:
            _pay(current_fiber(), 0)
            with _refusing(path, "make"):
                real, count = self._destination(f"{path}/file", parents=True)
                self._check_quota(count * _BLOCK_BYTES)
                self._added += count * _BLOCK_BYTES
                make_folders(os.path.dirname(real))
        except FileRefused as refusal:
            raise public(refusal) from None

    def names(self, path: str = "", *, folders: bool = False) -> list[str]:
        """List the files, or else the folders, in a folder. One that is not there has none."""
        found: set[str] = set()
        for root in self._roots:
            with suppress(FileRefused, OSError, UnicodeError):
                with os.scandir(self._resolve(root, path)[0] if path else root) as entries:
                    listed = [each for each in entries if each.path not in self._roots]
                _pay(current_fiber(), len(listed) << 10)
                kind = os.DirEntry.is_dir if folders else os.DirEntry.is_file
                found.update(each.name for each in listed if kind(each, follow_symlinks=False))
        return sorted(name for name in found if self._hidden or not name.startswith("."))

    def real_path(self, path: str) -> str:
        """Return where an existing file is on the disk. That is not for a script to see."""
        try:
            with _refusing(path, "read"):
                return self._existing(path)[0]
        except FileRefused as refusal:
            raise public(refusal) from None

    # For the languages

    def locate(self, path: str) -> str:
        """Return the one spelling of the path of an existing file, whatever its letter case."""
        with _refusing(path, "read"):
            return self._existing(path)[1]

    def read(self, task: Task | None, path: str, limit: int) -> bytes:
        with _refusing(path, "read"):
            return _contents(task, self._existing(path)[0], path, limit)

    def read_source(self, path: str, limit: int) -> tuple[str, bytes]:
        with _refusing(path, "read"):
            real, spelling = self._existing(path, [self.path])
            written = os.path.join(self._roots[0], "")
            if self._writable and real.startswith(written) and not _ends(real, self._sources):
                raise FileRefused(
                    f"`{path}` cannot be included, since any script could have written it",
                    "Rename it to end in `.inc`, or have the host give the folder an `overlay`",
                )
            return spelling, _contents(None, real, path, limit)

    def write(self, task: Task | None, path: str, data: bytes, *, parents: bool = False) -> None:
        _pay(task, len(data))
        with _refusing(path, "write"):
            real, new_folders = self._destination(path, parents)
            old = os.stat(real) if os.path.exists(real) else None
            growth = len(data) - old.st_size if old else len(data) + _BLOCK_BYTES
            # The folders stay, even if the file then cannot be written.
            self._check_quota(growth + new_folders * _BLOCK_BYTES)
            self._added += new_folders * _BLOCK_BYTES
            make_folders(os.path.dirname(real))
            replace_file(real, data)
            self._added += growth

    def prepare_write(self, task: Task, path: str) -> None:
        _pay(task, 0)
        with _refusing(path, "write"):
            self._destination(path, False)

    def write_if_new(self, path: str, data: bytes) -> None:
        if not self.exists(path):
            self.write(None, path, data)

    def _destination(self, path: str, parents: bool) -> tuple[str, int]:
        """Return where a file is to be written, and how many folders must be made for it."""
        real = self._target(path)
        folder, new_folders = os.path.dirname(real), 0
        while not os.path.isdir(folder):
            folder, new_folders = os.path.dirname(folder), new_folders + 1
        if new_folders and not parents and not self._has_folder(path):
            raise FileRefused(f"The folder of `{path}` does not exist", missing=True)
        return real, new_folders

    def _check_quota(self, size: int) -> None:
        if self._quota is not None and size > 0 and self._added + size > self._quota:
            raise FileRefused(f"Scripts may add only {self._quota:,} bytes to their folder")

    def _existing(self, path: str, roots: list[str] | None = None) -> tuple[str, str]:
        for root in roots or self._roots:
            real, spelling = self._resolve(root, path)
            if os.path.exists(real):
                _require_plain(real, path)
                return real, spelling
        raise FileRefused(f"There is no file `{path}`", missing=True)

    def _target(self, path: str) -> str:
        if not self._writable:
            raise FileRefused(f"Cannot write `{path}`: the script's folder is read-only")
        real = self._resolve(self._roots[0], path)[0]
        names = [*split_path(path), *os.path.relpath(real, self._roots[0]).split(os.sep)]
        if any(_ends(name, self._sources + _CODE_SUFFIXES) for name in names):
            raise FileRefused(
                f"Cannot write `{path}`: scripts may not write source files or programs",
                "Give it another ending, such as `.txt`",
            )
        if os.path.exists(real):
            _require_plain(real, path)
            with open(real, "rb") as file:
                if os.access(real, os.X_OK) and file.read(4).startswith((b"#!", b"\x7fELF")):
                    raise FileRefused(f"Cannot write `{path}`: it is a program")
        return real

    def _has_folder(self, path: str) -> bool:
        return os.path.isdir(os.path.dirname(self._resolve(self.path, path)[0]))

    def _resolve(self, root: str, path: str) -> tuple[str, str]:
        """Return where `path` leads under `root`, links followed, and its spelling there."""
        parts = split_path(path)
        place = root
        for position, part in enumerate(parts):
            if not os.path.lexists(os.path.join(place, part)) and os.path.isdir(place):
                alike = (name for name in os.listdir(place) if name.lower() == part.lower())
                parts[position] = part = min(alike, default=part)
            place = os.path.join(place, part)
        real = os.path.realpath(place)
        inside = os.path.join(root, "")
        if not real.startswith(inside):
            raise _outside(path)
        names = [*parts, *real.removeprefix(inside).split(os.sep)]
        if not self._hidden and any(name.startswith(".") for name in names):
            raise FileRefused(f"`{path}` is hidden, so scripts may not use it")
        return real, "/".join(parts)


class NoFolder(host.Folder):
    """What a script has when the host grants nothing."""

    def read_source(self, path: str, limit: int) -> tuple[str, bytes]:
        raise self._refusal(path)

    def read(self, task: Task | None, path: str, limit: int) -> bytes:
        raise self._refusal(path)

    def write(self, task: Task | None, path: str, data: bytes, *, parents: bool = False) -> None:
        raise self._refusal(path)

    def write_if_new(self, path: str, data: bytes) -> None:
        raise self._refusal(path)

    def prepare_write(self, task: Task, path: str) -> None:
        raise self._refusal(path)

    def _refusal(self, path: str) -> FileRefused:
        return FileRefused(
            f"Cannot use `{clip(path, _MAX_PATH_LENGTH)}`: this script has been granted no folder",
            "The host grants one with Engine(files=...)",
        )


def split_path(path: str) -> list[str]:
    """Return the names in a script's path, with `.` and `..` worked out."""
    if len(path) > _MAX_PATH_LENGTH:
        raise FileRefused(f"A path may have at most {_MAX_PATH_LENGTH:,} characters")
    if path.startswith(("/", "\\")) or ":" in path:
        raise _outside(path)
    parts: list[str] = []
    for part in path.replace("\\", "/").split("/"):
        if part == "..":
            if not parts:
                raise _outside(path)
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    if not parts or any(c < " " or "\ud800" <= c <= "\udfff" for c in path):
        raise FileRefused(f"`{path}` is not a file name")
    if len(parts) > _MAX_PARTS:
        raise FileRefused(f"A path may have at most {_MAX_PARTS} parts")
    return parts


def _ends(name: str, suffixes: tuple[str, ...]) -> bool:
    # Windows drops the dots and blanks at the end of a name.
    return name.rstrip(". ").casefold().endswith(suffixes)


def _contents(task: Task | None, real: str, path: str, limit: int) -> bytes:
    _pay(task, 0)
    # The size and the bytes are of one file, though another script may save it during a pause.
    with open(real, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size > limit:
            raise FileRefused(f"`{path}` is larger than the limit of {limit:,} bytes")
        if task is not None:
            task.pay(size >> 4)
            task.allocate(size)
        return file.read(size)


def _outside(path: str) -> FileRefused:
    return FileRefused(
        f"`{path}` is outside the folder that the script may use",
        "Give a relative path that stays inside it",
    )


def _require_plain(real: str, path: str) -> None:
    # Opening a pipe or a device could block for ever.
    if not os.path.isfile(real):
        raise FileRefused(f"`{path}` is not a file")


def _pay(task: Task | None, size: int) -> None:
    if task is not None:
        task.charge(_ACCESS_STEPS + (size >> 4))
        task.crossed = True


@contextmanager
def _refusing(path: str, verb: str) -> Iterator[None]:
    """Word the system's refusal without the host's own paths."""
    try:
        yield
    except OSError as error:
        if error.errno is None:  # Not the system's: a signal handler's `TimeoutError`, say.
            raise
        missing = isinstance(error, FileNotFoundError)
        raise FileRefused(f"Cannot {verb} `{path}`: {error.strerror}", missing=missing) from None
    except UnicodeError:
        raise FileRefused(f"`{path}` is not a file name on this system") from None
