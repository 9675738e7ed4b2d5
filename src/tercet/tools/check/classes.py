"""The host's classes as symbols, with the class of each attribute and result that states one."""

import inspect
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from tercet.interop.objects import ExposedClass
from tercet.source.symbols import Symbol

_ONE_CLASS = re.compile(r"""(?:<class )?['"]?(?:\w+\.|<locals>\.)*(\w+)['"]?>?(?: \| None)?""")


def class_members(classes: Mapping[type, ExposedClass]) -> Iterator[Symbol]:
    """What is declared as one class may be of a class derived from it, and have its members too."""
    by_name = {each.name: each.symbol for each in classes.values()}
    for cls, exposed in classes.items():
        derived = (other for other in classes if other is not cls and issubclass(other, cls))
        found: dict[str, Symbol] = {}
        for home in (cls, *derived):
            for member in classes[home].members():
                stated = _ONE_CLASS.fullmatch(_annotation(home, member))
                kind = by_name.get(stated[1]) if stated else None
                known = found.setdefault(
                    member.name, replace(member, parent=exposed.symbol, type=kind)
                )
                known.read_only &= member.read_only
        yield from found.values()


def result_name(function: Symbol) -> str:
    """Return the name of the class that a function of the host's says that it gives."""
    stated = _ONE_CLASS.fullmatch(function.signature.rpartition(") -> ")[2])
    return stated[1] if stated else ""


def _annotation(cls: type, member: Symbol) -> str:
    if member.kind == "method":
        return result_name(member)
    attribute = inspect.getattr_static(cls, member.name, None)
    if isinstance(attribute, property) and attribute.fget is not None:
        return str(inspect.get_annotations(attribute.fget).get("return", ""))
    stated = (inspect.get_annotations(base).get(member.name) for base in cls.__mro__)
    return str(next(filter(None, stated), ""))
