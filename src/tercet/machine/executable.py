"""A module made runnable. Scripts and engines share it, and each function is prepared on demand."""

import _thread
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any, Literal, NamedTuple, TypeAlias

from tercet.ir.ops import Function, Module
from tercet.machine.instructions import Body
from tercet.machine.python.handlers import PythonBody
from tercet.passes import prepare
from tercet.passes.traps import prepare_with_traps
from tercet.runtime.code import Code, Routine
from tercet.runtime.task import Task
from tercet.runtime.weak import WeakValues
from tercet.source.collector import collector_paused
from tercet.source.text import Span

# A longer function would take so long to prepare, on its first call, that a step would overrun.
_MAX_LAZY_OPS = 1000
_users_lock = _thread.RLock()

Tier: TypeAlias = Literal["Python loop", "native loop", "optimised"]


class ProfileRow(NamedTuple):
    function: str
    span: Span
    seconds: float
    tier: Tier
    """The one in which it has spent most."""

    @property
    def native(self) -> bool:
        """Whether that is machine code."""
        return self.tier != "Python loop"


@contextmanager
def preparing(task: Task | None) -> Iterator[None]:
    """Preparing code is done once and bounded by the source, so its time is not the script's."""
    began = perf_counter()
    with collector_paused():
        yield
    if task is not None:
        task.instance.excuse(task, perf_counter() - began)


class Executable(Code):
    __slots__ = ("__dict__", "__weakref__", "native")
    fast = True
    """Without it the Python loop takes no fast paths, and so can be used to test them."""

    def __init__(self, module: Module, *, verify: bool = False) -> None:
        routines = [
            Routine(
                f.index,
                f.key,
                f.name,
                places=tuple(f.places),
                shape=f.shape,
                hidden=f.hidden,
                info=f.info,
            )
            for f in module.functions
        ]
        super().__init__(routines, module.globals, module.info)
        self.module = module
        self.origin: Any = None
        """All that it was compiled from, for a save."""
        self.reloading = False
        self.python_bodies: list[PythonBody | None] = [None] * len(routines)
        self.native: Any = None
        """Its `NativeProgram`, once the native loop has run any of it."""
        self.instruments: list[Callable[[Function], None]] = []
        """Last passes over each function, such as a profiler's."""
        self._verify = verify
        self._users: WeakValues[object] = WeakValues()
        self._long = [f.index for f in module.functions if f.count_ops() > _MAX_LAZY_OPS]
        self._bodies: dict[int, Body] = {}
        self._seconds: dict[int, dict[Tier, float]] = {}
        strings: dict[str, str] = {}
        self.share: Callable[[Any], Any] = lambda value: (
            strings.setdefault(value, value) if type(value) is str else value
        )
        """Gives one object for equal strings, so that machine code can compare them by address."""

    def add_user(self, engine: object) -> None:
        with _users_lock:
            self._users[id(engine)] = engine

    def remove_user(self, engine: object, *, owner: bool) -> None:
        """`engine` has closed. If it compiled this and none other uses it, free optimised code."""
        with _users_lock:
            self._users.remove(id(engine))
            if owner and self.native is not None and not any(self._users):
                self.native.optimiser.discard()

    def prepare_long_functions(self) -> None:
        if self._long:
            with collector_paused():
                for index in self._long:
                    self.body(index)
            self._long = []

    def body(self, index: int) -> Body:
        if index not in self._bodies:
            function = self.module.functions[index]
            if function.statements is None:
                function = prepare(function, self.module if self._verify else None)
            else:
                function = prepare_with_traps(function)
            for instrument in self.instruments:
                instrument(function)
            self._bodies.setdefault(index, Body(self.routines[index], function, self.share))
        return self._bodies[index]

    def python_body(self, task: Task | None, index: int) -> PythonBody:
        with preparing(task):
            body = PythonBody(self.body(index), self.routines, fast=self.fast)
        self.python_bodies[index] = body
        return body

    def sample(self, index: int, tier: Tier, seconds: float) -> None:
        """Note that a poll in a function ended a slice of `seconds`."""
        spent = self._seconds.setdefault(index, {})
        spent[tier] = spent.get(tier, 0.0) + seconds

    def profile(self) -> list[ProfileRow]:
        """Return where the time has gone, most first, as the polls have sampled it."""
        functions = self.module.functions
        rows = [
            ProfileRow(
                functions[at].name, functions[at].span, total, max(spent, key=spent.__getitem__)
            )
            for at, spent in [*self._seconds.items()]
            if (total := sum(spent.values()))
        ]
        return sorted(rows, key=lambda row: -row.seconds)
