"""From the bytes of a file, as somebody saved it, to its text."""

from tercet.errors import UsageError

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1251", "cp1252")


class UndecodableError(Exception):
    """`before` is the text up to the first byte that makes no sense."""

    def __init__(self, message: str, before: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.before = before
        self.hint = "Save it as UTF-8, or name its encoding with --encoding (in Python, encoding=)"


def detect_encoding(data: bytes) -> str:
    # Plain ASCII lines read the same in either code page. Left in, their English keywords would
    # outvote a few lines of Russian.
    telling = b"".join(line for line in data.splitlines(True) if not line.isascii() or 0 in line)
    if not telling:  # Importing chardet takes longer than compiling most scripts.
        return "utf-8"
    import chardet

    found = chardet.detect(
        telling,
        max_bytes=len(data) + 1,
        include_encodings=_ENCODINGS,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    if found is None:
        raise UndecodableError(
            "The file is not text in UTF-8, UTF-16, Windows-1251 or Windows-1252"
        )
    return found


def decode(data: bytes, encoding: str | None = None) -> str:
    encoding = encoding or detect_encoding(data)
    try:
        return data.decode(encoding)
    except LookupError:
        raise UsageError(f"`{encoding}` is not the name of a text encoding") from None
    except UnicodeDecodeError as error:
        message = f"The byte 0x{error.object[error.start]:02X} is not valid in {encoding}"
        raise UndecodableError(message, data[: error.start].decode(encoding, "ignore")) from None
    except UnicodeError:
        raise UndecodableError(f"The file is not valid {encoding}") from None
