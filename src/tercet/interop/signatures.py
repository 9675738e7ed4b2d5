"""A host function's parameters and result, read from its annotations."""

import inspect
import re
import typing
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from functools import reduce
from itertools import combinations
from operator import or_
from types import UnionType
from typing import Any, NamedTuple, cast

from tercet.errors import UsageError
from tercet.interop import waits
from tercet.interop.annotations import Types
from tercet.interop.marshal import describe
from tercet.interop.shapes import ANYTHING, NOTHING, REAL, TEXT, TRUTH, WHOLE, Shape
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
SCALARS = (WHOLE, REAL, TEXT, TRUTH)
"""Converting to these runs none of the host's code."""
_PLAIN = frozenset({type(None), bool, float, str})
_EXACT_CLASSES: dict[Shape, type] = {WHOLE: int, REAL: float, TRUTH: bool}


@primitive("host.weigh", returns=NONE)
def weigh(task: Task, *taken: Any) -> None:
    instance = cast(Fiber, task).instance
    if instance.tape is None:
        instance.marshaller.check_size(task, taken)
    else:
        instance.tape.take(task, "size", None, instance.marshaller.check_size, task, taken)


class Parameter(NamedTuple):
    name: str
    shape: Shape
    default: Any
    """`MISSING` if there is none."""
    spelling: str
    aliases: tuple[str, ...] = ()


class Signature:
    __slots__ = (
        "doc",
        "key",
        "most",
        "name",
        "parameters",
        "repeatable",
        "required",
        "rest",
        "result",
        "spellings",
        "text",
    )

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        types: Types,
        *,
        bound: bool = False,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        """With `bound`, the first parameter is the object's, and not the script's to give."""
        if isinstance(function, Signature):  # A recording's, which has no function.
            for slot in self.__slots__:
                setattr(self, slot, getattr(function, slot))
            return
        self.name = self.key = name
        """`key` tells it from all the Api's others, in a save."""
        self.repeatable: Callable[..., Any] | None = None
        """What to call, if a call that a save has cut short may be made again."""
        self.doc = inspect.getdoc(function) or ""
        declared = _declared(name, function)

        def shape(annotation: Any) -> Shape:
            if annotation is declared.empty:
                return ANYTHING
            return types.shape(types.resolve(annotation, function, name), name)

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
            others = tuple(k for k in aliases if aliases[k] == each.name) if aliases else ()
            parameter = Parameter(each.name, shape(each.annotation), default, spelling, others)
            if each.kind == each.VAR_POSITIONAL:
                self.rest = parameter
            else:
                self.parameters.append(parameter)
        self.required = sum(each.default is MISSING for each in self.parameters)
        self.most = UNBOUNDED if self.rest else len(self.parameters)
        self.result: Shape = ANYTHING
        if (returned := declared.return_annotation) is not declared.empty:
            returned = _after_waiting(types.resolve(returned, function, name))
            self.result = types.shape(returned, name)
        self.spellings = tuple(each.spelling for each in (*self.parameters, self.rest) if each)
        self.text = f"{name}({', '.join(self.spellings)})"
        if self.result not in (NOTHING, ANYTHING):
            self.text += f" -> {spell(returned)}"

    def argument(self, task: Task, parameter: Parameter, value: Any) -> Any:
        subject = f"Argument `{parameter.name}` of `{self.name}`"
        hint = f"It is called as {self.text}"
        if value is not MISSING:
            marshaller = cast(Fiber, task).instance.marshaller
            require, tape = parameter.shape.require, task.instance.tape
            if tape is None or parameter.shape in SCALARS:
                return require(task, marshaller, value, subject, hint)
            return tape.take(task, subject, value, require, task, marshaller, value, subject, hint)
        if parameter.default is MISSING:
            raise Fault(f"{subject} is missing", hint)
        return parameter.default

    def check_raised(self, args: Sequence[Any]) -> None:
        """For an event: refuse values of the host's that are not as it declared."""
        if not self.required <= len(args) <= self.most:
            raise UsageError(f"The event is {self.text}, but {len(args)} values were given")
        for parameter, value in zip(self._taking(len(args)), args, strict=False):
            if not parameter.shape.holds(value):
                raise UsageError(
                    f"`{parameter.name}` of the event `{self.name}` must be"
                    f" {parameter.shape.wanted}, but it is {describe(value)}"
                )

    def _taking(self, count: int) -> list[Parameter]:
        return self.parameters + [cast(Parameter, self.rest)] * (count - len(self.parameters))

    def _awaited(self, task: Task, value: Any) -> Outcome:
        from tercet.scheduler.awaiting import bridge_of

        fiber, args = cast(Fiber, task), None
        if fiber.instance.tape is not None and fiber.instance.tape.replaying:
            return then(fiber.instance.block(fiber, NOT_DONE), after_recorded_wait, self)
        if type(value) is Repeatable:
            value, args = value.awaitable, value.args
        awaited = bridge_of(fiber.instance.scheduler).wait_in_script(fiber, value, self.name)
        return then(awaited, _after_awaiting, self, args)

    @compiled
    def outcome(self, task: Task, value: Any) -> Outcome:
        """Convert what the function returned, after any wait that it asks for."""
        if not isinstance(value, Wait):
            awaitable = hasattr(type(value), "__await__")
            return self._awaited(task, value) if awaitable else self._converted(task, value)
        wait: Wait[Any] = value
        if wait.signal is not None:
            result = None if wait.seconds is None else self._converted(task, wait.default)
            return waits.listen(cast(Fiber, task), wait, self, result)
        return waits.begin(cast(Fiber, task), wait, self._converted(task, wait.default))

    def given(self, task: Fiber, value: Any) -> Any:
        """Convert a result that has been checked already."""
        marshaller = task.instance.marshaller
        return marshaller.nothing if self.result is NOTHING else marshaller.give_one(task, value)

    def checked_answer(self, value: Any) -> Any:
        """Return the host's value with which a signal ends a wait in this function."""
        shape = self.result
        if shape is not NOTHING and not shape.holds(value):
            raise UsageError(f"`{self.name}` waits for {shape.wanted}, not {describe(value)}")
        return _EXACT_CLASSES[shape](value) if shape in _EXACT_CLASSES else value

    @compiled
    def _converted(self, task: Task, value: Any) -> Any:
        tape = task.instance.tape
        if tape is None or self.result is NOTHING:
            return self._convert(task, value)
        return tape.give(task, self._convert, task, value, plain=is_plain(value))

    @compiled
    def _convert(self, task: Task, value: Any) -> Any:
        marshaller, shape = cast(Fiber, task).instance.marshaller, self.result
        if shape is NOTHING:
            return marshaller.nothing
        return marshaller.give(task, value if shape is ANYTHING else self._checked(task, value))

    def _checked(self, task: Task, value: Any) -> Any:
        shape = self.result
        if not task.call_host(self.name, shape.holds, value):
            raise Fault(f"The host's `{self.name}` gave {describe(value)}, not {shape.wanted}")
        if shape is REAL and isinstance(value, int) and not _is_exact_float(value):
            raise Fault(f"The host gave {describe(value)}, which no float holds exactly")
        exact = _EXACT_CLASSES.get(shape)
        return value if exact is None else task.call_host(self.name, exact, value)

    def call(self, task: Task, function: Callable[..., Any], args: Sequence[Any]) -> Outcome:
        """Check, convert and call all at once, where that could not be planned at load."""
        if not self.required <= len(args) <= self.most:
            raise Fault(
                f"`{self.name}` does not take {len(args)} argument{'s' * (len(args) != 1)}",
                f"It is called as {self.text}",
            )
        parameters = self._taking(len(args))
        given = [self.argument(task, *pair) for pair in zip(parameters, args, strict=False)]
        if self.rest is not None:
            weigh(task, *given[len(self.parameters) :])
        return self.outcome(task, task.call_foreign(self.name, function, *given))


class Repeatable:
    """What an async function gave, with the arguments that would make the call again."""

    def __init__(self, awaitable: Any, args: Sequence[Any]) -> None:
        self.awaitable, self.args = awaitable, args

    def __await__(self) -> Any:
        return self.awaitable.__await__()


def repeatably(function: Callable[..., Any], *args: Any) -> Any:
    result = function(*args)
    return Repeatable(result, args) if hasattr(type(result), "__await__") else result


def _after_awaiting(task: Task, value: Any, signature: Signature, _: object) -> Outcome:
    return signature.outcome(task, value)


class _NotDone:
    def done(self) -> bool:
        return False


NOT_DONE = _NotDone()
"""What a replayed task waits for, until the recording gives it a turn."""


def after_recorded_wait(task: Task, _: None, signature: Signature) -> Outcome:
    if task.instance.tape is None or not task.instance.tape.replaying:
        raise Fault("This call was saved in a recording, and can go on only in a replay")
    return signature.outcome(task, task.instance.tape.answer(task, bool, ()))


def is_plain(value: Any) -> bool:
    """Whether a recording holds a function's result just as it is."""
    return type(value) in _PLAIN or (type(value) is int and -(2**63) <= value < 2**63)


def _is_exact_float(number: int) -> bool:
    return number.bit_length() <= 1000 and float(number) == number


def _after_waiting(annotation: Any) -> Any:
    """Replace each `Wait[T]` or `Awaitable[T]` in the annotation of a result by its `T`."""
    origin, args = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin in (Wait, Awaitable, Coroutine):
        return args[-1] if args else Any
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


def check_aliases(name: str, function: Callable[..., Any], aliases: Mapping[str, str]) -> None:
    own = _declared(name, function).parameters
    for alias, meant in aliases.items():
        if meant not in own:
            raise UsageError(f"`{name}` has no parameter `{meant}`, for `{alias}` to stand for")
        if not alias.isidentifier() or alias.lower() in map(str.lower, own):
            raise UsageError(f"`{alias}` is no name, or is a parameter of `{name}` already")


def spell(annotation: Any) -> str:
    if isinstance(annotation, str):
        return annotation
    if isinstance(annotation, type):
        return annotation.__name__
    return re.sub(r"[\w.<>]+\.(?=\w)", "", inspect.formatannotation(annotation))
