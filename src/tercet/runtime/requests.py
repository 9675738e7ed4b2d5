"""How a primitive waits, or calls script code: it returns a request, which its task carries out.

No Python frame stays open meanwhile, so a task that waits is only data. What is to be done after
a request is a `Continuation`: a function, and the values to call it with.

    def twice(task, env, routine):
        return then(Call(env, routine, ()), again, env, routine)

    def again(task, first_result, env, routine):
        return Call(env, routine, ())

A request is never a script's value, so a function that may return either returns an `Outcome`.
Every class of request derives directly from `Request`, which is how machine code knows one.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from tercet.runtime.code import Env, Routine
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.values import Value

if TYPE_CHECKING:
    from tercet.runtime.task import Task

Outcome: TypeAlias = Any
"""A value, or a request that will give one."""


class Request(Value):
    __slots__ = ()

    def start(self, task: "Task") -> Outcome:
        raise NotImplementedError


class Resumable(Protocol):
    """An entry of `Task.frames`: a continuation, or a stack of a script's own calls."""

    def resume(self, task: Any, value: Any) -> Outcome:
        """Go on with the result of the last request. It is the task's topmost entry."""

    def throw(self, task: Any, error: BaseException) -> Outcome:
        """Handle `error`, or raise. It has been taken off the task, and may put itself back."""


SUSPEND = Request()
"""Give up the turn. Whoever returns this has arranged for the task to be resumed."""
RUN = Request()
"""Run the stack of script calls that is topmost in the task."""


class Call(Request):
    """Call a script function, with a value for each of its parameters."""

    __slots__ = ("args", "env", "routine")

    @compiled
    def __init__(self, env: Env, routine: Routine, args: Sequence[Any] = ()) -> None:
        self.env = env
        self.routine = routine
        self.args = args

    @compiled
    def start(self, task: "Task") -> Outcome:
        return begin_call(task, self.env, self.routine, self.args)


@compiled
def begin_call(task: "Task", env: Env, routine: Routine, args: Sequence[Any]) -> Outcome:
    """Start a `Call` here and now. Nothing can be put around what this gives."""
    if task.room < 1:
        raise task.instance.too_deep()
    task.frames.append(task.instance.machine.enter(task, env, routine, args))
    return RUN


class Continuation(Request):
    """Carry out `first`, and then call up to two functions, each with the task and `state`.

    `cleanup` is called however `first` ends, and cannot make requests. After it, `on_value` gets
    the result or `on_fault` a `Fault`, before `state`. Whichever is missing passes that on.
    """

    __slots__ = ("cleanup", "first", "on_fault", "on_value", "room", "state")

    @compiled
    def __init__(
        self,
        first: Outcome,
        state: tuple[Any, ...],
        on_value: Callable[..., Outcome] | None = None,
        on_fault: Callable[..., Outcome] | None = None,
        cleanup: Callable[..., object] | None = None,
    ) -> None:
        self.first = first
        self.state = state
        self.on_value = on_value
        self.on_fault = on_fault
        self.cleanup = cleanup
        self.room = 0

    @compiled
    def start(self, task: "Task") -> Outcome:
        self.room = task.room
        first, self.first = self.first, None
        task.frames.append(self)
        return first

    @compiled
    def resume(self, task: "Task", value: Any) -> Outcome:
        task.room = self.room
        if self.cleanup is not None:
            self.cleanup(task, *self.state)
        del task.frames[-1]
        return value if self.on_value is None else self.on_value(task, value, *self.state)

    @compiled
    def throw(self, task: "Task", error: BaseException) -> Outcome:
        task.room = self.room
        if self.cleanup is not None:
            self.cleanup(task, *self.state)
        if self.on_fault is None or not isinstance(error, Fault):
            raise error
        return self.on_fault(task, error, *self.state)


@compiled
def then(first: Outcome, function: Callable[..., Outcome], *state: Any) -> Continuation:
    """Carry out `first`, and then `function(task, its result, *state)`."""
    return Continuation(first, state, function)


@compiled
def ignoring(first: Outcome, result: Any = None) -> Continuation:
    """Carry out `first`, and give `result` in place of its own."""
    return Continuation(first, () if result is None else (result,), _instead)


@compiled
def _instead(task: "Task", _: Any, result: Any = None) -> Any:
    return result


class Deferred(Request):
    """Do `function(task, *args)`, late enough for a continuation around it to see its errors."""

    __slots__ = ("args", "function")

    @compiled
    def __init__(self, function: Callable[..., Outcome], *args: Any) -> None:
        self.function = function
        self.args: tuple[Any, ...] = args

    @compiled
    def start(self, task: "Task") -> Outcome:
        return self.function(task, *self.args)

    # It is also the one frame of a task that has yet to begin.

    @compiled
    def resume(self, task: "Task", value: Any) -> Outcome:
        del task.frames[-1]
        return self.function(task, *self.args)

    def throw(self, task: "Task", error: BaseException) -> Outcome:
        raise error
