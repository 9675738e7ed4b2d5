"""An `Api` as plain data, and one made of that which calls no host.

A program compiles to the same ops against both, so it takes the same steps and its saves fit.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from tercet.interop.api import Api, Declaration, Exposure
from tercet.interop.binding import Binding
from tercet.interop.marshal import Marshaller
from tercet.interop.shapes import ANYTHING, NOTHING, REAL, TEXT, TRUTH, WHOLE, Either, Shape
from tercet.interop.signatures import Parameter, Signature
from tercet.runtime.kinds import kind_of
from tercet.runtime.stored import require
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING
from tercet.scheduler.fiber import UNBOUNDED


class _Other(Shape):
    """Any that has no fast path. All that came of it is in the recording."""

    wanted = "what the host asked for"

    def take(self, task: Task, marshaller: Marshaller, value: Any) -> None:
        return None

    def holds(self, value: Any) -> bool:
        return True


_SHAPES = {"i": WHOLE, "f": REAL, "s": TEXT, "b": TRUTH, "*": ANYTHING, "n": NOTHING, "?": _Other()}
_LETTERS = {id(shape): letter for letter, shape in _SHAPES.items()}
# Only the kind of a default matters, as no function gets it.
_DEFAULTS: tuple[Any, ...] = (MISSING, None, True, False, 0, 0.0, "", (), 2**64)


def outline(api: Api, binding: Binding | None) -> Iterator[Any]:
    """Yield its scalars."""
    yield api.incomplete
    yield from (len(api.variables), *api.variables)
    functions = binding.signatures if binding else {}
    free = [each for key, each in functions.items() if " of " not in key]
    yield from _signatures(free)
    yield len(classes := binding.classes.values() if binding else [])
    for exposed in classes:
        writable = [exposed.readable[key] for key in exposed.writable]
        yield from (exposed.name, len(exposed.labels), *exposed.labels, len(writable), *writable)
        yield from _signatures([*exposed.methods.values()])


def _signatures(signatures: list[Signature]) -> Iterator[Any]:
    yield len(signatures)
    for each in signatures:
        yield from (each.name, each.text, _letters(each.result), len(each.spellings))
        for name, shape, default, spelling, aliases in filter(None, (*each.parameters, each.rest)):
            huge = type(default) is int and not -(2**63) <= default < 2**63
            kind = 8 if huge else [*map(kind_of, _DEFAULTS[:8])].index(kind_of(default))
            yield from ("|".join((name, *aliases)), spelling, _letters(shape), kind)


def _letters(shape: Shape) -> str:
    if isinstance(shape, Either):
        return "|" + "".join(_LETTERS.get(id(each), "?") for each in shape.options)
    return _LETTERS.get(id(shape), "?")


class StandIn:
    """Reads what `outline` gave. It raises as a save's reader does, if that is damaged."""

    def __init__(self, token: Callable[[], Any]) -> None:
        self._token = token
        self.objects: dict[tuple[str, int], object] = {}
        self.api = api = Api(incomplete=bool(token()))
        api.variables = {name: Declaration(Any, None, "") for name in self._names()}
        for signature in self._signatures():
            api.functions.setdefault(signature.name, []).append(signature)  # type: ignore[arg-type]
        self._classes: dict[str, type] = {}
        for _ in range(token()):
            name, read, write = self._text(), self._names(), self._names()
            methods = {each.name: each for each in self._signatures()}
            require(not any(each.startswith("__") for each in methods))
            cls = self._classes[name] = type(name, (), methods)
            api.classes[cls] = Exposure(read, write, (*methods,), id, partial(self.object, name))

    def object(self, name: str, number: int) -> object:
        """Return what stands for one of the host's objects."""
        return self.objects.setdefault((name, number), self._classes[name]())

    def _text(self) -> str:
        require(type(text := self._token()) is str)
        return str(text)

    def _names(self) -> tuple[str, ...]:
        return tuple([self._text() for _ in range(self._token())])

    def _shape(self) -> Shape:
        letters = self._text()
        if not letters.startswith("|"):
            return _SHAPES[letters]
        either = Either.__new__(Either)
        either.options, either.wanted = [_SHAPES[each] for each in letters[1:]], _Other.wanted
        return either

    def _signatures(self) -> list[Signature]:
        signatures = []
        for _ in range(self._token()):
            each = Signature.__new__(Signature)
            each.name = each.key = self._text()
            each.text, each.result, each.doc, each.repeatable = (
                self._text(),
                self._shape(),
                "",
                None,
            )
            every = []
            for _ in range(self._token()):
                (name, *aliases), spelling = self._text().split("|"), self._text()
                shape, default = self._shape(), _DEFAULTS[self._token()]
                every.append(Parameter(name, shape, default, spelling, tuple(aliases)))
            each.spellings = tuple([parameter.spelling for parameter in every])
            each.rest = every.pop() if every and every[-1].spelling.startswith("*") else None
            each.parameters, each.most = every, UNBOUNDED if each.rest else len(every)
            each.required = sum(parameter.default is MISSING for parameter in every)
            signatures.append(each)
        return signatures
