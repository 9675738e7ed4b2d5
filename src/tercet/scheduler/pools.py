"""Estimates the free room that a script's objects keep from being used for anything else.

CPython keeps small blocks in pools of one size each, and one live block holds its whole pool. By
keeping a few strings of every size, a script could hold gigabytes with megabytes.
"""

import os
import struct
import sys
from collections.abc import Sequence
from typing import Any

LEAST_ALLOWED = 144 << 20
"""The host's own freeing can leave a script's objects alone in their pools, but hardly so many."""

_POOL_BYTES = 1 << 14
_HEADER = struct.Struct("I32xI")
"""How many blocks are in use, and the class of their size."""
_BLOCK_STEP, _SIZE_CLASSES = 16, 32
_STRIDE = 32
# Where a list and a dict have the address of their contents.
_CONTENTS = ((list, 24), (dict, 32))


class Waste:
    """It reads the pools through a file, where a wrong address is only an error. It takes Linux."""

    def __init__(self, allowed: int) -> None:
        self.excess = -allowed
        """The bytes found so far, less those allowed."""
        self._file = -1
        self._skip = os.urandom(1)[0] % _STRIDE
        if sys.platform == "linux" and sys.maxsize > 1 << 32 and sys.getallocatedblocks():
            try:
                with open("/proc/self/statm", "rb") as sizes:
                    if int(sizes.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") > allowed:
                        self._file = os.open("/proc/self/mem", os.O_RDONLY)
            except OSError:
                pass

    def sample(self, items: Sequence[Any]) -> None:
        """Take in some of these objects, each of which is given once."""
        if self._file >= 0:
            for item in items[self._skip :: _STRIDE]:
                self.excess += _STRIDE * self._share(id(item))
                for cls, offset in _CONTENTS:
                    if isinstance(item, cls):
                        contents = int.from_bytes(self._read(id(item) + offset, 8), sys.byteorder)
                        self.excess += _STRIDE * self._share(contents)
            self._skip = (self._skip - len(items)) % _STRIDE

    def close(self) -> None:
        if self._file >= 0:
            os.close(self._file)

    def _share(self, address: int) -> int:
        """Return one block's share of the free room in its pool, or 0 if it is in none."""
        used, size_class = _HEADER.unpack(self._read(address & -_POOL_BYTES, _HEADER.size))
        if not used or size_class >= _SIZE_CLASSES:
            return 0
        return max(int(_POOL_BYTES // used - _BLOCK_STEP * (size_class + 1)), 0)

    def _read(self, address: int, size: int) -> bytes:
        try:
            return os.pread(self._file, size, address).ljust(size, b"\0")
        except (OSError, OverflowError):
            return bytes(size)
