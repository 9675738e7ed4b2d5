"""The declaration of a primitive: an operation whose meaning is a Python function."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from itertools import count as counting
from itertools import product
from typing import Annotated, Any, Generic, ParamSpec, TypeAlias, TypeVar

from tercet.runtime.fast import Body, Case, Pattern, trace
from tercet.runtime.kinds import FLOAT, INT, NUMBER, VALUE, Kind, kind_of

P = ParamSpec("P")
T = TypeVar("T")

_MAX_FAST_ARGUMENTS = 64
_HAS_REST = 0x4  # inspect.CO_VARARGS

ResultRule: TypeAlias = Kind | Callable[..., Kind]

Held: TypeAlias = Annotated[Any, "as it is"]
"""Annotates a parameter that stores its value, or passes it on.

No language has booleans of its own, and scScript has no `None`. But a host's must come back as they
went in, so scripts hold them as they are, and each stands for a number wherever it is used. Only a
parameter that is `Held` or `bool` ever sees one. Any other gets the number.
"""

_NUMBERS_FOR: dict[str, dict[bool | None, float]] = {}


def stand_for_numbers(package: str, numbers: dict[bool | None, float]) -> None:
    """Say what the host's values stand for in the primitives of a language's package."""
    _NUMBERS_FOR[package] = numbers


class Primitive(Generic[P, T]):
    """One declaration, read by the checker and every tier.

    The function's first parameters may be named `task` and `env`, in that order; the machine
    supplies them. It reports a mistake by raising `Fault`, and pays through `task` before it works.
    If it takes `task`, it may return a request for its result: see `tercet.runtime.requests`.
    """

    def __init__(
        self,
        name: str,
        function: Callable[P, T],
        *,
        returns: ResultRule = VALUE,
        steps: int = 0,
        foreign: bool = False,
        temporary: bool = False,
    ) -> None:
        """One that is made for a single program or host is `temporary`."""
        if not temporary:
            DECLARED.append(self)
        self.temporary = temporary
        self.name = name
        self.function = function
        self.returns = returns
        """The kind of the result, or a function from the arguments' kinds to it."""
        self.steps = steps
        """A fixed price, on top of the one step that every op costs."""
        self.foreign = foreign
        """Whether it is the host's code, which may raise anything and may call the script."""
        self.built_in = name if foreign else ""
        """What a script calls it, if it is a built-in or the host's."""
        code = None if foreign else getattr(function, "__code__", None)
        bound = hasattr(function, "__self__")
        leading = code.co_varnames[bound : code.co_argcount][:2] if code else ()
        self.takes_task = leading[:1] == ("task",)
        self.takes_env = "env" in leading
        self.bodies: list[tuple[tuple[Pattern, ...], Pattern | None, Body]] = []
        """The patterns, the `rest` and the body of each case."""
        self._cases: dict[int, list[Case]] = {}
        self.selections: dict[tuple[Kind, ...], Any] = {}
        """Where the passes keep which cases can apply to each row of kinds."""

    def result(self, *kinds: Kind) -> Kind:
        """Return what the function can give for arguments of these kinds."""
        if isinstance(self.returns, int):
            return self.returns
        return self.returns(*map(self._as_seen, counting(), kinds))

    @cached_property
    def _numbers(self) -> dict[bool | None, float]:
        module = "" if self.foreign else getattr(self.function, "__module__", None) or ""
        return _NUMBERS_FOR.get(".".join(module.split(".")[:3]), {})

    @cached_property
    def _kept(self) -> list[bool]:
        """Whether each parameter is `Held`. The last also speaks for any further arguments."""
        function = getattr(self.function, "__wrapped__", self.function)
        code, annotations = function.__code__, function.__annotations__
        names = code.co_varnames[: code.co_argcount + bool(code.co_flags & _HAS_REST)]
        own = names[self.takes_task + self.takes_env + hasattr(function, "__self__") :]
        return [annotations.get(name) in (Held, bool) for name in own] or [True]

    def _standing_in(self, position: int) -> Kind:
        """Return the kinds that this argument never has, as a number takes their place."""
        if not self._numbers or self._kept[min(position, len(self._kept) - 1)]:
            return 0
        return sum(map(kind_of, self._numbers))

    def _as_seen(self, position: int, kind: Kind) -> Kind:
        standing_in = kind & self._standing_in(position)
        return kind & ~standing_in | kind_of(self._numbers[True]) if standing_in else kind

    @cached_property
    def lenient(self) -> Callable[..., T]:
        """What to call in place of `function` if an argument may be a `bool` or `None`."""
        if not self._numbers or all(self._kept):
            return self.function
        function, numbers, standing_in = self.function, self._numbers, self._standing_in
        first = self.takes_task + self.takes_env

        def call(*args: Any) -> T:
            given = list(args)
            for at, arg in enumerate(args):
                if (arg is None or type(arg) is bool) and standing_in(at - first):
                    given[at] = numbers.get(arg)
            return function(*given)  # type: ignore[call-arg]

        return call

    def case(self, *patterns: Pattern, rest: Pattern | None = None) -> Callable[[Body], Body]:
        """Add a fast path for arguments that match `patterns`, and any further that match `rest`.

        Cases are tried in any order, and the function is called if none applies. A case must give
        the same result and cost the same steps as the function would. See `tercet.runtime.fast`.

        `NUMBER` stands for a case for `INT` and one for `FLOAT`, but for those that an earlier
        case, with no test, already takes.
        """

        def add(body: Body) -> Body:
            self.bodies.append((patterns, rest, body))
            self._cases.clear()
            self.selections.clear()
            return body

        return add

    def cases(self, count: int) -> list[Case]:
        """Return the fast paths for a call with `count` arguments."""
        if count > _MAX_FAST_ARGUMENTS:
            return []
        if count not in self._cases:
            cases: list[Case] = []
            for patterns, rest, body in self.bodies:
                if (extra := count - len(patterns)) == 0 or (extra > 0 and rest is not None):
                    more = () if rest is None else (rest,) * extra
                    for split in product(
                        *((INT, FLOAT) if p == NUMBER else (p,) for p in patterns)
                    ):
                        seen = tuple(map(self._narrowed, counting(), split + more))
                        if not any(c.total and c.patterns == seen for c in cases):
                            cases.append(trace(body, seen))
            self._cases[count] = cases
        return self._cases[count]

    def _narrowed(self, position: int, pattern: Pattern) -> Pattern:
        if isinstance(pattern, int) and not (pattern := pattern & ~self._standing_in(position)):
            raise TypeError(f"a case of `{self.name}` needs its argument to be `Held`")
        return pattern

    def count_fast_paths(self) -> int:
        return len(self.bodies)

    def counts(self, most: int) -> set[int]:
        """Return each count of arguments that has cases. A variadic one has up to `most` more."""
        return {
            len(patterns) + extra
            for patterns, rest, _ in self.bodies
            for extra in range(1 if rest is None else most + 1)
        }

    def variant(self, returns: ResultRule | None = None) -> "Primitive[P, T]":
        """Copy this primitive without its cases, to give it some that suit one program's types."""
        twin = copy(self)
        twin.temporary = True
        twin.bodies, twin._cases, twin.selections = [], {}, {}
        if returns is not None:
            twin.returns = returns
        return twin

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.lenient(*args, **kwargs)

    def __repr__(self) -> str:
        return self.name


AnyPrimitive: TypeAlias = Primitive[..., Any]

DECLARED: list[AnyPrimitive] = []
"""All that are not temporary. The native loop has a handler for each of their cases."""


def primitive(
    name: str, *, returns: ResultRule = VALUE, steps: int = 0
) -> Callable[[Callable[P, T]], Primitive[P, T]]:
    """Declare the decorated function as a primitive."""
    return lambda function: Primitive(name, function, returns=returns, steps=steps)
