"""How a String or a Decimal is shown to a person."""

import sys

UTF16 = "utf-16-le" if sys.byteorder == "little" else "utf-16-be"
_SPECIAL_TEXTS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


def displayed(units: str) -> str:
    """Join the surrogate pairs. Half of one becomes U+FFFD, since no host could encode it."""
    if units.isascii():
        return units
    return units.encode(UTF16, "surrogatepass").decode(UTF16, "replace")


def decimal_text(number: float) -> str:
    """Give the shortest text that reads back exactly, laid out as .NET does."""
    text = repr(number)
    if 1e15 <= abs(number) < 1e16:
        digits = text.lstrip("-").replace(".", "").rstrip("0")
        return f"{'-' if number < 0 else ''}{digits[0]}.{digits[1:]}".rstrip(".") + "E+15"
    return _SPECIAL_TEXTS.get(text) or text.removesuffix(".0").upper()
