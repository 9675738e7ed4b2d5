"""The native loop's handlers on disk, so that each machine builds them once.

A file here is code. So it is written in one step, checked when it is read, and ignored if anyone
but its reader or root could have written it. Whatever goes wrong with it costs only a rebuild.
"""

import hashlib
import json
import os
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

VARIABLE = "TERCET_CACHE"
_SUFFIX = ".handlers"
_DIGEST_BYTES = 32
# Several versions of Tercet or Python may share the folder, so only long disuse tells of age.
_UNUSED_SECONDS = 30 * 86400


class Part(NamedTuple):
    """One object file."""

    names: list[str]
    """What each entry of its table is the address of."""
    needed: list[str]
    """The symbols that it refers to."""
    code: bytes


def folder() -> str:
    if chosen := os.environ.get(VARIABLE):
        return chosen
    from platformdirs import user_cache_dir

    return user_cache_dir("tercet", appauthor=False)


def path_for(name: str, packages: Iterable[str], toolchain: str) -> str:
    """Name the file for code that is made by `packages` on this Python."""
    digest = hashlib.sha256(f"{sys.version} {sys.implementation.cache_tag} {toolchain}".encode())
    # A frozen program has no sources, and is one build of everything.
    if getattr(sys, "frozen", False):
        status = os.stat(sys.executable)
        digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
    for package in packages:
        digest.update(_digest_of(package))
    return os.path.join(folder(), f"{name}-{digest.hexdigest()[:24]}{_SUFFIX}")


@cache
def _digest_of(package: str) -> bytes:
    digest, top = hashlib.sha256(), os.path.dirname(os.path.dirname(__file__))
    for place, folders, files in os.walk(os.path.join(top, *package.split(".")[1:])):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for file in sorted(files):
            with open(os.path.join(place, file), "rb", buffering=0) as source:
                digest.update(source.read())
    return digest.digest()


def _trusted(status: os.stat_result) -> bool:
    if not hasattr(os, "geteuid"):  # Windows keeps the user's own folders private.
        return True
    return status.st_uid in (os.geteuid(), 0) and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def read(path: str) -> list[Part] | None:
    try:
        if not _trusted(os.stat(os.path.dirname(path))) or not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            if not _trusted(os.fstat(file.fileno())):
                return None
            digest, data = file.read(_DIGEST_BYTES), file.read()
    except OSError:
        return None
    if digest != _checksum(path, data):
        return None
    with suppress(OSError):
        os.utime(path)
    index, _, code = data.partition(b"\n")
    parts, start = [], 0
    for names, needed, size in json.loads(index):
        parts.append(Part(names, needed, code[start : start + size]))
        start += size
    return parts


def _checksum(path: str, data: bytes) -> bytes:
    return hashlib.sha256(os.path.basename(path).encode() + data).digest()


def can_store(path: str) -> bool:
    place = os.path.dirname(path)
    try:
        os.makedirs(place, 0o755, exist_ok=True)
        return _trusted(os.stat(place)) and os.access(place, os.W_OK)
    except OSError:
        return False


def store(path: str, parts: list[Part]) -> bool:
    """Return whether it could be done."""
    index = json.dumps([(part.names, part.needed, len(part.code)) for part in parts])
    data = b"".join([index.encode(), b"\n", *(part.code for part in parts)])
    draft = f"{path}.{os.urandom(8).hex()}{_SUFFIX}"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o644)) as file:
            file.write(_checksum(path, data) + data)
        os.replace(draft, path)
    except OSError:
        with suppress(OSError):
            os.remove(draft)
        return False
    with suppress(OSError), os.scandir(os.path.dirname(path)) as entries:
        for entry in entries:
            if (
                entry.name.endswith(_SUFFIX)
                and time.time() - entry.stat().st_mtime > _UNUSED_SECONDS
            ):
                os.remove(entry.path)
    return True
