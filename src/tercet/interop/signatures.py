"""A host function's parameters and result, read from its annotations."""

import inspect
import re
import sys
import typing
from collections.abc import Callable, Collection, Sequence
from functools import partial, reduce
from itertools import combinations
from operator import or_
from types import SimpleNamespace, UnionType
from typing import Any, NamedTuple, cast

from tercet.errors import UsageError
from tercet.interop import waits
from tercet.interop.marshal import describe
from tercet.interop.shapes import ANYTHING, NOTHING, REAL, WHOLE, Shape, shape_of
from tercet.interop.waits import Wait
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import NONE
from tercet.runtime.primitive import primitive
from tercet.runtime.requests import Outcome, then
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING
from tercet.scheduler.fiber import UNBOUNDED, Fiber

HOST_CALL_STEPS = 500
"""The price of a call: about what a short function of the host's takes in optimised steps."""


@primitive("host.weigh", returns=NONE)
def weigh(task: Task, *taken: Any) -> None:
    cast(Fiber, task).instance.marshaller.check_size(task, taken)


class Parameter(NamedTuple):
    name: str
    shape: Shape
    default: Any
    """`MISSING` if there is none."""
    spelling: str


class Signature:
    __slots__ = (
        "doc",
        "most",
        "name",
        "parameters",
        "required",
        "rest",
        "result",
        "spellings",
        "text",
        "waits",
    )

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        exposed: Collection[type],
        *,
        bound: bool = False,
    ) -> None:
        """With `bound`, the first parameter is the object's, and not the script's to give."""
        self.name = name
        self.waits: bool = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(
            type(function).__call__
        )
        self.doc = inspect.getdoc(function) or ""
        declared = _declared(name, function)

        def shape(annotation: Any) -> Shape:
            if annotation is declared.empty:
                return ANYTHING
            return shape_of(resolve(annotation, function, exposed, name), exposed, name)

        self.parameters: list[Parameter] = []
        self.rest: Parameter | None = None
        for each in list(declared.parameters.values())[bound:]:
            if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD):
                continue
            default = MISSING if each.default is each.empty else each.default
            spelling = "*" * (each.kind == each.VAR_POSITIONAL) + each.name
            if each.annotation is not each.empty:
                spelling += f": {spell(each.annotation)}"
            if default is not MISSING:
                spelling += f" = {default!r}"
            parameter = Parameter(each.name, shape(each.annotation), default, spelling)
            if each.kind == each.VAR_POSITIONAL:
                self.rest = parameter
            else:
                self.parameters.append(parameter)
        self.required = sum(each.default is MISSING for each in self.parameters)
        self.most = UNBOUNDED if self.rest else len(self.parameters)
        self.result: Shape = ANYTHING
        if (returned := declared.return_annotation) is not declared.empty:
            returned = _after_waiting(resolve(returned, function, exposed, name))
            self.result = shape_of(returned, exposed, name)
        self.spellings = tuple(each.spelling for each in (*self.parameters, self.rest) if each)
        self.text = f"{name}({', '.join(self.spellings)})"
        if self.result not in (NOTHING, ANYTHING):
            self.text += f" -> {spell(returned)}"

    def argument(self, task: Task, parameter: Parameter, value: Any) -> Any:
        subject = f"Argument `{parameter.name}` of `{self.name}`"
        hint = f"It is called as {self.text}"
        if value is not MISSING:
            marshaller = cast(Fiber, task).instance.marshaller
            return parameter.shape.require(task, marshaller, value, subject, hint)
        if parameter.default is MISSING:
            raise Fault(f"{subject} is missing", hint)
        return parameter.default

    @compiled
    def outcome(self, task: Task, value: Any) -> Outcome:
        """Convert what `entry` returned, after any wait that it asks for."""
        return self._awaited(task, value) if self.waits else self._returned(task, value)

    def _awaited(self, task: Task, value: Any) -> Outcome:
        from tercet.scheduler.awaiting import bridge_of

        fiber = cast(Fiber, task)
        awaited = bridge_of(fiber.instance.scheduler).wait_in_script(fiber, value, self.name)
        return then(awaited, self._returned)

    @compiled
    def _returned(self, task: Task, value: Any) -> Outcome:
        if not isinstance(value, Wait):
            return self._converted(task, value)
        wait: Wait[Any] = value
        return waits.begin(cast(Fiber, task), wait, self._converted(task, wait.default))

    @compiled
    def _converted(self, task: Task, value: Any) -> Any:
        marshaller, shape = cast(Fiber, task).instance.marshaller, self.result
        if shape is NOTHING or (value is None and shape is ANYTHING):
            return marshaller.nothing
        return marshaller.give(task, value if shape is ANYTHING else self._checked(value))

    def _checked(self, value: Any) -> Any:
        shape = self.result
        if not shape.holds(value):
            raise Fault(f"The host's `{self.name}` gave {describe(value)}, not {shape.wanted}")
        if shape is WHOLE:
            value = int(value)
        elif shape is REAL:
            if isinstance(value, int) and (value.bit_length() > 1000 or float(value) != value):
                raise Fault(f"The host gave {describe(value)}, which no float holds exactly")
            value = float(value)
        return value

    def entry(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Return what to call for `function`: itself, or what puts off the call of a coroutine."""
        return partial(partial, function) if self.waits else function

    def call(self, task: Task, function: Callable[..., Any], args: Sequence[Any]) -> Outcome:
        """Check, convert and call all at once, where that could not be planned at load."""
        if not self.required <= len(args) <= self.most:
            raise Fault(
                f"`{self.name}` does not take {len(args)} argument{'s' * (len(args) != 1)}",
                f"It is called as {self.text}",
            )
        parameters = self.parameters + [cast(Parameter, self.rest)] * (
            len(args) - len(self.parameters)
        )
        given = [self.argument(task, *pair) for pair in zip(parameters, args, strict=False)]
        if self.rest is not None:
            weigh(task, *given[len(self.parameters) :])
        return self.outcome(task, task.call_host(self.name, self.entry(function), *given))


def _after_waiting(annotation: Any) -> Any:
    """Return the annotation of a result with each `Wait[T]` in it replaced by its `T`."""
    origin, args = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin is Wait:
        return args[0] if args else Any
    if origin in (typing.Union, UnionType):
        return reduce(or_, map(_after_waiting, args))
    return annotation


def _declared(name: str, function: Callable[..., Any]) -> inspect.Signature:
    try:
        declared = inspect.signature(function)
    except ValueError:  # Some functions written in C do not tell.
        return inspect.Signature([inspect.Parameter("values", inspect.Parameter.VAR_POSITIONAL)])
    for each in declared.parameters.values():
        if each.kind == each.KEYWORD_ONLY and each.default is each.empty:
            raise UsageError(f"Scripts cannot give `{each.name}` to `{name}`: it is keyword-only")
    return declared


def check_overloads(name: str, functions: list[Callable[..., Any]]) -> None:
    """Refuse functions of one name between which a count of arguments cannot choose."""
    counts = []
    for function in functions:
        kinds = list(_declared(name, function).parameters.values())
        plain = [p for p in kinds if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        most = UNBOUNDED if any(p.kind == p.VAR_POSITIONAL for p in kinds) else len(plain)
        counts.append((sum(p.default is p.empty for p in plain), most))
    for (least, most), (other_least, other_most) in combinations(counts, 2):
        shared = max(least, other_least)
        if shared <= min(most, other_most):
            raise UsageError(f"There is already a function `{name}` that takes {shared} arguments")


def resolve(annotation: Any, home: Any, exposed: Collection[type], owner: str) -> Any:
    """Evaluate what is quoted in an annotation that was written in the function or class `home`."""
    home = inspect.unwrap(getattr(home, "func", home) if isinstance(home, partial) else home)
    module = sys.modules.get(getattr(home, "__module__", ""))
    names = getattr(home, "__globals__", vars(module) if module else {})
    holder = SimpleNamespace(__annotations__={"it": annotation})
    try:
        return typing.get_type_hints(holder, names, {cls.__name__: cls for cls in exposed})["it"]
    except (NameError, SyntaxError, TypeError) as error:
        raise UsageError(
            f"Cannot read the annotation {annotation!r} of `{owner}`: {error}"
        ) from None


def spell(annotation: Any) -> str:
    if isinstance(annotation, str):
        return annotation
    if isinstance(annotation, type):
        return annotation.__name__
    return re.sub(r"[\w.<>]+\.(?=\w)", "", inspect.formatannotation(annotation))
