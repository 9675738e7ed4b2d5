"""Chooses the loop that each call starts on, and moves running calls up to the native one."""

import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from time import perf_counter
from typing import Any, Literal, TypeAlias

from tercet.machine.executable import Executable
from tercet.machine.pace import Pace
from tercet.machine.python.stack import PythonStack
from tercet.runtime.code import Env, Routine
from tercet.runtime.compiled import compiled
from tercet.runtime.instance import Machine
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.requests import Outcome, Resumable
from tercet.runtime.task import Task
from tercet.source.recursion import with_frames

Backend: TypeAlias = Literal["auto", "python", "native"]
Attach: TypeAlias = Callable[[Executable], Any]

_python_seconds = 0.0
"""How long scripts that may use the native loop have run on the Python one, in this process."""


def free_unused_code() -> None:
    if compiler := sys.modules.get("tercet.machine.compiler"):
        compiler.close_retired()


def let_the_compiler_work() -> None:
    """Scripts that take short turns seldom poll, which is where its thread is otherwise let in."""
    if compiler := sys.modules.get("tercet.machine.compiler"):
        getattr(compiler, "offer_the_gil", bool)()  # Another thread may still be importing it.


class Handlers:
    """The native loop's handlers for one language, which are loaded when first asked for."""

    def __init__(self, package: str, primitives: Callable[[], Iterable[AnyPrimitive]]) -> None:
        self._package = package
        self._primitives = primitives
        self._job: Any = None
        self.attach: Attach | None = None
        """Once they are there, makes the `NativeProgram` of an executable."""
        self.failure: Exception | None = None
        self.loop: Any = None
        """Once they are there, their `NativeLoop`."""
        self.engine: Any = None
        """And the `CompiledEngine` that goes with it."""

    def obtain(self, *, wait: bool) -> None:
        if self.attach is not None or self.failure is not None:
            return
        if self._job is None:
            self._job = with_frames(self._begin)
        job = self._job
        if wait:
            job.wait()
        elif not job.done():
            job.offer_the_gil()
        if job.finished:
            self.attach, self.failure = None if job.failure else job.result, job.failure

    def _begin(self) -> Any:
        from tercet.machine.compiler import Job

        return Job(self._load())

    def _load(self) -> Generator[None, None, Attach]:
        from tercet.machine.aot.loading import CompiledEngine
        from tercet.machine.native.loading import load
        from tercet.machine.program import NativeProgram

        loop = self.loop = yield from load(self._package, self._primitives)
        engine = self.engine = CompiledEngine(self._package, loop.addresses, loop.slots)
        return lambda executable: NativeProgram(executable, loop, engine)


class TieredMachine(Machine):
    """Runs one engine's scripts in one language."""

    __slots__ = ("_backend", "_handlers", "_may_be_native", "_warned", "pace")

    def __init__(self, backend: Backend, handlers: Handlers, pace: Pace) -> None:
        self.pace = pace
        self._backend = backend
        self._may_be_native: bool = backend != "python"
        self._handlers = handlers
        self._warned = False

    @compiled
    def enter(self, task: Task, env: Env, routine: Routine, args: Sequence[Any]) -> Resumable:
        code: Executable = env.code  # type: ignore[assignment]  # `cast` would cost a call
        if len(args) != len(routine.places):  # Only an altered save could bring this about.
            raise TypeError("A function was called with the wrong count of values")
        if self._may_be_native and (code.native or self._native_if_due(task, code, routine)):
            stack: Resumable = code.native.enter(task, env, routine.index, args)
            return stack
        body = code.python_bodies[routine.index] or code.python_body(task, routine.index)
        task.allocated += body.frame_bytes
        return PythonStack(env, task.room - 1, body, args)

    def poll_python(self, task: Task, stack: PythonStack) -> Outcome:
        global _python_seconds
        code = stack.code
        seconds, request = task.poll()
        code.sample(stack.top.body.routine.index, "Python loop", seconds)
        if not self._may_be_native:
            return request
        _python_seconds += seconds
        native = code.native or self._native_if_due(task, code, None)
        if native is None:
            return request
        task.frames[-1] = moved = native.take_over(task, stack.env, stack.room, stack.activations())
        return request or moved.resume(task, None)

    def _native_if_due(self, task: Task, code: Executable, called: Routine | None) -> Any:
        """Encoding and filling inline caches cost more than one short run on the Python loop."""
        again = called is not None and code.python_bodies[called.index] is not None
        if again or task.steps >= self.pace.python_steps or self._backend == "native":
            return self._native(task, code)
        return None

    def _native(self, task: Task, code: Executable) -> Any:
        """Return the native form of `code`, if it is time for that and the handlers are there."""
        handlers, insists = self._handlers, self._backend == "native"
        if handlers.attach is None:
            if not insists and _python_seconds < self.pace.python_seconds:
                return None
            long = task.instance.computing_seconds(task) >= self.pace.python_seconds
            began, wait = perf_counter(), insists or (long and task.instance.may_block(task))
            handlers.obtain(wait=wait)
            if wait:
                task.instance.excuse(task, perf_counter() - began)
        if handlers.attach is not None:
            made = handlers.attach(code)
            code.native = code.native or made
        elif handlers.failure is not None and not self._warned:
            self._warned = True
            warnings.warn(
                f"Tercet runs on its slower Python loop: {handlers.failure}", stacklevel=1
            )
        return code.native
