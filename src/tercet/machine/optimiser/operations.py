"""The ops inside a block as optimised code."""

from collections.abc import Sequence

from tercet.ir import ops
from tercet.ir.ops import Constant, Op, Operand, Variable
from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import Callee, Flags, Linkage, StackField
from tercet.machine.codegen.cases import CaseWriter, gives_boxed, new_object
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import COUNTED, Native, narrowed, reference
from tercet.machine.native.encoding import callee_words
from tercet.machine.optimiser.exits import Exits
from tercet.machine.optimiser.profile import Plan
from tercet.machine.optimiser.unit import Unit, Version
from tercet.machine.optimiser.variables import SCRATCH
from tercet.machine.templates import blank_dict
from tercet.passes.selection import Choice
from tercet.runtime.basics import trap
from tercet.runtime.code import Env, Routine
from tercet.runtime.fast import Node, pattern_kind
from tercet.runtime.kinds import ANY, NEVER, NONE, NUMBER, OBJECT, STR, Kind, kind_of, within
from tercet.runtime.task import BUILTIN_BYTES
from tercet.runtime.values import Cell, Closure, closure_class

_EFFECTS = (ops.Append, ops.StoreGlobal, ops.FunctionOp, ops.CallValue)


class OpWriter:
    keeps_arguments = False

    def __init__(self, unit: Unit, version: Version, exits: Exits) -> None:
        self.unit = unit
        self.version = version
        self.exits = exits
        self.profile = unit.profile(version.index)
        self.variables = exits.variables
        self.caller = exits.caller
        self.out = exits.caller.out
        self.failed = exits.failed
        # The op that is being written: where its result goes, and what is needed after it.
        self._result = SCRATCH
        self._needed: set[Variable] = set()
        self._survivors: set[Variable] = set()
        self._expected = ANY
        self._unexpected = ""

    def write(self, op: Op, dead: list[Variable]) -> bool:
        """Write `op`, after which the `dead` are not needed. Return whether it can succeed."""
        variables, target = self.variables, op.target
        if type(op) is ops.Keep or _is_idle_trap(op):
            self.exits.position += 1
            variables.forget([each for each in dead if each is not target])
            return True
        kind, proven, plan = self.profile.outcome(op, variables.kinds)
        if plan or isinstance(op, ops.Call | ops.CallValue):
            self._unexpected = self.exits.guard()
        self._expected = self.profile.guess(op)
        source = op.args[0] if isinstance(op, ops.Move) else None
        aside = target is None or target in op.args or target in variables.owning
        result = self._result = SCRATCH if aside or target is None else target
        self._needed = variables.kinds.keys() - {*dead, target}
        self._survivors = (variables.fragile | variables.boxed) & self._needed
        if isinstance(op, ops.Append):
            self._append(op)
            result = op.target or result
        elif source is not None and source is target:
            result = target
        else:
            if result is target:
                variables.overwrite(target)
            if isinstance(source, Variable) and source in dead:
                variables.transfer(source, result)
            elif isinstance(op, ops.Charge):
                self._charge(op)
            else:
                variables.kinds[result] = kind
                self._apply(op, plan) if isinstance(op, ops.Apply) and plan else self._write(
                    op, kind
                )
        self.exits.position += 1
        if kind == NEVER:
            self.out.end("unreachable")
            return False
        if isinstance(op, _EFFECTS):
            variables.exit = None
        for variable, narrower in proven.items():
            if variable not in dead and variable is not target:
                variables.narrow(variable, narrower)
        if result is target:
            variables.forget(dead)
        elif target is None or target in dead:
            variables.forget([result, *dead])
        else:
            variables.forget([target, *dead])
            variables.transfer(result, target)
        return self._check_result(op, kind, kept=target is not None and target not in dead)

    def _check_result(self, op: Op, kind: Kind, *, kept: bool) -> bool:
        """Leave unless the result is as it has been. Return whether it can be."""
        out, variables, target = self.out, self.variables, op.target
        expected = kind & self._expected
        if not expected:
            out.jump(self.exits.guard())
        elif kept and target is not None and expected != kind:
            value = variables.read(target)
            out.expect(value, expected, self.exits.guard())
            if within(expected, NUMBER) and not value.boxed:
                variables.owning.pop(target, None)
            variables.narrow(target, expected)
        return bool(expected)

    def _write(self, op: Op, kind: Kind) -> None:
        out, variables = self.out, self.variables
        match op:
            case ops.Move():
                self._give(variables.read(op.args[0]), steady=variables.is_steady(op.args[0]))
            case ops.LoadGlobal():
                self._give(reference(out.slot(self._cell(op), Cell, "value"), kind))
            case ops.StoreGlobal():
                variables.unbox([*op.args, *self._survivors])
                place = out.op("add", self._cell(op), layout.slot_offset(Cell, "value"))
                out.replace(place, variables.read(op.args[0]), self.failed, self.before_freeing)
            case ops.GlobalCell():
                self._give(reference(self._cell(op), kind), steady=True)
            case ops.LoadCaptured():
                cls = closure_class(op.index + 1)
                captured = out.slot(variables.read(op.args[0]).word, cls, cls.slots[-1], "fixed")
                self._give(reference(captured, kind), steady=variables.is_steady(op.args[0]))
            case ops.MakeClosure():
                self._make_closure(op)
            case ops.Call():
                self._call(op)
            case ops.CallValue():
                self._call_value(op)

    def _give(self, value: Native, *, steady: bool = False, likely: bool = True) -> None:
        """Make `value` the op's result, on one of the paths through it."""
        out, variables, result = self.out, self.variables, self._result
        variables.write(result, value)
        if value.boxed:
            variables.boxed.add(result)
        if value.fresh:
            with out.when(out.is_reference(value), None if self._expected & COUNTED else False):
                variables.adopt(result, value.word, likely=likely)
        elif (value.kind & COUNTED or value.boxed) and not steady and isinstance(value.word, str):
            variables.fragile.add(result)

    # What a case needs of its surroundings

    def before_freeing(self) -> None:
        self.variables.secure_aside(self._survivors)

    def pay(self, steps: Word) -> None:
        fuel = self.caller.fuel
        self.out.set(fuel, self.out.op("sub", self.out.get(fuel), steps))

    def call_builtin(self, function: object, args: Sequence[Native], kind: Kind) -> Native:
        self.before_freeing()
        callee = self.unit.table([self.unit.keep(function), len(args), kind, 0])
        given = self.caller.python(callee, args, metered=False, cold=False)
        self.out.allocated(BUILTIN_BYTES)
        return self.caller.outcome(given, self.failed, kind)

    def hint(self, key: Native) -> Word | None:
        return self.unit.new_hint() if isinstance(key.word, int) else None

    def offset(self, cls: type, slot: str) -> Word:
        return layout.slot_offset(cls, slot)

    def constant(self, node: Node) -> Native:
        return self.out.constant(node.detail)

    def blank_dict(self, node: Node) -> Word:
        return self.unit.keep(blank_dict(node, self.unit.program.share))

    # Primitives

    def _apply(self, op: ops.Apply, plan: Plan) -> None:
        out, variables, primitive, choices = self.out, self.variables, op.primitive, plan.choices
        if primitive.steps:
            self.pay(primitive.steps)
        effects = any(choice.case.effects for choice in choices)
        if effects:
            variables.unbox(self._survivors)
        variables.unbox(arg for at, arg in enumerate(op.args) if _wants_number(choices, at))
        args = [variables.read(arg) for arg in op.args]
        boxed = bool(
            choices and not effects and plan.result & COUNTED and plan.result & NUMBER
        ) and all(gives_boxed(each.case.result, [arg.boxed for arg in args]) for each in choices)
        done, rest = out.label(), out.label()
        for choice in choices:
            otherwise = out.label()
            writer = CaseWriter(self, choice.case, otherwise, choice is choices[-1] or None)
            writer.test(args)
            if choice.result == NEVER:
                out.jump(rest)
            else:
                value = narrowed(writer.perform(), choice.result)
                steady = any(
                    value.word == arg.word and variables.is_steady(operand)
                    for arg, operand in zip(args, op.args, strict=True)
                )
                self._give(value if boxed else out.unboxed(value), steady=steady)
                out.jump(done)
            out.place(otherwise)
        out.place(rest)
        if plan.slow:
            self._slow(op, plan.result, cold=bool(choices), boxed=boxed)
        else:
            out.jump(self._unexpected)
        out.place(done)
        if boxed:
            variables.boxed.add(self._result)
        if effects or plan.slow:
            variables.exit = None

    def _slow(self, op: Op, kind: Kind, *, cold: bool, boxed: bool = False) -> None:
        # An error shows its operands among the locals of its frame.
        shown = {arg for arg in op.args if isinstance(arg, Variable) and arg.name}
        self._survivors |= (self.variables.fragile | self.variables.boxed) & shown
        self.before_freeing()
        args = [*map(self._for_python, op.args)]
        instruction = self.profile.body.instruction_of(op)
        words = callee_words(instruction, kind, Flags.BOXED if boxed else Flags.NONE)
        exit_ = self.exits.in_python(op, self._needed | shown)
        metered, cold = (
            bool(words[Callee.FLAGS // layout.WORD] & Flags.METERED),
            cold or kind == NEVER,
        )
        given = self.caller.python(self.unit.table(words), args, metered=metered, cold=cold)
        value = self.caller.outcome(given, exit_, kind, boxed=boxed)
        if kind == NEVER:
            self.out.end("unreachable")
        else:
            self._give(value, likely=not cold)

    def _for_python(self, operand: Operand) -> Native:
        if isinstance(operand, Constant):
            return reference(self.out.keep(operand.value), kind_of(operand.value))
        return self.variables.read(operand)

    def _append(self, op: ops.Append) -> None:
        out, variables, text = self.out, self.variables, op.target
        assert text is not None
        variables.fragile.add(text)
        variables.settle({*variables.fragile})
        tail = variables.read(op.args[1]).word
        grown = out.support("append_text", "%stack", variables.address(text), tail)
        out.require(out.compare("ne", grown, 0), self.failed)
        variables.kinds[text] = STR
        variables.write(text, reference(grown, STR))

    def _cell(self, op: ops.IndexedOp) -> str:
        cells = self.out.load("%stack", StackField.GLOBALS, "fixed")
        return self.out.load(cells, op.index * layout.WORD, "fixed")

    def _env(self) -> str:
        return self.out.load("%stack", StackField.ENV, "fixed")

    def _charge(self, op: ops.Charge) -> None:
        out, unit, needed = self.out, self.unit, self._needed
        if self.exits.block.index == self.exits.position == 0:
            # The native loop gives the other variables their first value after this charge.
            needed = needed.intersection(self.profile.function.parameters)
        self.pay(op.steps)
        with out.when(out.compare("slt", out.get(self.caller.fuel), 0), likely=False):
            self.before_freeing()
            poll = unit.keep(unit.program.poller(self.version.index))
            callee = unit.table([poll, 0, NONE, int(Flags.TASK | Flags.METERED | Flags.POLL)])
            exit_ = self.exits.in_python(op, needed)
            self.caller.outcome(
                self.caller.python(callee, (), metered=True, cold=True), exit_, NONE
            )
        self.variables.exit = None

    # Script functions

    def _make_closure(self, op: ops.MakeClosure) -> None:
        out = self.out
        self.variables.unbox(op.args)
        cls = closure_class(len(op.args))
        routine = out.constant(self.unit.program.routines[op.function.index])
        values = [reference(self._env(), OBJECT), routine, *map(self.variables.read, op.args)]
        offsets = [layout.slot_offset(cls, name) for name in ("env", "routine", *cls.slots)]
        closure = new_object(out, cls, [*zip(offsets, values, strict=True)], self.failed)
        self._give(reference(closure, OBJECT, fresh=True))

    def _call(self, op: ops.Call) -> None:
        out, variables = self.out, self.variables
        variables.settle([*op.args, *self._survivors])
        reloaded = out.slot(self._env(), Env, "successor")
        out.require(out.equal(reloaded, id(None)), self._unexpected)
        routine = self.unit.program.routines[op.function.index]
        self._call_known(op, routine, [*map(variables.read, op.args)])

    def _call_known(self, op: Op, routine: Routine, args: Sequence[Native]) -> None:
        caller = self.caller
        version = self.unit.version(self.version, routine.index, [arg.kind for arg in args])
        if version is None:
            self._call_through_loop(op, layout.address_of(routine.linkage), args)
            return
        frame = caller.frame_above(
            self.unit.profile(routine.index).native.frame_bytes, self._unexpected
        )
        exit_ = self.exits.in_call(op, self._needed, frame)
        self._give(caller.outcome(caller.version(version[0], frame, args, version[1]), exit_))

    def _call_through_loop(self, op: Op, linkage: Word, args: Sequence[Native]) -> None:
        caller = self.caller
        frame = caller.frame_above(
            self.out.load(linkage, Linkage.FRAME_BYTES, "code"), self._unexpected
        )
        exit_ = self.exits.in_call(op, self._needed, frame)
        given = caller.through_loop(linkage, frame, self.unit.program.finish, args)
        self._give(caller.outcome(given, exit_))

    def _reads_closure(self, routine: Routine) -> bool:
        native = self.unit.program.bodies.get(routine.index)
        if native is None or native.body.live is None:
            return True
        return native.body.function.parameters[0] in native.body.live[0]

    def _call_value(self, op: ops.CallValue) -> None:
        out, variables, seen = self.out, self.variables, self.profile.seen[op]
        # A function that never looks at its closure need not have it kept alive.
        heeded = (
            seen.more_callees or not seen.callees or any(map(self._reads_closure, seen.callees))
        )
        variables.settle([*(op.args if heeded else op.args[1:]), *self._survivors])
        callee, *args = (variables.read(arg) for arg in op.args)
        other, done = out.label() if seen.slow else self._unexpected, out.label()
        out.require(out.is_reference(callee), other)
        base = out.load(out.type_of(callee.word), layout.TYPE_BASE, "fixed")
        out.require(out.equal(base, out.keep(Closure)), other)
        args.insert(0, reference(callee.word, OBJECT))
        routine = out.slot(callee.word, Closure, "routine", "fixed")
        same_env = out.equal(out.slot(callee.word, Closure, "env", "fixed"), self._env())
        for known in seen.callees:
            last = not seen.more_callees and known is seen.callees[-1]
            with out.when(out.both(out.equal(routine, out.keep(known)), same_env), last or None):
                self._call_known(op, known, args)
                out.jump(done)
        linkage = out.load(
            out.slot(routine, Routine, "linkage", "fixed"), layout.BYTEARRAY_START, "fixed"
        )
        out.require(out.equal(out.load(linkage, Linkage.SHAPE, "fixed"), op.shape), other)
        if seen.more_callees:
            out.require(same_env, self._unexpected)
            self._call_through_loop(op, linkage, args)
        out.jump(done if seen.more_callees else self._unexpected)
        if seen.slow:
            out.place(other)
            self._slow(op, ANY, cold=bool(seen.callees))
        out.place(done)


def _wants_number(choices: Sequence[Choice], position: int) -> bool:
    """Whether an argument is better unboxed once than tested as it is by each case."""
    for case, _, _ in choices:
        wanted = pattern_kind(case.patterns[position])
        if wanted & NUMBER and (case.effects or not wanted & OBJECT):
            return True
    return False


def _is_idle_trap(op: Op) -> bool:
    """Whoever arms one has all optimised code withdrawn."""
    cell = op.args[0] if type(op) is ops.Apply and op.primitive is trap else None
    return isinstance(cell, Constant) and cell.value.value is None
