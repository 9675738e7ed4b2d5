"""A save's header, and the row of MessagePack scalars that follows it."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

import msgpack

from tercet.errors import SaveError

MAGIC = b"TercetSave"
VERSION = 1
HEADER = struct.Struct(">10sHI")
"""The magic, the version, and the CRC-32 of all the rest."""
DAMAGED = "These bytes are a damaged save. Restore an earlier one"
# A script's text may hold half a surrogate pair.
_SURROGATES = "surrogatepass"


def packed(tokens: list[Any]) -> memoryview:
    """Packing them as an array is much quicker than one by one. Its header is left off."""
    packer = msgpack.Packer(unicode_errors=_SURROGATES)
    return memoryview(packer.pack(tokens))[len(packer.pack_array_header(len(tokens))) :]


def sealed(parts: Sequence[bytes | memoryview], magic: bytes = MAGIC) -> bytes:
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return b"".join([HEADER.pack(magic, VERSION, checksum), *parts])


def opened(data: bytes) -> Iterator[Any]:
    """Give the tokens. None has members, so none takes much more room than its bytes."""
    if not data or not MAGIC.startswith(data[: len(MAGIC)]):
        raise SaveError("These bytes are not a save. Pass what `Script.save` gave")
    if len(data) < HEADER.size:
        raise SaveError(DAMAGED)
    _, version, checksum = HEADER.unpack_from(data)
    if checksum != zlib.crc32(memoryview(data)[HEADER.size :]) or not version:
        raise SaveError(DAMAGED)
    if version > VERSION:
        raise SaveError(f"This save is of format {version}, which needs a later Tercet")
    return tokens_in(data, HEADER.size)


def tokens_in(data: bytes, start: int = 0) -> Iterator[Any]:
    stream = BytesIO(data)
    stream.seek(start)
    return msgpack.Unpacker(
        stream,
        unicode_errors=_SURROGATES,
        max_buffer_size=len(data) or 1,
        max_array_len=0,
        max_map_len=0,
        max_ext_len=0,
    )
