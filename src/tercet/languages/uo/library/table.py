"""How a built-in is declared, and how it reads its arguments."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from tercet.languages.uo.values.numerals import lenient
from tercet.languages.uo.values.objects import Object, describe, saturated
from tercet.languages.uo.values.text import text_of
from tercet.library.declaration import Declaration
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import VALUE
from tercet.runtime.primitive import AnyPrimitive, ResultRule
from tercet.runtime.task import Task
from tercet.source.symbols import Symbol


class Builtin:
    """All the forms that have one name."""

    __slots__ = ("collections", "forms", "name", "replaced_by")

    def __init__(self, name: str) -> None:
        self.name = name
        self.forms: list[Declaration] = []
        self.replaced_by = ""
        """The folded name of the host's function that is called instead, if there is one."""
        self.collections = False
        """Whether it can give a List or a Dictionary."""

    def match(
        self, positional: int, names: Sequence[str] = ()
    ) -> tuple[Declaration, list[int]] | None:
        """Return the form for a call, and which written argument each parameter takes."""
        written = [name.lower() for name in names]
        for form in self.forms:
            wanted = [each.name.lower() for each in form.parameters[positional:]]
            if len(form.parameters) >= positional and sorted(wanted) == sorted(written):
                return form, [*range(positional), *(positional + written.index(n) for n in wanted)]
        return None

    def symbol(self) -> Symbol:
        symbols = [form.symbol for form in self.forms]
        return replace(
            max(symbols, key=lambda symbol: len(symbol.parameters)),
            name=self.name,
            kind="function",
            signature="; ".join(symbol.signature for symbol in symbols),
            doc=" ".join(dict.fromkeys(symbol.doc for symbol in symbols if symbol.doc)),
        )


BUILTINS: dict[str, Builtin] = {}
"""The functions, by their folded names."""
METHODS: dict[str, dict[str, Builtin]] = {}
"""The methods, by the name of the type and then by their folded names."""
RECEIVERS: dict[type, dict[str, Builtin]] = {}
"""The same, by class."""


def builtin(
    *signatures: str,
    returns: ResultRule = VALUE,
    steps: int = 0,
    of: type[Object] | None = None,
    random: bool = False,
    collections: bool = False,
    replaced_by: str = "",
) -> Callable[[Callable[..., Any]], AnyPrimitive]:
    """Declare a function, or a method `of` a type, under each signature.

    The forms share one primitive, whose function has defaults for what the shorter ones omit.
    """

    def declare(function: Callable[..., Any]) -> AnyPrimitive:
        table, prefix = BUILTINS, "uo."
        if of is not None:
            table = RECEIVERS[of] = METHODS.setdefault(of.type_name, {})
            prefix = f"uo.{of.type_name}."
        first = Declaration(
            signatures[0], function, prefix=prefix, returns=returns, steps=steps, random=random
        )
        for form in (first, *map(first.respelt, signatures[1:])):
            entry = table.setdefault(form.path.lower(), Builtin(form.path))
            entry.forms.append(form)
            entry.collections |= collections
            entry.replaced_by = replaced_by
        return first.primitive

    return declare


def integer(task: Task, value: Any, taker: str) -> int:
    """Read an argument declared `As Integer`. A Decimal or text is cut toward zero."""
    if type(value) is int:
        return value
    if type(value) is float or type(value) is str:
        return saturated(lenient(task, value))
    raise Fault(f"`{taker}` needs a number, not {describe(value)}")


def string(task: Task, value: Any, taker: str) -> str:
    """Read an argument declared `As String`. A number stands for its text."""
    if type(value) is str:
        return value
    if type(value) is int or type(value) is float:
        return text_of(task, value)
    raise Fault(f"`{taker}` needs a String, not {describe(value)}", "`CStr(x)` makes one.")
