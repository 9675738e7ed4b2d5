"""Short searches that a fast path can make, through `fast.scan`. Each gives an int.

Machine code has a routine of the same name for each, in `codegen.support.scans`. `characters` and
the text that it is tried on are ASCII, and a position lies within its text or at its end.
"""

from math import isnan
from typing import Any

from tercet.runtime.values import Record

SMALL = 256
"""Up to this many characters or elements, work done in bulk costs no steps."""
UNKNOWN = -2
"""The answer of a scan that has met something it cannot judge."""

_SCALARS = (float, str, type(None))

# Strings


def find(text: str, part: str, start: int) -> int:
    """Do as `str.find`, for a match that begins at most `SMALL` after `start`."""
    return text.find(part, start, start + SMALL + len(part))


def find_any_case(text: str, part: str, start: int) -> int:
    return text.lower().find(part.lower(), start)


def skip(text: str, characters: str, start: int) -> int:
    """Give the first position from `start` on that holds none of `characters`."""
    return len(text) - len(text[start:].lstrip(characters))


def skip_back(text: str, characters: str) -> int:
    return len(text.rstrip(characters))


def split_at_any(text: str, characters: str) -> list[str]:
    """This is no scan, but what the next two share with the library's functions."""
    for character in characters[1:]:
        text = text.replace(character, characters[0])
    return text.split(characters[0]) if characters else [text]


def count_fields(text: str, characters: str, least: int) -> int:
    """Count the parts between `characters` that are at least `least` long, which is 0 or 1."""
    fields = split_at_any(text, characters)
    return len(fields) - least * fields.count("")


def field_span(text: str, characters: str, least: int, number: int) -> int:
    """Give the start of such a part times 65,536, plus its end; or 0 if there are too few."""
    start = 0
    for field in split_at_any(text, characters):
        number -= len(field) >= least
        if number == -1 and len(field) >= least:
            return start << 16 | start + len(field)
        start += len(field) + 1
    return 0


def digits(text: str, start: int) -> int:
    """Give the number that the rest of `text` spells in one to nine digits."""
    rest = text[start:]
    return int(rest) if len(rest) < 10 and rest.isdigit() else UNKNOWN


# Lists and dicts


def key_of(item: Any) -> Any:
    """Give the first field of a record whose class is two below `Record`, or else the item.

    This is no scan, but what the searches and sorts of lists compare if they are `keyed`.
    """
    base = type(item).__base__
    return getattr(item, "f0", item) if base and base.__base__ is Record else item


def index_of(items: list[Any], wanted: Any, keyed: int) -> int:
    """Give the position of a number or a string, or -1, if only its like come before that."""
    for position, item in enumerate(map(key_of, items) if keyed else items):
        if type(item) is not type(wanted):
            return UNKNOWN
        if item == wanted:
            return position
    return -1


index_of_int = index_of_float = index_of_text = index_of


def text_length(items: list[Any]) -> int:
    """Add up the lengths of strings."""
    return sum(map(len, items)) if {str}.issuperset(map(type, items)) else UNKNOWN


def scalar_length(items: list[Any]) -> int:
    """Add up the lengths of the strings among strings and numbers."""
    if not {str, int, float}.issuperset(map(type, items)):
        return UNKNOWN
    return sum([len(item) for item in items if type(item) is str])


def is_sortable(items: list[Any], keyed: int) -> int:
    """Give 1 for ints alone, floats alone with no NaN, or `SMALL` strings alone."""
    items = [*map(key_of, items)] if keyed else items
    classes = {*map(type, items)}
    if classes == {float}:
        return int(not any(map(isnan, items)))
    return int(max(map(len, items)) <= SMALL if classes == {str} else classes <= {int})


def are_alike(items: list[Any]) -> int:
    return int(len({*map(type, items)}) <= 1)


def sorted_place(items: list[Any], wanted: Any) -> int:
    """Bisect by `key_of`, past equal keys, if those met are like `wanted`: a float or a string."""
    low, high = 0, len(items)
    while low < high:
        other = key_of(items[middle := (low + high) // 2])
        if type(other) is not type(wanted):
            return UNKNOWN
        low, high = (low, middle) if wanted < other else (middle + 1, high)
    return low


sorted_place_float = sorted_place_text = sorted_place


def follow(links: list[int], slot: int, count: int) -> int:
    """Go `count` times from a slot to the one that it names."""
    for _ in range(count):
        slot = links[slot]
    return slot


def resize(items: list[Any], size: int, filler: Any) -> None:
    """Do `fast.resize`."""
    items[size:] = ()
    items += [filler] * (size - len(items))


def list_holds(items: list[Any], cls: type) -> int:
    return int(cls in map(type, items))


def dict_holds(table: dict[Any, Any], cls: type) -> int:
    return int(cls in map(type, table.values()))


def dict_extent(table: dict[Any, Any]) -> int:
    """Give a bound on the entries that reading it passes over, the removed ones included."""
    return table.__sizeof__() // 16


# Trees of records and lists


def tree_size(value: Any, record: type, array: type, leaf: type) -> int:
    """Weigh what `clone_tree` would make, or give more than `SMALL`.

    The nodes are the direct subclasses of `record`, lists, and `array`, which is a subclass of
    list. Floats, strings, `None` and `leaf` are shared. Anything else counts as too large.
    """
    size, pending = 0, [value]
    while pending and size <= SMALL:
        cls = type(value := pending.pop())
        if cls is list or cls is array:
            size += 4 + 2 * len(value)
            pending += value[:SMALL]
        elif cls.__base__ is record:
            size += 4 + len(value.slots)
            pending += [getattr(value, slot) for slot in value.slots]
        elif cls not in _SCALARS and cls is not leaf:
            return SMALL + 1
    return size


def clone_tree(root: Any, record: type, array: Any) -> Any:
    pending: list[Any] = []

    def twin_of(value: Any) -> Any:
        cls: Any = type(value)
        if cls is list or cls is array:
            twin = cls(value)
        elif cls.__base__ is record:
            twin = cls()
        else:
            return value
        for slot in getattr(cls, "__slots__", ()):
            setattr(twin, slot, getattr(value, slot))
        pending.append(twin)
        return twin

    result = twin_of(root)
    while pending:
        if isinstance(node := pending.pop(), list):
            node[:] = map(twin_of, node)
        else:
            for slot in node.slots:
                setattr(node, slot, twin_of(getattr(node, slot)))
    return result
