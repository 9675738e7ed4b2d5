"""Names the places at which a call can be paused, and its variables there, by the source.

    12:5+9 uo.Wait      the op that applies that primitive to the 9 characters from 12:5
    total               a variable. A temporary has the name of the op that first stores it

Where several would have one name, all but the first end in ` #2` and so on.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tercet.ir import ops
from tercet.ir.ops import Variable
from tercet.machine.instructions import NOWHERE, Body, Drop, Instruction, find_scalars
from tercet.passes.inference import State, advance, entry_state, infer
from tercet.passes.liveness import find_live
from tercet.runtime import basics
from tercet.runtime.kinds import ANY, BOOL, NUMBER, Kind, kind_of
from tercet.runtime.values import Closure


class Place(NamedTuple):
    name: str
    instruction: Instruction
    variables: dict[str, tuple[int, Kind]]
    """The slot of each that is needed afterwards, and all that it can hold."""
    result: Kind

    @property
    def is_call(self) -> bool:
        return isinstance(self.instruction.op, ops.Call | ops.CallValue)


class Places:
    def __init__(self, body: Body, *, infers: bool = True) -> None:
        self._body = body
        self._indexes: dict[str, int] = {}
        self._names: dict[int, str] = {}
        self._variables: dict[Variable, str] = {}
        self._found: dict[int, Place] = {}
        function, uses = body.function, Counter[str]()

        def unique(name: str) -> str:
            uses[name] += 1
            return name if uses[name] == 1 else f"{name} #{uses[name]}"

        for variable in function.variables:
            if variable.name or variable in function.parameters[:1]:
                self._variables[variable] = unique(variable.name or "(first)")
        for position, variable in enumerate(function.parameters):
            self._variables.setdefault(variable, f"(parameter {position})")
        for instruction in body.instructions:
            op = instruction.op
            unnamed = op.target is not None and op.target not in self._variables
            if _can_pause(op) or unnamed:
                name = unique(self._describe(instruction))
                if op.target is not None:
                    self._variables.setdefault(op.target, name)
                if _can_pause(op):
                    self._indexes[name], self._names[instruction.index] = instruction.index, name
        live = body.live or find_live(function)
        self._entering: dict[ops.Block, State] | None = None
        if live is not None and infers:
            start = entry_state(function, live, (ANY,) * len(function.parameters))
            self._entering = infer(function, live, function.blocks[0], start)
        self._scalars = find_scalars(function, live[0] if live else set())
        self._blocks = {op: b for b in function.blocks for op in b.ops if _can_pause(op)}

    def _describe(self, instruction: Instruction) -> str:
        op, span = instruction.op, instruction.op.span
        if not instruction.index:
            return "entry"
        what = op.primitive.name if isinstance(op, ops.Apply) else _WORDS.get(type(op), "value")
        file = "" if span.source is self._body.function.span.source else f"{span.source.name}:"
        line, column = span.source.position(span.start)
        return f"{file}{line}:{column}+{span.end - span.start} {what}"

    def named(self, name: str) -> Place:
        return self.at(self._indexes[name])

    def at(self, index: int) -> Place:
        """Raise `LookupError` unless a frame can rest in the middle of that instruction."""
        if index not in self._found:
            name, instruction = self._names[index], self._body.instructions[index]
            state, result = self.kinds(instruction.op)
            variables = {
                self._variables[variable]: (slot, self._kind(variable, state))
                for variable, slot in dict(self.needed(instruction)).items()
            }
            self._found[index] = Place(name, instruction, variables, result)
        return self._found[index]

    def kinds(self, paused: ops.Op) -> tuple[State, Kind]:
        """Return what the variables can hold before that op, and what it can give."""
        if self._entering is None:
            return {}, ANY if paused.target is None else self._kind(paused.target, {})
        block = self._blocks[paused]
        state = self._entering[block].copy()
        for op in block.ops[: block.ops.index(paused)]:
            if not advance(op, state):
                raise LookupError
        return state, advance(paused, state.copy())

    def _kind(self, variable: Variable, state: State) -> Kind:
        return state.get(variable, ANY) & (NUMBER | BOOL if variable in self._scalars else ANY)

    def needed(self, paused: Instruction, *, kept: bool = True) -> Iterator[tuple[Variable, int]]:
        """Yield each variable that some way on from `paused` reads before it stores to it.

        Without `kept`, those that live only for a debugger are left out.
        """
        body = self._body
        # A bit for each slot that has not been stored to, and one for no text having been checked.
        unchecked = 1 << body.size
        everything = 2 * unchecked - 1
        tried: dict[int, int] = {}
        pending = [(paused.handler, everything), (paused.index + 1, _after(paused, everything))]
        while pending:
            index, open_ = pending.pop()
            open_ &= ~tried.get(index, 0)
            if index == NOWHERE or not open_:
                continue
            tried[index] = tried.get(index, 0) | open_
            instruction = body.instructions[index]
            op = instruction.op
            if type(op) is ops.Append and open_ & unchecked:
                raise LookupError
            pending.append((instruction.handler, open_))
            reads = kept or type(op) is not ops.Keep
            for operand, slot in zip(op.args, instruction.args, strict=True):
                if type(operand) is Variable and open_ >> slot & 1 and reads:
                    if _is_foreign(op):  # It would pass an argument that nothing has checked.
                        raise LookupError
                    open_ &= ~(1 << slot)
                    if type(op) is not Drop:
                        yield operand, slot
            if type(op) is ops.Apply and op.primitive is basics.reserve_text:
                open_ &= ~unchecked
            onward = instruction.successors if isinstance(op, ops.Terminator) else (index + 1,)
            pending += ((each, _after(instruction, open_)) for each in onward)

    def slots_at(self, place: Place, values: Mapping[str, Any]) -> dict[int, Any]:
        """Return the values by slot, or raise `LookupError` if code could not rely on them."""
        slots = {}
        for name, (slot, kind) in place.variables.items():
            if not kind_of(value := values[name]) & kind:
                raise LookupError
            slots[slot] = value
        function = self._body.function
        if function.captures and self._variables[function.parameters[0]] in place.variables:
            closure = slots[0]
            if not isinstance(closure, Closure) or closure.routine is not self._body.routine:
                raise LookupError
        return slots


_WORDS: dict[type, str] = {ops.Charge: "loop", ops.Call: "call", ops.CallValue: "call"}


def _after(instruction: Instruction, open_: int) -> int:
    return open_ if instruction.target == NOWHERE else open_ & ~(1 << instruction.target)


def _is_foreign(op: ops.Op) -> bool:
    return isinstance(op, ops.Apply) and op.primitive.foreign


def _can_pause(op: ops.Op) -> bool:
    if isinstance(op, ops.Apply):
        primitive = op.primitive
        return primitive.takes_task and not primitive.foreign and not op.unbroken
    return type(op) in _WORDS


def places_of(body: Body) -> Places:
    # A debugger may give a variable a value of any kind, and so its code relies on none.
    body.places = places = body.places or Places(body, infers=body.function.statements is None)
    found: Places = places
    return found
