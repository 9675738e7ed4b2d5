"""Learning from the headers of images and sounds what they would cost to decode."""

import io
import struct
import wave

_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_TABLES = {0xC4, 0xCC, 0xDB, 0xDD, 0xFE, *range(0xE0, 0xF0)}
_MAX_JPEG_SEGMENTS = 1000
_OGG_PAGE = struct.Struct("<4sxBq12xB")
_VORBIS_START = struct.Struct("<7s4xBI12xB")


class UnusableError(Exception):
    """Its text ends the sentence "The file cannot be used:"."""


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


def rewritten_wav(data: bytes) -> tuple[bytes, float]:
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


def ogg_seconds(data: bytes) -> tuple[float, float]:
    """Return how long an Ogg Vorbis file says that it is, and the most that it could decode to."""
    position = packets = samples = 0
    try:
        kind, _, rate, blocks = _VORBIS_START.unpack_from(data, _OGG_PAGE.size + 1)
        if kind != b"\x01vorbis" or not rate:
            raise UnusableError("it is not Ogg Vorbis")
        while position < len(data):
            magic, flags, granule, count = _OGG_PAGE.unpack_from(data, position)
            # A second stream could have another rate, and larger blocks.
            if magic != b"OggS" or (position and flags & 2):
                raise UnusableError("it is not one Ogg stream")
            position += _OGG_PAGE.size + count
            lengths = data[position - count : position]
            packets, samples = packets + count - lengths.count(255), max(samples, granule)
            position += sum(lengths)
    except struct.error:
        raise UnusableError("it is cut short") from None
    return samples / rate, packets * 2 ** (blocks >> 4) / 2 / rate
