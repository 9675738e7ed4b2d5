"""Replaces a file in one step, so that a kill or a power cut leaves the old one or the new.

The new contents go into a *draft* beside the file, which is flushed to the disk and then renamed.
A writer holds a shared lock on the folder meanwhile. So whoever gets that lock alone knows that any
draft there was left by a process that died.
"""

import os
import re
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_DRAFT = r"\.tercet-[0-9a-f]{16}"
# Where folders cannot be locked, only its age tells that a draft is no longer being written.
_STALE_SECONDS = 60


def replace_file(path: str, data: bytes) -> None:
    """Give `path` new contents, or leave it whole."""
    folder = os.path.dirname(path) or os.curdir
    draft = os.path.join(folder, f".tercet-{os.urandom(8).hex()}")
    remove_drafts(folder)
    with _opened(folder) as descriptor:
        _lock(descriptor, alone=False)
        try:
            with open(draft, "xb") as file:
                with suppress(FileNotFoundError):
                    os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
                file.write(data)
                file.flush()
                _flush(file.fileno())
            os.replace(draft, path)
        except BaseException:
            with suppress(OSError):
                os.remove(draft)
            raise
        _flush_folder(descriptor)


def make_folders(folder: str) -> None:
    """Make `folder` and those above it, each for good."""
    if not os.path.isdir(folder):
        make_folders(parent := os.path.dirname(folder))
        os.makedirs(folder, exist_ok=True)
        with _opened(parent) as descriptor:
            _flush_folder(descriptor)


def remove_drafts(folder: str) -> None:
    """Remove those that dead processes have left in `folder`, as far as that is allowed."""
    with suppress(OSError):
        names = [name for name in os.listdir(folder) if name.startswith(".tercet-")]
        drafts = [os.path.join(folder, name) for name in names if re.fullmatch(_DRAFT, name)]
        if drafts:
            with _opened(folder) as descriptor:
                alone = _lock(descriptor, alone=True)
                for draft in drafts:
                    if alone or time.time() - os.path.getmtime(draft) > _STALE_SECONDS:
                        os.remove(draft)


@contextmanager
def _opened(folder: str) -> Iterator[int | None]:
    """Give `None` where a folder cannot be opened, as on Windows."""
    descriptor = None
    try:
        with suppress(PermissionError):
            descriptor = os.open(folder, os.O_RDONLY)
        yield descriptor
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _lock(descriptor: int | None, *, alone: bool) -> bool:
    """Lock a folder until it is closed, and return whether that could be done."""
    if descriptor is None or sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
    except OSError:
        return False
    return True


def _flush(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There `fsync` leaves the data in the drive's own cache.
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _flush_folder(descriptor: int | None) -> None:
    if descriptor is not None:
        with suppress(OSError):  # Some network file systems cannot.
            _flush(descriptor)
