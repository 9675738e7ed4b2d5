"""The folder that a host grants, and that no path can leave."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tercet.errors import UsageError, clip
from tercet.runtime import host
from tercet.runtime.host import FileRefused
from tercet.runtime.task import Task
from tercet.scheduler.failures import public
from tercet.scheduler.greenlets import current_fiber

_MAX_PATH_LENGTH = 1024
_MAX_PARTS = 32
# What a file or a folder takes on a disk even when it is empty.
_BLOCK_BYTES = 4096
_ACCESS_STEPS = 2000


class Folder(host.Folder):
    """A folder for `Engine(files=...)`. Names match whatever their letter case.

    With `overlay`, writes go to that other folder, which is made when needed and is read first.
    Names that start with a dot are refused unless `hidden`. Scripts may add `quota` bytes in all.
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
        self._writable = writable
        self._hidden = hidden
        self._quota = quota
        self._added = 0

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

    def real_path(self, path: str) -> str:
        """Return where an existing file is on the disk. That is not for a script to see."""
        try:
            with _refusing(path, "read"):
                return self._existing(path)[0]
        except FileRefused as refusal:
            raise public(refusal) from None

    # For the languages

    def locate(self, path: str) -> str:
        with _refusing(path, "read"):
            return self._existing(path)[1]

    def read(self, task: Task | None, path: str, limit: int) -> bytes:
        with _refusing(path, "read"):
            real = self._existing(path)[0]
            size = os.path.getsize(real)
            if size > limit:
                raise FileRefused(f"`{path}` is larger than the limit of {limit:,} bytes")
            _pay(task, size)
            if task is not None:
                task.allocate(size)
            with open(real, "rb") as file:
                return file.read(size)

    def write(self, task: Task | None, path: str, data: bytes, *, parents: bool = False) -> None:
        _pay(task, len(data))
        with _refusing(path, "write"):
            real = self._target(path)
            folder = os.path.dirname(real)
            new_folders = 0
            while not os.path.isdir(folder):
                folder, new_folders = os.path.dirname(folder), new_folders + 1
            if new_folders and not parents and not self._has_folder(path):
                raise FileRefused(f"The folder of `{path}` does not exist", missing=True)
            old = os.stat(real) if os.path.exists(real) else None
            growth = len(data) - old.st_size if old else len(data) + _BLOCK_BYTES
            with self._growing(growth + new_folders * _BLOCK_BYTES):
                os.makedirs(os.path.dirname(real), exist_ok=True)
                replace_file(real, data)

    def append(self, task: Task | None, path: str, data: bytes) -> None:
        _pay(task, len(data))
        with _refusing(path, "write"):
            real = self._target(path)
            if not os.path.exists(real):
                raise FileRefused(f"There is no file `{path}` to add to", missing=True)
            with self._growing(len(data)), open(real, "ab") as file:
                file.write(data)

    @contextmanager
    def _growing(self, size: int) -> Iterator[None]:
        if self._quota is not None and size > 0 and self._added + size > self._quota:
            raise FileRefused(f"Scripts may add only {self._quota:,} bytes to their folder")
        yield
        self._added += size

    def _existing(self, path: str) -> tuple[str, str]:
        for root in self._roots:
            real, spelling = self._resolve(root, path)
            if os.path.exists(real):
                _require_plain(real, path)
                return real, spelling
        raise FileRefused(f"There is no file `{path}`", missing=True)

    def _target(self, path: str) -> str:
        if not self._writable:
            raise FileRefused(f"Cannot write `{path}`: the script's folder is read-only")
        real = self._resolve(self._roots[0], path)[0]
        if os.path.exists(real):
            _require_plain(real, path)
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

    def locate(self, path: str) -> str:
        raise self._refusal(path)

    def read(self, task: Task | None, path: str, limit: int) -> bytes:
        raise self._refusal(path)

    def write(self, task: Task | None, path: str, data: bytes, *, parents: bool = False) -> None:
        raise self._refusal(path)

    def append(self, task: Task | None, path: str, data: bytes) -> None:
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


def replace_file(path: str, data: bytes) -> None:
    """Give `path` new contents, or leave it whole."""
    draft = os.path.join(os.path.dirname(path), f".tercet-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            file.write(data)
        with suppress(FileNotFoundError):
            os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.remove(draft)
        raise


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
