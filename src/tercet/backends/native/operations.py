"""The ops inside a block as machine code."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tercet.backends.native import bridge, layout
from tercet.backends.native.abi import RESULT, Flags, Public
from tercet.backends.native.calls import Caller, public_part
from tercet.backends.native.cases import CaseWriter, gives_boxed, new_object
from tercet.backends.native.emitter import Word
from tercet.backends.native.frame import Frame
from tercet.backends.native.heap import COUNTED, Native, integer, narrowed, reference
from tercet.ir import ops
from tercet.ir.ops import Constant, Op, Operand, Variable
from tercet.passes.inference import kinds_in, result_kind
from tercet.passes.selection import Choice, select_cases
from tercet.runtime.code import Env, Routine, Site
from tercet.runtime.fast import pattern_kind
from tercet.runtime.kinds import ANY, NEVER, NONE, NUMBER, OBJECT, STR, Kind, kind_of
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.task import BUILTIN_BYTES, Task
from tercet.runtime.values import Cell, Closure, closure_class

if TYPE_CHECKING:
    from tercet.backends.native.unit import Unit

_SCRIPT_CALL = Flags.TASK | Flags.ENV | Flags.METERED


class OpWriter:
    def __init__(
        self, unit: "Unit", routine: Routine, frame: Frame, caller: Caller, unwind: str
    ) -> None:
        self.unit = unit
        self.routine = routine
        self.frame = frame
        self.caller = caller
        self.out = caller.out
        self.unwind = unwind
        """Where an error leaves the function."""
        self.failed = unwind
        """Where an error in the present block goes."""
        self.fast = True
        self.calls = False
        """Whether the function calls script functions, and so may need more stack."""
        self._scratch = Variable(-1, "")
        # The op that is being written: where its result goes, and what is needed after it.
        self._result = self._scratch
        self._survivors: set[Variable] = set()

    def write(self, op: Op, dead: list[Variable]) -> bool:
        """Write `op`, after which the `dead` are not needed. Return whether it can succeed."""
        frame, target = self.frame, op.target
        kind = result_kind(op, frame.kinds)
        if isinstance(op, ops.Append):
            self._append(op)
            frame.forget(dead)
            return True
        if isinstance(op, ops.Move) and op.args[0] is target:
            frame.forget(dead)
            return True
        source = op.args[0] if isinstance(op, ops.Move) else None
        result = self._result = (
            self._scratch
            if target is None or target in op.args or target in frame.owning
            else target
        )
        self._survivors = (frame.fragile | frame.boxed) - {*dead, target}
        frame.kinds[result] = kind
        if isinstance(source, Variable) and source in dead:
            frame.transfer(source, result)
        else:
            self._write(op, kind)
        if kind == NEVER:
            self.out.end("unreachable")
            return False
        if result is target:
            frame.forget(dead)
        elif target is None or target in dead:
            frame.forget([result, *dead])
        else:
            frame.forget([target, *dead])
            frame.transfer(result, target)
        return True

    def _write(self, op: Op, kind: Kind) -> None:
        out, frame = self.out, self.frame
        match op:
            case ops.Apply():
                self._apply(op, kind)
            case ops.Move():
                self._give(frame.read(op.args[0]), steady=frame.is_steady(op.args[0]))
            case ops.LoadGlobal():
                self._give(reference(out.slot(self._cell(op), Cell, "value"), kind))
            case ops.StoreGlobal():
                frame.unbox([*op.args, *self._survivors])
                place = out.op("add", self._cell(op), layout.slot_offset(Cell, "value"))
                out.replace(place, frame.read(op.args[0]), self.failed, self.before_freeing)
            case ops.GlobalCell():
                self._give(reference(self._cell(op), kind), steady=True)
            case ops.LoadCaptured():
                cls = closure_class(op.index + 1)
                captured = out.slot(frame.read(op.args[0]).word, cls, cls.slots[-1], "fixed")
                self._give(reference(captured, kind), steady=frame.is_steady(op.args[0]))
            case ops.MakeClosure():
                self._make_closure(op)
            case ops.Call():
                self._call(op)
            case ops.CallValue():
                self._call_value(op)
            case ops.Catch():
                fuel = out.get(self.caller.fuel)
                caught = self.caller.take(out.support("catch", "%context", fuel, gives=RESULT))
                self._give(self.caller.outcome(caught, self.unwind, kind))
            case ops.Charge():
                self._charge(op)

    def _give(self, value: Native, *, steady: bool = False, likely: bool = True) -> None:
        """Make `value` the op's result, on one of the paths through it."""
        out, frame, result = self.out, self.frame, self._result
        frame.write(result, value)
        if value.boxed:
            frame.boxed.add(result)
        if value.fresh:
            with out.when(out.is_reference(value)):
                frame.adopt(result, value.word, likely=likely)
        elif (value.kind & COUNTED or value.boxed) and not steady and isinstance(value.word, str):
            frame.fragile.add(result)

    def _site(self, op: Op, foreign: str = "") -> Site:
        return Site(self.routine, op.span, foreign=foreign, native=True)

    # What a case needs of its surroundings

    def before_freeing(self) -> None:
        self.frame.secure_aside(self._survivors)

    def pay(self, steps: Word) -> None:
        fuel = self.caller.fuel
        self.out.set(fuel, self.out.op("sub", self.out.get(fuel), steps))

    def call_builtin(self, function: object, args: Sequence[Native], kind: Kind) -> Native:
        self.before_freeing()
        given = self.caller.python(function, args, None, kind, Flags.NONE, cold=False)
        self.out.allocated(BUILTIN_BYTES)
        return self.caller.outcome(given, self.failed, kind)

    def new_hint(self) -> str:
        return self.unit.new_hint()

    def shared(self, value: object) -> object:
        return self.unit.shared(value)

    # Primitives

    def _apply(self, op: ops.Apply, kind: Kind) -> None:
        out, frame, primitive = self.out, self.frame, op.primitive
        if primitive.steps:
            self.pay(primitive.steps)
        selection = select_cases(primitive, kinds_in(frame.kinds, op))
        choices = selection.choices if self.fast or selection.total else ()
        if any(choice.case.effects for choice in choices):
            frame.unbox(self._survivors)
        frame.unbox(arg for at, arg in enumerate(op.args) if _wants_number(choices, at))
        args = [frame.read(arg) for arg in op.args]
        boxed = bool(choices and kind & COUNTED and kind & NUMBER) and all(
            gives_boxed(choice.case.result, [arg.boxed for arg in args]) and not choice.case.effects
            for choice in choices
        )
        done = out.label()
        for choice in choices:
            otherwise = out.label()
            known = [narrowed(*pair) for pair in zip(args, choice.known, strict=True)]
            value = CaseWriter(self, choice.case, otherwise, choice is choices[-1]).write(known)
            if choice.result == NEVER:
                out.end("unreachable")
            else:
                value = narrowed(value, choice.result)
                steady = any(
                    value.word == arg.word and frame.is_steady(operand)
                    for arg, operand in zip(args, op.args, strict=True)
                )
                self._give(value if boxed else out.unboxed(value), steady=steady)
                out.jump(done)
            out.place(otherwise)
        if selection.total:
            out.end("unreachable")
        else:
            slow_kind = selection.slow_result if choices else kind
            self._slow(op, primitive, slow_kind, cold=bool(choices), boxed=boxed)
        out.place(done)
        if boxed:
            frame.boxed.add(self._result)

    def _slow(
        self, op: Op, primitive: AnyPrimitive, kind: Kind, *, cold: bool, boxed: bool = False
    ) -> None:
        flags = Flags.BOXED if boxed else Flags.NONE
        if primitive.takes_task:
            flags |= Flags.TASK | Flags.METERED
        if primitive.takes_env:
            flags |= Flags.ENV
        if primitive.foreign:
            flags |= Flags.METERED
        self.before_freeing()
        site = self._site(op, primitive.name if primitive.foreign else "")
        args = [*map(self._for_python, op.args)]
        cold = cold or kind == NEVER
        given = self.caller.python(primitive.function, args, site, kind, flags, cold=cold)
        value = self.caller.outcome(given, self.failed, kind, boxed=boxed)
        if kind == NEVER:
            self.out.end("unreachable")
        else:
            self._give(value, likely=not cold)

    def _for_python(self, operand: Operand) -> Native:
        if isinstance(operand, Constant):
            return reference(self.out.keep(operand.value), kind_of(operand.value))
        return self.frame.read(operand)

    def _append(self, op: ops.Append) -> None:
        out, frame, text = self.out, self.frame, op.target
        assert text is not None
        frame.fragile.add(text)
        frame.settle({*frame.fragile})
        tail = frame.read(op.args[1]).word
        grown = out.support("append_text", "%context", frame.offset(text), tail)
        out.require(out.compare("ne", grown, 0), self.unwind)
        frame.kinds[text] = STR
        frame.write(text, reference(grown, STR))

    def _cell(self, op: ops.IndexedOp) -> str:
        out = self.out
        cells = out.load(out.slot("%env", Env, "cells", "fixed"), layout.LIST_ITEMS, "fixed")
        return out.load(cells, op.index * layout.WORD, "fixed")

    def _charge(self, op: ops.Charge) -> None:
        out = self.out
        self.pay(op.steps)
        with out.when(out.compare("slt", out.get(self.caller.fuel), 0), likely=False):
            self.before_freeing()
            site = self._site(op)
            args = [out.constant(site), reference("%env", OBJECT), integer("%room")]
            given = self.caller.python(Task.poll, args, site, NONE, Flags.TASK | Flags.METERED)
            self.caller.outcome(given, self.failed, NONE)

    # Script functions

    def _make_closure(self, op: ops.MakeClosure) -> None:
        out = self.out
        self.frame.unbox(op.args)
        cls = closure_class(len(op.args))
        routine = out.constant(self.unit.routines[op.function.index])
        slots = {"env": reference("%env", OBJECT), "routine": routine}
        slots.update(zip(cls.slots, map(self.frame.read, op.args), strict=True))
        self._give(reference(new_object(out, cls, slots, self.failed), OBJECT, fresh=True))

    @contextmanager
    def _blaming(self, op: Op) -> Iterator[str]:
        """Give a label at which an error that comes out of a script function is located."""
        out = self.out
        self.calls = True
        failed, done = out.label(), out.label()
        yield failed
        out.jump(done)
        out.place(failed)
        out.support("blame", "%context", out.keep(self._site(op)), gives="void", cold=True)
        out.jump(self.failed)
        out.place(done)

    def _call(self, op: ops.Call) -> None:
        out, frame, caller = self.out, self.frame, self.caller
        frame.settle([*op.args, *self._survivors])
        args = [frame.read(arg) for arg in op.args]
        routine = self.unit.routines[op.function.index]
        reloaded, done = out.label(), out.label()
        with self._blaming(op) as failed:
            out.require(out.equal(out.slot("%env", Env, "successor"), id(None)), reloaded)
            version = self.unit.version(op.function, [arg.kind for arg in args])
            if version is None:
                given = caller.public(out.keep(routine), "%env", args)
            else:
                given = caller.version(version[0], args, version[1])
            self._give(caller.outcome(given, failed))
            out.jump(done)
            out.place(reloaded)
            through = [integer(routine.index), *args]
            given = caller.python(bridge.call_through, through, None, ANY, _SCRIPT_CALL)
            self._give(caller.outcome(given, failed))
            out.place(done)

    def _call_value(self, op: ops.CallValue) -> None:
        out, frame, caller = self.out, self.frame, self.caller
        held, *rest = op.args
        likely = op.likely if op.likely is not None and op.likely.shape == op.shape else None
        # A function that never looks at its closure need not have it kept alive.
        unheeded = likely is not None and not self.unit.reads_closure(likely)
        frame.settle([*(rest if unheeded else op.args), *self._survivors])
        callee, *args = (frame.read(arg) for arg in op.args)
        adapt, done = out.label(), out.label()
        with self._blaming(op) as failed:
            callee = out.expect(callee, ANY & ~NUMBER, adapt) if not callee.boxed else callee
            base = out.load(out.type_of(callee.word), layout.TYPE_BASE, "fixed")
            out.require(out.equal(base, out.keep(Closure)), adapt)
            args.insert(0, reference(callee.word, OBJECT))
            routine = out.slot(callee.word, Closure, "routine", "fixed")
            env = out.slot(callee.word, Closure, "env", "fixed")
            version = likely and self.unit.version(likely, [arg.kind for arg in args])
            if likely and version:
                expected = out.equal(routine, out.keep(self.unit.routines[likely.index]))
                with out.when(out.both(expected, out.equal(env, "%env")), likely=True):
                    self._give(caller.outcome(caller.version(version[0], args, version[1]), failed))
                    out.jump(done)
            frame.secure_aside([held])
            out.require(out.equal(public_part(out, routine, Public.SHAPE), op.shape), adapt)
            self._give(caller.outcome(caller.public(routine, env, args), failed))
            out.jump(done)
            out.place(adapt)
            self._slow(op, op.adapter, ANY, cold=True)
            out.place(done)


def _wants_number(choices: Sequence[Choice], position: int) -> bool:
    """Whether an argument is better unboxed once than tested as it is by each case."""
    for case, _, _ in choices:
        wanted = pattern_kind(case.patterns[position])
        if wanted & NUMBER and (case.effects or not wanted & OBJECT):
            return True
    return False
