"""The functions that are compiled together, and the table of the objects that they refer to."""

import ast
import builtins
import sys
from collections.abc import Iterable
from functools import reduce
from importlib import import_module
from types import FunctionType
from typing import Any

from tercet.machine.codegen.heap import Heap
from tercet.machine.codegen.layout import WORD
from tercet.machine.native.slots import Slots

TABLE = "@constants"
# The two constants that no module holds.
BYTECODE = "the vectorcall that runs bytecode"
STACK_CLASS = "the class of native stacks' slots"


def path_of(value: Any) -> str:
    """Describe a function or a class, for `find`."""
    return f"{value.__module__} {value.__qualname__}"


def find(description: str) -> Any:
    """Give the object that a literal, or a module and a name in it, stands for."""
    module, _, path = description.partition(" ")
    if not module:
        value = ast.literal_eval(path)
        return sys.intern(value) if type(value) is str else value
    first, *rest = path.split(".")
    home = import_module(module)
    return reduce(getattr, rest, getattr(home if hasattr(home, first) else builtins, first))


def is_plain(cls: Any) -> bool:
    """Whether calling a class does no more than allocate an object and call `__init__`."""
    return hasattr(cls, "__mro__") and cls.__new__ is object.__new__ and not cls.__dictoffset__


class Unit:
    def __init__(self, functions: Iterable[FunctionType]) -> None:
        self.symbols = {function: f"@f{at}" for at, function in enumerate(functions)}
        self.constants: dict[str, int] = {}
        """Each description, and its place in the table, which is filled when the code is loaded."""

    def described(self, out: Heap, description: str) -> str:
        at = self.constants.setdefault(description, len(self.constants))
        return out.load(f"ptrtoint (ptr {TABLE} to i64)", at * WORD, "fixed")

    def constant(self, out: Heap, value: object) -> str:
        if value is Slots:
            return self.described(out, STACK_CLASS)
        named = isinstance(value, type | FunctionType)
        return self.described(out, path_of(value) if named else f" {value!r}")

    def method(self, cls: type | None, name: str) -> FunctionType | None:
        """Return the function that every instance of `cls` has as this method, if it is here."""
        function = getattr(cls, name, None)
        if cls is None or not isinstance(function, FunctionType) or function not in self.symbols:
            return None
        family = [cls]
        for member in family:
            family += member.__subclasses__()
        return function if all(getattr(each, name) is function for each in family) else None

    def classes_with(self, name: str) -> list[tuple[type, FunctionType]]:
        """Return each class that itself defines a method of this name that is here."""
        found = []
        for function in self.symbols:
            owner, _, own_name = function.__qualname__.rpartition(".")
            if owner and own_name == name:
                found.append((find(f"{function.__module__} {owner}"), function))
        return found
