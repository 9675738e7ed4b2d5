"""Media for the tests, made without pygame."""

import io
import struct
import wave
import zlib


def png(rows, size=None):
    """`rows` holds an RGBA tuple for each pixel. With `size`, the header claims that instead."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", *size or (len(rows[0]), len(rows)), 8, 6, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + b"".join(map(bytes, row)) for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


def blank_png(width, height):
    return png([[(0, 0, 0, 0)] * width] * height)


def wav(frames=44_100, rate=44_100):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(bytes(2 * frames))
    return file.getvalue()
