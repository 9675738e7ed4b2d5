"""How a built-in is declared, and how it reads its arguments."""

from collections.abc import Callable, Sequence
from typing import Any

from tercet.languages.uo.values.numerals import lenient
from tercet.languages.uo.values.objects import Object, describe, saturated
from tercet.languages.uo.values.text import text_of
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Body, Pattern
from tercet.runtime.kinds import VALUE
from tercet.runtime.primitive import AnyPrimitive, Primitive, ResultRule
from tercet.runtime.task import Task
from tercet.source.symbols import Symbol


class Form:
    """One way to call a built-in."""

    __slots__ = ("bodies", "parameters", "primitive", "random", "signature", "spelt")

    def __init__(self, signature: str, primitive: AnyPrimitive, *, random: bool) -> None:
        self.signature = signature
        listed = signature.partition("(")[2].partition(")")[0]
        self.spelt = listed.split(", ") if listed else []
        self.parameters = tuple([parameter.partition(" ")[0] for parameter in self.spelt])
        self.primitive = primitive
        self.random = random
        """Whether the primitive takes the script's `Generator` before the arguments."""
        self.bodies: list[tuple[tuple[Pattern, ...], Body]] = []
        """The fast paths, for a call by method name to take over."""

    def case(self, *patterns: Pattern) -> Callable[[Body], Body]:
        def add(body: Body) -> Body:
            self.bodies.append((patterns, body))
            return self.primitive.case(*patterns)(body)

        return add


class Builtin:
    __slots__ = ("collections", "forms", "name", "replaced_by")

    def __init__(self, name: str) -> None:
        self.name = name
        self.forms: list[Form] = []
        self.replaced_by = ""
        """The folded name of the host's function that is called instead, if there is one."""
        self.collections = False
        """Whether it can give a List or a Dictionary."""

    def match(self, positional: int, names: Sequence[str] = ()) -> tuple[Form, list[int]] | None:
        """Return the form for a call, and which written argument each parameter takes."""
        written = [name.lower() for name in names]
        for form in self.forms:
            wanted = [name.lower() for name in form.parameters[positional:]]
            if len(form.parameters) >= positional and sorted(wanted) == sorted(written):
                return form, [*range(positional), *(positional + written.index(n) for n in wanted)]
        return None

    @property
    def signature(self) -> str:
        return "; ".join(form.signature for form in self.forms)

    def symbol(self, owner: Symbol | None = None) -> Symbol:
        docs = dict.fromkeys(form.primitive.doc for form in self.forms)
        return Symbol(
            self.name,
            "method" if owner else "function",
            parent=owner,
            signature=self.signature,
            parameters=tuple(max(self.forms, key=lambda form: len(form.spelt)).spelt),
            doc=" ".join(doc for doc in docs if doc),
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
) -> Callable[[Callable[..., Any]], Form]:
    """Declare a function, or a method `of` a type, under each signature. Give the first form.

    The forms share one primitive, whose function has defaults for what the shorter ones omit.
    """

    def declare(function: Callable[..., Any]) -> Form:
        table = BUILTINS if of is None else METHODS.setdefault(of.type_name, {})
        if of is not None:
            RECEIVERS[of] = table
        forms: list[Form] = []
        for signature in signatures:
            name = signature.partition("(")[0]
            label = f"uo.{name}" if of is None else f"uo.{of.type_name}.{name}"
            declared = (
                forms[0].primitive
                if forms
                else Primitive(label, function, returns=returns, steps=steps, signature=signature)
            )
            forms.append(Form(signature, declared, random=random))
            entry = table.setdefault(name.lower(), Builtin(name))
            entry.forms.append(forms[-1])
            entry.collections |= collections
            entry.replaced_by = replaced_by
        return forms[0]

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
