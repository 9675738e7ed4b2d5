"""One function's ops as Python statements."""

import ast
import sys
from collections.abc import Sequence

from tercet.backends.python import syntax as py
from tercet.backends.python.cases import CaseWriter, new_object, pattern_test
from tercet.backends.python.control import Go, Layout
from tercet.backends.python.handover import Handover, identifier
from tercet.ir import ops
from tercet.ir.ops import Block, Function, Op, Operand, Variable
from tercet.passes.inference import State, advance, entry_state, infer, kind_in, kinds_in, ways_out
from tercet.passes.liveness import Live, in_order, last_uses, read_before_stored
from tercet.passes.selection import select_cases
from tercet.runtime.code import Entry, Routine, Site
from tercet.runtime.kinds import ANY, NEVER, OBJECT, STR
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.values import MISSING, Closure, closure_class

# Fast paths take longer to compile than one run of them saves. A long function is likely to run
# once, so it has them only in its loops.
_MAX_OPS_ALL_FAST = 600
_MAX_CASES = 3
_MAY_HOLD_TEXT = STR | OBJECT

_ERROR = py.name("error")
_ANY_ERROR = py.name("BaseException")
_IS_FRESH = py.compare(py.name("resume"), ast.Is(), py.literal(None))
_FAILED_LINE = py.attribute(py.attribute(_ERROR, "__traceback__"), "tb_lineno")
_FAILED_SITE = py.subscript(py.name("sites"), _FAILED_LINE)


def compile_to_bytecode(
    function: Function, live: Live | None, routines: Sequence[Routine], *, fast: bool = True
) -> Entry:
    """Compile a prepared function. Without `fast`, every op calls its primitive's function.

    If it has loops it takes one more argument, `resume`, with which it starts at one of them: a
    list of the values of the live variables, and then the index of the block. It empties that.
    """
    return _Writer(function, live, routines, fast).compile()


class _Writer:
    def __init__(
        self, function: Function, live: Live | None, routines: Sequence[Routine], fast: bool
    ) -> None:
        self.function = function
        self.live = live
        self.routines = routines
        self.routine = routines[function.index]
        self.names = py.Namespace()
        self.sites: list[Site | None] = [None] * (py.NO_SITE + 1)
        self.layout = Layout(function.blocks)
        self.entering: dict[Block, State] | None = None
        if live is not None:
            start = entry_state(function, live, (ANY,) * len(function.parameters))
            self.entering = infer(function, live, function.blocks[0], start)
        self.resumable = live is not None and self.layout.has_loops
        all_ops = [op for block in function.blocks for op in block.ops]
        self.fast_in_loops = fast
        self.fast_everywhere = fast and len(all_ops) <= _MAX_OPS_ALL_FAST
        self.uses_globals = any(isinstance(op, ops.IndexedOp) for op in all_ops)
        # A dead variable that still held a string would keep it from growing in place.
        self.drops_strings = any(isinstance(op, ops.Append) for op in all_ops)

    def compile(self) -> Entry:
        parameters = ["task", "env", "room", *map(identifier, self.function.parameters)]
        located = py.call(py.attribute(py.TASK, "locate"), _ERROR, _FAILED_SITE)
        taken = py.call(py.attribute(_ERROR, "take"), py.call(py.fixed("locals")))
        handlers = [
            py.catching(self.names.refer(Handover), [py.assign("onward", taken)]),
            py.catching(_ANY_ERROR, [ast.Raise(located, None, **py.AT)]),
        ]
        body = self.start()
        if self.uses_globals:
            body.append(py.assign("cells", py.attribute(py.ENV, "cells")))
        body.append(py.attempt(self.layout.statements(self.block), handlers))
        onward = py.name("onward")
        finish = py.call(py.attribute(onward, "finish"), py.TASK, py.ENV, py.ROOM, onward)
        self.names.objects["sites"] = self.sites
        if not self.resumable:
            return self.names.define(parameters, [*body, py.give(finish)])
        body += [py.assign(identifier(v), py.literal(None)) for v in self.function.variables]
        body.append(py.give(py.choose(_IS_FRESH, finish, onward)))
        return self.names.define([*parameters, "resume"], body, optional=1)

    def start(self) -> list[ast.stmt]:
        parameters = self.function.parameters
        arguments = map(self.operand, parameters)
        routine = self.names.refer(self.routine)
        deeper = py.call(py.attribute(py.TASK, "deeper"), routine, py.ENV, py.ROOM, *arguments)
        too_deep = py.compare(py.ROOM, ast.Lt(), py.attribute(py.TASK, "floor"))
        fresh = [py.when(too_deep, [py.give(deeper)]), py.assign("pc", py.literal(0))]
        if self.live is None:
            unset = set[Variable]().union(*map(read_before_stored, self.function.blocks))
        else:
            unset = self.live[0]
        missing = self.names.refer(MISSING)
        fresh += [py.assign(identifier(v), missing) for v in in_order(unset - set(parameters))]
        if self.live is None or not self.resumable:
            return fresh
        pop = py.call(py.attribute(py.name("resume"), "pop"))
        resumed = [py.assign("pc", pop)]
        for block in self.function.blocks[1:]:
            if isinstance(block.ops[0], ops.Charge):
                here = py.compare(py.name("pc"), ast.Eq(), py.literal(block.index))
                live = in_order(self.live[block.index])
                resumed.append(py.when(here, [py.assign(identifier(v), pop) for v in live[::-1]]))
        return [py.when(_IS_FRESH, fresh, resumed)]

    def operand(self, operand: Operand) -> ast.expr:
        if isinstance(operand, Variable):
            return py.name(identifier(operand))
        return self.names.refer(operand.value)

    def line(self, op: Op, *, foreign: str = "", block: int | None = None) -> int:
        self.sites.append(Site(self.routine, op.span, foreign=foreign, block=block))
        return len(self.sites) - 1

    # Blocks

    def block(self, block: Block, go: Go) -> list[ast.stmt]:
        if self.entering is not None and block not in self.entering:
            return []
        state = {} if self.entering is None else dict(self.entering[block])
        fast = self.fast_everywhere or (self.fast_in_loops and self.layout.in_loop(block))
        deaths = last_uses(block, self.live) if self.drops_strings and self.live else None
        body: list[ast.stmt] = []
        ending: list[ast.stmt] = []
        for position, op in enumerate(block.ops[:-1]):
            body += self.op(op, block, state, fast)
            if advance(op, state) == NEVER:
                body.append(ast.Raise(py.call(py.fixed("SystemError")), None, **py.AT))
                break
            if deaths:
                body += self.drop(deaths[position], state)
        else:
            last = block.terminator
            if isinstance(last, ops.Reraise):
                body.append(ast.Raise(self.operand(last.args[0]), None, **py.AT))
            else:
                ending = self.terminator(last, block, state, go)
        if block.handler is None or not body:
            return body + ending
        recover = [
            py.assign("caught", py.call(py.attribute(py.TASK, "catch"), _ERROR, _FAILED_SITE))
        ]
        return [py.attempt(body, [py.catching(_ANY_ERROR, recover + go(block.handler))], ending)]

    def drop(self, dead: Sequence[Variable], state: State) -> list[ast.stmt]:
        nothing = py.literal(None)
        return [
            py.assign(identifier(v), nothing) for v in dead if kind_in(state, v) & _MAY_HOLD_TEXT
        ]

    def terminator(self, op: ops.Terminator, block: Block, state: State, go: Go) -> list[ast.stmt]:
        if isinstance(op, ops.Return):
            return [py.give(self.operand(op.args[0]))]
        ways = []
        for successor, onward in ways_out(op, state):
            dropped = []
            if self.drops_strings and self.live and isinstance(op, ops.Branch):
                held = {arg for arg in op.args if isinstance(arg, Variable)}
                held.update(*(self.live[target.index] for target in block.exits))
                dropped = self.drop(in_order(held - self.live[successor.index]), onward)
            ways.append(dropped + go(successor))
        if len(ways) == 1:
            return ways[0]
        assert isinstance(op, ops.Branch)
        tested = self.operand(op.args[0])
        test = pattern_test(lambda: tested, kind_in(state, op.args[0]), op.kind, self.names)
        return [py.when(test, *ways)]

    # Ops

    def op(self, op: Op, block: Block, state: State, fast: bool) -> list[ast.stmt]:
        args = [self.operand(arg) for arg in op.args]
        target = identifier(op.target) if op.target else "_"
        match op:
            case ops.Apply():
                return self.apply(op, target, args, state, fast)
            case ops.Move():
                return [py.assign(target, args[0])]
            case ops.LoadGlobal():
                return [py.assign(target, py.attribute(self.cell(op), "value"))]
            case ops.StoreGlobal():
                return [py.assign_attribute(self.cell(op), "value", args[0])]
            case ops.GlobalCell():
                return [py.assign(target, self.cell(op))]
            case ops.LoadCaptured():
                return [py.assign(target, py.attribute(args[0], f"f{op.index}"))]
            case ops.Call():
                entry = py.subscript(py.attribute(py.ENV, "calls"), py.literal(op.function.index))
                return [py.assign(target, self.enter(entry, py.ENV, args, self.line(op)))]
            case ops.CallValue():
                return [self.call_value(op, target, args)]
            case ops.MakeClosure():
                cls = closure_class(len(args))
                slots = {
                    "env": py.ENV,
                    "routine": self.names.refer(self.routines[op.function.index]),
                }
                slots.update(zip(cls.slots, args, strict=True))
                return [
                    *new_object("new", cls, slots, self.names),
                    py.assign(target, py.name("new")),
                ]
            case ops.Append():
                holders = py.call(self.names.refer(sys.getrefcount), args[0])
                count = py.call(py.attribute(py.TASK, "count_append"), holders, *args)
                return [
                    py.evaluate(count),
                    py.assign(target, py.binary(args[0], ast.Add(), args[1])),
                ]
            case ops.Catch():
                return [py.assign(target, py.name("caught"))]
            case ops.Charge():
                return self.charge(op, block)
        raise NotImplementedError(op)

    def cell(self, op: ops.IndexedOp) -> ast.expr:
        return py.subscript(py.fixed("cells"), py.literal(op.index))

    def enter(self, entry: ast.expr, env: ast.expr, args: list[ast.expr], line: int) -> ast.expr:
        room = py.binary(py.ROOM, ast.Sub(), py.literal(1))
        return py.call(entry, py.TASK, env, room, *args, line=line)

    def call_value(self, op: ops.CallValue, target: str, args: list[ast.expr]) -> ast.stmt:
        callee = args[0]
        routine = py.attribute(callee, "routine")
        fits = [
            py.call(py.fixed("isinstance"), callee, self.names.refer(Closure)),
            py.compare(py.attribute(routine, "shape"), ast.Eq(), py.literal(op.shape)),
        ]
        entry, env = py.attribute(routine, "entry"), py.attribute(callee, "env")
        direct = py.assign(target, self.enter(entry, env, args, self.line(op)))
        return py.when(py.every(fits), [direct], self.slow(op, op.adapter, target, args))

    def apply(
        self, op: ops.Apply, target: str, args: list[ast.expr], state: State, fast: bool
    ) -> list[ast.stmt]:
        primitive = op.primitive
        arms = []
        temporaries: dict[str, None] = {}
        if fast:
            for choice in select_cases(primitive, kinds_in(state, op)).choices[:_MAX_CASES]:
                writer = CaseWriter(choice, args, self.names)
                conditions = writer.conditions()
                statements, result = writer.body()
                arms.append((conditions, [*statements, py.assign(target, result)]))
                temporaries.update(dict.fromkeys(writer.temporaries))
        body = self.slow(op, primitive, target, args)
        for conditions, statements in reversed(arms):
            body = [py.when(py.every(conditions), statements, body)] if conditions else statements
        if self.drops_strings:
            body += [py.assign(temporary, py.literal(None)) for temporary in temporaries]
        if primitive.steps:
            body.insert(0, py.adjust_task("fuel", ast.Sub(), py.literal(primitive.steps)))
        return body

    def slow(
        self, op: Op, primitive: AnyPrimitive, target: str, args: list[ast.expr]
    ) -> list[ast.stmt]:
        supplied = [py.TASK] * primitive.takes_task + [py.ENV] * primitive.takes_env
        line = self.line(op, foreign=primitive.name if primitive.foreign else "")
        call = py.call(self.names.refer(primitive.function), *supplied, *args, line=line)
        if primitive.takes_task or primitive.foreign:
            return [py.assign_attribute(py.TASK, "room", py.ROOM), py.assign(target, call)]
        return [py.assign(target, call)]

    def charge(self, op: ops.Charge, block: Block) -> list[ast.stmt]:
        can_hand_over = self.live is not None and block.ops[0] is op
        line = self.line(op, block=block.index if can_hand_over else None)
        site = self.names.refer(self.sites[line])
        poll = py.call(py.attribute(py.TASK, "poll"), site, py.ENV, py.ROOM, line=line)
        spent = py.compare(py.attribute(py.TASK, "fuel"), ast.Lt(), py.literal(0))
        pay = py.adjust_task("fuel", ast.Sub(), py.literal(op.steps))
        return [pay, py.when(spent, [py.evaluate(poll)])]
