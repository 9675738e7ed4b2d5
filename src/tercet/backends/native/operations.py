"""The ops inside a block as machine code."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import TYPE_CHECKING

from tercet.backends.native import bridge, layout
from tercet.backends.native.abi import RESULT, Flags, Public
from tercet.backends.native.calls import public_part
from tercet.backends.native.cases import CaseWriter, gives_boxed, new_object
from tercet.backends.native.emitter import Word
from tercet.backends.native.exits import Exits
from tercet.backends.native.heap import COUNTED, Native, integer, narrowed, reference
from tercet.ir import ops
from tercet.ir.ops import Constant, Op, Operand, Variable
from tercet.passes.forecast import SLOW, Plan
from tercet.passes.inference import kinds_in, proven_by, result_kind
from tercet.passes.selection import Choice
from tercet.runtime.code import Env, Site
from tercet.runtime.fast import pattern_kind
from tercet.runtime.kinds import ANY, NEVER, NONE, NUMBER, OBJECT, STR, Kind, kind_of, within
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.task import BUILTIN_BYTES, Task
from tercet.runtime.values import Cell, Closure, closure_class

if TYPE_CHECKING:
    from tercet.backends.native.unit import Version

_EFFECTS = (ops.Append, ops.StoreGlobal, ops.FunctionOp, ops.CallValue, ops.Catch)


class OpWriter:
    def __init__(self, version: "Version", exits: Exits, unwind: str) -> None:
        self.version = version
        self.exits = exits
        self.unit = exits.unit
        self.routine = exits.unit.routines[exits.function.index]
        self.forecast = exits.unit.forecast(exits.function)
        self.frame = exits.frame
        self.caller = exits.caller
        self.out = exits.caller.out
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
        self._expected = ANY
        self._unexpected = ""

    def write(self, op: Op, dead: list[Variable]) -> bool:
        """Write `op`, after which the `dead` are not needed. Return whether it can succeed."""
        frame, target = self.frame, op.target
        kind = result_kind(op, frame.kinds, self.forecast)
        proven = proven_by(op, frame.kinds, self.forecast)
        plan = (
            self.forecast.plan(op, kinds_in(frame.kinds, op)) if isinstance(op, ops.Apply) else None
        )
        if self.forecast.guessing and (plan or isinstance(op, ops.Call | ops.CallValue)):
            self._unexpected = self.exits.here()
        self._expected = self.forecast.result_kind(op)
        source = op.args[0] if isinstance(op, ops.Move) else None
        aside = target is None or target in op.args or target in frame.owning
        result = self._result = self._scratch if aside or target is None else target
        self._survivors = (frame.fragile | frame.boxed) - {*dead, target}
        if isinstance(op, ops.Append):
            self._append(op)
            result = op.target or result
        elif source is not None and source is target:
            result = target
        elif isinstance(source, Variable) and source in dead:
            frame.transfer(source, result)
        else:
            if not isinstance(op, ops.Charge):
                frame.kinds[result] = kind
            if isinstance(op, ops.Apply) and plan:
                self._apply(op, plan)
            else:
                self._write(op, kind)
        self.exits.position += 1
        if kind == NEVER:
            self.out.end("unreachable")
            return False
        if isinstance(op, _EFFECTS):
            frame.exit = None
        for variable, narrower in proven.items():
            if variable not in dead and variable is not target:
                frame.narrow(variable, narrower)
        if result is target:
            frame.forget(dead)
        elif target is None or target in dead:
            frame.forget([result, *dead])
        else:
            frame.forget([target, *dead])
            frame.transfer(result, target)
        return self._check_result(op, kind, kept=target is not None and target not in dead)

    def _check_result(self, op: Op, kind: Kind, *, kept: bool) -> bool:
        """Leave unless the result is as it has been. Return whether it can be."""
        out, frame, target = self.out, self.frame, op.target
        expected = kind & self.forecast.result_kind(op)
        if not expected:
            out.jump(self.exits.here())
        elif kept and target is not None and expected != kind:
            value, unexpected = frame.read(target), self.exits.here()
            patterns = self.forecast.result_patterns(op)
            if len(patterns) == 1:
                out.expect(value, patterns[0], unexpected)
            else:
                tests = [out.matches(value, pattern) for pattern in patterns]
                out.require(reduce(out.either, tests), unexpected)
            if within(expected, NUMBER) and not value.boxed:
                frame.owning.pop(target, None)
            frame.narrow(target, expected)
        return bool(expected)

    def _write(self, op: Op, kind: Kind) -> None:
        out, frame = self.out, self.frame
        match op:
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
            with out.when(out.is_reference(value), None if self._expected & COUNTED else False):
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

    def _apply(self, op: ops.Apply, plan: Plan) -> None:
        out, frame, primitive = self.out, self.frame, op.primitive
        if primitive.steps:
            self.pay(primitive.steps)
        if plan.slow and not self.fast:
            plan = plan._replace(choices=(), slow_result=plan.result)
        wanted = [choice for choice in plan.choices if choice.number not in plan.avoided]
        effects = any(choice.case.effects for choice in wanted)
        if effects:
            frame.unbox(self._survivors)
        frame.unbox(arg for at, arg in enumerate(op.args) if _wants_number(wanted, at))
        args = [frame.read(arg) for arg in op.args]
        boxed = bool(
            wanted and not effects and plan.result & COUNTED and plan.result & NUMBER
        ) and all(gives_boxed(choice.case.result, [arg.boxed for arg in args]) for choice in wanted)
        done, rest = out.label(), out.label()
        for choice in plan.choices:
            otherwise, avoided = out.label(), choice.number in plan.avoided
            likely = False if avoided else choice is plan.choices[-1] or None
            writer = CaseWriter(self, choice.case, otherwise, likely)
            known = choice.known if not self.forecast.guessing else [arg.kind for arg in args]
            writer.test([narrowed(*pair) for pair in zip(args, known, strict=True)])
            if avoided or choice.result == NEVER:
                out.jump(rest)
            else:
                value = narrowed(writer.perform(), choice.result)
                steady = any(
                    value.word == arg.word and frame.is_steady(operand)
                    for arg, operand in zip(args, op.args, strict=True)
                )
                self._give(value if boxed else out.unboxed(value), steady=steady)
                out.jump(done)
            out.place(otherwise)
        out.place(rest)
        if plan.slow:
            self._slow(op, primitive, plan.slow_result, cold=bool(wanted), boxed=boxed)
        elif self.forecast.guessing:
            out.jump(self._unexpected)
        else:
            out.end("unreachable")
        out.place(done)
        if boxed:
            frame.boxed.add(self._result)
        if effects or plan.slow:
            frame.exit = None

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
        out, exits = self.out, self.exits
        self.pay(op.steps)
        with out.when(out.compare("slt", out.get(self.caller.fuel), 0), likely=False):
            self.before_freeing()
            site = self._site(op)
            args = [out.constant(site), reference("%env", OBJECT), integer("%room")]
            given = self.caller.python(Task.poll, args, site, NONE, Flags.TASK | Flags.METERED)
            self.caller.outcome(given, self.failed, NONE)
            self.frame.exit = None
            if self.forecast.guessing and exits.block.index:
                retired = out.load(ctypes.addressof(self.unit.retired), 0, "")
                out.require(out.equal(retired, 0), exits.after_poll())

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
        follows_reloads = self.forecast.expects_way(op, SLOW)
        reloaded, done = out.label() if follows_reloads else self._unexpected, out.label()
        with self._blaming(op) as failed:
            out.require(out.equal(out.slot("%env", Env, "successor"), id(None)), reloaded)
            self._call_known(op.function, args, failed)
            if follows_reloads:
                out.jump(done)
                out.place(reloaded)
                through = [integer(op.function.index), *args]
                given = caller.python(bridge.call_through, through, None, ANY, Flags.SCRIPT)
                self._give(caller.outcome(given, failed))
                out.place(done)

    def _call_known(self, function: ops.Function, args: Sequence[Native], failed: str) -> None:
        caller = self.caller
        version = self.unit.version(self.version, function, [arg.kind for arg in args])
        if version is None:
            given = caller.public(self.out.keep(self.unit.routines[function.index]), "%env", args)
        else:
            given = caller.version(version[0], args, version[1])
        self._give(caller.outcome(given, failed))

    def _call_value(self, op: ops.CallValue) -> None:
        out, frame, caller, unit = self.out, self.frame, self.caller, self.unit
        held, *rest = op.args
        routines = self.forecast.callees(op)
        if routines is not None:
            expected = [unit.program.functions[routine.index] for routine in routines]
        else:
            expected = [op.likely] if op.likely and op.likely.shape == op.shape else []
        # A function that never looks at its closure need not have it kept alive.
        heeded = not expected or any(map(unit.reads_closure, expected))
        frame.settle([*(op.args if heeded else rest), *self._survivors])
        callee, *args = (frame.read(arg) for arg in op.args)
        adapts = self.forecast.expects_way(op, SLOW)
        other, done = out.label() if adapts else self._unexpected, out.label()
        with self._blaming(op) as failed:
            out.require(out.is_reference(callee), other)
            base = out.load(out.type_of(callee.word), layout.TYPE_BASE, "fixed")
            out.require(out.equal(base, out.keep(Closure)), other)
            args.insert(0, reference(callee.word, OBJECT))
            routine = out.slot(callee.word, Closure, "routine", "fixed")
            env = out.slot(callee.word, Closure, "env", "fixed")
            for function in expected:
                same = out.equal(routine, out.keep(unit.routines[function.index]))
                with out.when(
                    out.both(same, out.equal(env, "%env")), function is expected[-1] or None
                ):
                    self._call_known(function, args, failed)
                    out.jump(done)
            fits = out.equal(public_part(out, routine, Public.SHAPE), op.shape)
            if routines is None:
                frame.secure_aside([held])
                out.require(fits, other)
                self._give(caller.outcome(caller.public(routine, env, args), failed))
                out.jump(done)
            else:
                out.branch(fits, self._unexpected, other)
            if adapts:
                out.place(other)
                self._slow(op, op.adapter, ANY, cold=True)
            out.place(done)


def _wants_number(choices: Sequence[Choice], position: int) -> bool:
    """Whether an argument is better unboxed once than tested as it is by each case."""
    for _, case, _, _ in choices:
        wanted = pattern_kind(case.patterns[position])
        if wanted & NUMBER and (case.effects or not wanted & OBJECT):
            return True
    return False
