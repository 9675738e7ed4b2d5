"""Fast paths for the jobs of `library.text`. Each applies only where that would cost no steps."""

from collections.abc import Callable
from operator import mul

from tercet.library.text import SHORT
from tercet.runtime import fast, scans
from tercet.runtime.fast import SMALL, Node, Term, length, select
from tercet.runtime.kinds import FLOAT, INT, OBJECT, STR
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES

_LONGEST_NUMBER = 24
_DIGITS = "0123456789"


def require_plain(text: Node, most: int = SMALL) -> None:
    fast.require(fast.is_ascii(text) & (length(text) <= most))


def characters_of(characters: Node | str) -> Node:
    """Give a set of characters for a scan of ASCII text."""
    if isinstance(characters, str):
        return fast.constant("".join(filter(str.isascii, characters)))
    require_plain(characters, SHORT)
    return characters


def _between(least: Term, value: Node, most: Node) -> Node:
    return select(value < least, least, select(value < most, value, most))


def cut(text: Node, start: Term, end: Node) -> Node:
    """Give `text[start:end]`, where a position below 0 stands for 0."""
    if isinstance(start, Node):
        start = _between(0, start, length(text))
    return fast.substring(text, start, _between(start, end, length(text)))


def find(text: Node, part: Node, start: Term) -> Node:
    fast.require(length(part) <= SHORT)
    if isinstance(start, Node):
        fast.require((start >= 0) & (start <= length(text)))
    found = fast.scan(scans.find, text, part, start)
    fast.require((found >= 0) | (found.eq(-1) & (length(text) - start <= SMALL)))
    return found


def find_any_case(text: Node, part: Node, start: Node) -> Node:
    require_plain(text)
    require_plain(part, SHORT)
    fast.require((start >= 0) & (start <= length(text)))
    return fast.scan(scans.find_any_case, text, part, start)


def find_last(text: Node, part: Node) -> Node:
    fast.require((length(text) <= SMALL) & (length(part) <= SHORT) & (length(part) > 0))
    return fast.builtin(str.rfind, text, part, returns=INT)


def trimmed(text: Node, unwanted: Node | str, *, left: bool = True, right: bool = True) -> Node:
    require_plain(text)
    characters = characters_of(unwanted)
    end = fast.scan(scans.skip_back, text, characters) if right else length(text)
    if not left:
        return fast.substring(text, 0, end)
    start = fast.scan(scans.skip, text, characters, 0)
    return fast.substring(text, select(start < end, start, end), end)


def recased(change: Callable[[str], str], text: Node) -> Node:
    require_plain(text)
    return fast.builtin(change, text, returns=STR)


def repeated(character: Term, count: Node) -> Node:
    fast.require(count <= SMALL)
    return fast.builtin(mul, character, count, returns=STR)


def replaced(text: Node, old: Node, new: Node, most: Term = -1) -> Node:
    size = length(text)
    fast.require((size <= SMALL) & (length(old) > 0) & (length(old) <= SHORT))
    fast.require((length(new) <= SHORT) & fast.within_allowance())
    grows = (length(new) > length(old)) & (fast.scan(scans.find, text, old, 0) >= 0)
    fast.allocate(select(grows, size * length(new), size) << 2)
    return fast.builtin(str.replace, text, old, new, most, returns=STR)


def split(text: Node, separator: Node) -> Node:
    require_plain(text)
    fast.require((length(separator) > 0) & fast.within_allowance())
    count = fast.scan(scans.count_fields, text, characters_of(separator), 0)
    fast.allocate(count * (ELEMENT_BYTES + OBJECT_BYTES))
    return fast.builtin(str.split, text, separator, returns=OBJECT)


def joined(parts: Node, separator: Node) -> Node:
    """Join strings. It applies where `text.is_short_join` holds."""
    fast.require((length(parts) <= SMALL) & (length(separator) <= SMALL))
    own = fast.scan(scans.text_length, parts)
    total = own + length(parts) * length(separator)
    fast.require((own >= 0) & (total <= SMALL))
    fast.allocate(total << 2)
    return fast.builtin(str.join, separator, parts, returns=STR)


def joined_with_numbers(parts: Node, separator: Node) -> Node:
    """Join, for a step each, where `text.is_short_mixed_join` holds and there is a number."""
    size = length(parts)
    fast.require((size <= SMALL) & (length(separator) <= SHORT) & fast.within_allowance())
    own = fast.scan(scans.scalar_length, parts)
    fast.require((own >= 0) & (own <= SMALL) & (fast.scan(scans.text_length, parts) < 0))
    fast.allocate((own + size * (length(separator) + _LONGEST_NUMBER)) << 2)
    fast.charge(size)
    texts = fast.builtin(map, fast.constant(str), parts, returns=OBJECT)
    return fast.builtin(str.join, separator, texts, returns=STR)


def whole_number(text: Node) -> Node:
    """Read a text that is one to nine digits, with or without a minus. `-0` is left out."""
    require_plain(text)
    negative = fast.code_at(text, 0).eq(ord("-"))
    size = fast.scan(scans.digits, text, select(negative, 1, 0))
    fast.require(size >= select(negative, 1, 0))
    return select(negative, -size, size)


def require_fraction(text: Node) -> None:
    """Require digits on both sides of a point, with or without a minus."""
    require_plain(text)
    first = select(fast.code_at(text, 0).eq(ord("-")), 1, 0)
    point = fast.scan(scans.skip, text, _DIGITS, first)
    fast.require((point > first) & fast.code_at(text, point).eq(ord(".")))
    end = fast.scan(scans.skip, text, _DIGITS, point + 1)
    fast.require(end.eq(length(text)) & (end > point + 1))


def fraction(text: Node) -> Node:
    require_fraction(text)
    return fast.builtin(float, text, returns=FLOAT)


def add_float_cases(reader: AnyPrimitive) -> None:
    """Give fast paths for plain numerals to a primitive that reads text as a float."""
    reader.case(STR)(lambda text: fast.to_float(whole_number(text)))
    reader.case(STR)(fraction)


def shortest(number: Node) -> Node:
    """Give the fewest digits that read back as a float which has a fraction and no exponent."""
    fast.require((fast.absolute(number) >= 1e-4) & fast.floor(number).ne(number))
    return fast.builtin(repr, number, returns=STR)
