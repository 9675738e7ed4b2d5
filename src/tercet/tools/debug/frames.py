"""The variables of one call of a stopped script, by name."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from tercet.ir import ops
from tercet.ir.ops import Function
from tercet.machine.executable import Executable
from tercet.machine.python.stack import PythonStack
from tercet.runtime.basics import trap
from tercet.runtime.code import Env
from tercet.runtime.kinds import ANY
from tercet.runtime.values import MISSING
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.inspection import Call, captures_of, onlooker, variables_at
from tercet.scheduler.instance import ScriptInstance
from tercet.tools.debug.protocol import Refusal


class Holder(NamedTuple):
    held: Any
    """The value, or its place."""
    replace: Callable[[Any], object]


class Scope:
    """What can be named in `call`, which is one of `fiber`'s. With neither, only the globals."""

    def __init__(self, instance: ScriptInstance, fiber: Fiber | None, call: Call | None) -> None:
        self.instance, self._fiber, self._call = instance, fiber, call
        self.task = onlooker(instance)
        self.env: Env = instance.env if call is None else call.stack.base()[0]
        self.code: Executable = self.env.code  # type: ignore[assignment]
        index = 0 if call is None else call.activation.body.routine.index
        self.function: Function = self.code.module.functions[index]
        self.locals: dict[str, Holder] = {}
        self.captures: dict[str, Holder] = {}
        if call is not None:
            self._find_variables(call)

    def _find_variables(self, call: Call) -> None:
        body, index, slots = call.activation
        statements = self.function.statements
        assert statements is not None
        op = body.instructions[index].op
        here = statements.around.get(op.span)
        if isinstance(op, ops.Apply) and op.primitive is trap:
            cell: Any = op.args[0]
            here = next(each for each in statements.all if each.trap is cell.value)
        for variable in variables_at(body, index):
            slot, seen = body.slots[variable], statements.scopes.get(variable)
            if slots[slot] is not MISSING and (seen is None or (here and here.number in seen)):
                self.locals[variable.name] = Holder(slots[slot], partial(self._store, slot))
        for at, (name, held) in enumerate(captures_of(call.activation).items()):
            self.captures[name] = Holder(held, partial(setattr, slots[0], slots[0].slots[at]))

    def globals(self) -> dict[str, Holder]:
        keys = self.instance.language.globals_seen_by(self.code.module, self.function)
        indexes = self.code.global_indexes
        return {name: Holder(self.env.cells[indexes[key]], id) for name, key in keys.items()}

    def value(self, holder: Holder) -> Any:
        return self.instance.language.contents(self.task, holder.held)

    def assign(self, holder: Holder, value: Any) -> None:
        if not self.instance.language.store_through(self.task, holder.held, value):
            holder.replace(value)

    def _store(self, slot: int, value: Any) -> None:
        """Put a copy of the stack, with that one change, in its place."""
        assert self._call is not None and self._fiber is not None
        stack, depth, _ = self._call
        frames = self._fiber.frames
        if stack not in frames:
            raise Refusal("The locals of a task that is awaiting cannot be changed")
        activations = stack.activations()
        slots = [*activations[depth].slots]
        slots[slot] = value
        activations[depth] = activations[depth]._replace(slots=slots)
        for body, _, _ in activations:
            if self.code.python_bodies[body.routine.index] is None:
                self.code.python_body(None, body.routine.index)
        changed = frames[frames.index(stack)] = PythonStack.rebuilt(*stack.base(), activations, ANY)
        self._call = Call(changed, depth, activations[depth])
