"""Lowers the statements of one procedure."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tercet.ir.ops import Block, Constant, Function, Operand, Variable
from tercet.languages.uo.lower import members
from tercet.languages.uo.lower.assignment import assign
from tercet.languages.uo.lower.calls import CallLowerer
from tercet.languages.uo.lower.flow import Cleanup, Flow
from tercet.languages.uo.lower.unit import Unit
from tercet.languages.uo.lower.variables import UNIT
from tercet.languages.uo.resolve import bound
from tercet.languages.uo.resolve.model import PLAIN, Local, Procedure
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.tree import Body, Expr, Statement
from tercet.languages.uo.values import events, faults, loops, resources, waits
from tercet.runtime.kinds import UNSET
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.values import MISSING
from tercet.source.recursion import recursive


class _Exit(NamedTuple):
    """An open loop or `Select`."""

    kind: str
    done: Block
    again: Block
    depth: int


class StatementLowerer(CallLowerer):
    def __init__(self, unit: Unit, function: Function, procedure: Procedure) -> None:
        super().__init__(unit, function, procedure)
        self._own = procedure
        self.flow = Flow(self.b)
        self.exit = Block()
        self.has_epilogue = False
        self.result = self.variable(procedure.result) if procedure.result else self.b.variable()
        self._exits: list[_Exit] = []
        self._nexts: list[Callable[[], None]] = []
        """What ends a turn of each open `For`."""
        self._labels: defaultdict[str, Block] = defaultdict(Block)
        self._targets: defaultdict[tree.Target, Block] = defaultdict(Block)
        self._running: defaultdict[tree.Target, Variable] = defaultdict(self.b.variable)
        """Set from the top of a loop that is `watched`, until it is over."""
        self._caught: list[Operand] = []

    @recursive
    def block(self, body: Body) -> None:
        b, flow = self.b, self.flow
        for statement in body:
            b.span = statement.span
            if not isinstance(statement, tree.Loop | tree.Next | tree.Label | tree.Target):
                b.statement(statement.span)
            if isinstance(
                statement, tree.If | tree.ForHeader | tree.Next | tree.Loop | tree.Select
            ):
                self._structured(statement)
            elif flow.resumable:
                behind = Block()
                flow.point(behind)
                self._statement(statement)
                b.place(behind)
            else:
                self._statement(statement)

    def _structured(self, statement: Statement) -> None:
        """Lower a statement whose lines `On Error` takes one by one."""
        match statement:
            case tree.If():
                self._if(statement)
            case tree.For():
                self._for(statement)
            case tree.Next():
                self._nexts.pop()()
            case tree.Loop():
                self._loop(statement)
            case tree.ForEach():
                self._for_each(statement)
            case tree.Select():
                self._select(statement)

    def _statement(self, statement: Statement) -> None:
        b, flow = self.b, self.flow
        match statement:
            case tree.Assign():
                assign(self, statement)
            case tree.Evaluate():
                self.value(statement.value)
            case tree.Declarations():
                for each in statement.names:
                    assert isinstance(each, bound.Bind) and isinstance(each.variable, Local)
                    value = self.value(each.value)
                    b.span = each.span
                    self.bind(each.variable, each.binding, value)
            case tree.Return():
                self.leave(statement.value)
            case tree.Leave():
                self._leave_block(statement)
            case tree.Label():
                b.place(self._labels[statement.name.value.lower()])
            case tree.GoTo():
                label = statement.name.value.lower()
                flow.go(self._labels[label], self._own.labels[label])
            case tree.Target():
                self._target(statement)
            case tree.Jump():
                self._jump(statement)
            case tree.With():
                self._with(statement)
            case tree.WaitUntil():
                self._wait_until(statement)
            case bound.Subscription():
                handler = self.value(statement.handler)
                b.span = statement.span
                change = events.add_handler if statement.adds else events.remove_handler
                b.apply(change, Constant(statement.event), handler)
            case bound.Raise():
                self.raise_event(statement)
            case _:
                self._error_handling(statement)

    def leave(self, value: Expr | None) -> None:
        b, span, local = self.b, self.b.span, self._own.result
        result = self.value(value) if value is not None else self.result if local else UNIT
        b.span = span
        if value is not None:
            result = self.convert(result, self._own.type)
        if self.has_epilogue or self.flow.has_cleanups:
            b.move(self.result, result)
            self.flow.go(self.exit, 0)
        else:
            b.leave(result)

    def _leave_block(self, statement: tree.Leave) -> None:
        if statement.kind in ("Sub", "Function", "Property"):
            self.leave(None)
            return
        kinds = (statement.kind,) if statement.kind else ("For", "Do", "While")
        found = next(each for each in reversed(self._exits) if each.kind in kinds)
        self.flow.go(found.again if statement.again else found.done, found.depth)

    # Branches

    def _if(self, statement: tree.If) -> None:
        b, done = self.b, Block()
        for arm in statement.arms:
            last = arm is statement.arms[-1] and not statement.otherwise
            chosen, onward = Block(), done if last else Block()
            self.flow.point(chosen)
            if arm is not statement.arms[0]:
                b.statement(arm.condition.span)
            self.branch(arm.condition, chosen, onward)
            b.place(chosen)
            self.block(arm.body)
            b.jump(done)
            if not last:
                b.place(onward)
        self.block(statement.otherwise)
        b.place(done)

    def _select(self, statement: tree.Select) -> None:
        b, done = self.b, Block()
        self.flow.point(done)
        selector = b.copy(self.value(statement.selector))
        self._exits.append(_Exit("Select", done, done, self.flow.depth))
        for case in statement.cases:
            chosen, onward = Block(), Block()
            b.span = case.span
            self.flow.point(onward)
            for test in case.tests:
                failed = onward if test is case.tests[-1] else Block()
                self._case_test(selector, test, chosen, failed)
                b.place(chosen if failed is onward else failed)
            self.block(case.body)
            b.jump(done)
            b.place(onward)
        self.block(statement.otherwise)
        self._exits.pop()
        b.place(done)

    def _case_test(self, selector: Operand, test: tree.CaseTest, yes: Block, no: Block) -> None:
        b, value = self.b, self.value(test.value)
        b.span = test.value.span
        passed = b.apply(self.unit.comparisons[test.operator], selector, value)
        if test.upper is None:
            b.branch(passed, yes, no)
            return
        onward = Block()
        b.branch(passed, onward, no)
        b.place(onward)
        self._case_test(selector, tree.CaseTest("<=", test.upper), yes, no)

    def _target(self, target: tree.Target) -> None:
        self.b.place(self._targets[target])
        if (top := target.ends or target).watched:
            self.b.move(self._running[top], Constant(None if top is target else MISSING))

    def _jump(self, jump: tree.Jump) -> None:
        b, target, onward = self.b, self._targets[jump.target], Block()
        if jump.if_running:
            running = Block()
            b.test(self._running[jump.target], UNSET, onward, running)
            b.place(running)
        if jump.unless is None:
            b.jump(target)
        else:
            self.branch(jump.unless, onward, target)
        b.place(onward)

    # Loops

    def _loop(self, loop: tree.Loop) -> None:
        b, top, again, done = self.b, Block(), Block(), Block()
        b.place(top)
        if loop.top is not None:
            body = Block()
            self._loop_test(loop.top, body, done, resumes_at=body)
        self._exits.append(_Exit(loop.kind, done, again, self.flow.depth))
        self.block(loop.body)
        self._exits.pop()
        b.place(again)
        if loop.bottom is not None:
            self._loop_test(loop.bottom, Block(), done, resumes_at=done)
        b.span = loop.span
        if loop.top is None and loop.bottom is None:
            b.statement(loop.span)
        self.flow.repeat(top)
        b.place(done)

    def _loop_test(
        self, condition: tree.Condition, onward: Block, done: Block, *, resumes_at: Block
    ) -> None:
        self.flow.point(resumes_at)
        self.b.statement(condition.value.span)
        self.branch(condition.value, *((done, onward) if condition.until else (onward, done)))
        self.b.place(onward)

    def _for(self, loop: tree.For) -> None:
        b, flow, counter = self.b, self.flow, loop.counter
        body, again, done = Block(), Block(), Block()
        flow.point(done)
        start = self.value(loop.start)
        if loop.declares and isinstance(counter, bound.Use):
            self.bind(counter.local, PLAIN, start)
        else:
            self.place(counter).write(start)
        limit = self._apply(loop.limit.span, loops.for_number, loop.limit)
        step = self.value(loop.step) if loop.step else Constant(1)
        b.span = loop.span
        within: AnyPrimitive
        if isinstance(step, Constant) and type(step.value) in (int, float) and step.value:
            within, bounds = loops.for_up if step.value > 0 else loops.for_down, [limit]
        else:
            step = b.apply(loops.for_step, step)
            within, bounds = loops.for_within, [limit, step]
        b.branch(b.apply(within, self.value(counter), *bounds), body, done)
        b.place(body)

        def turn() -> None:
            span, onward = b.span, Block()
            b.place(again)
            flow.point(done)
            b.statement(span)
            if self._own.syntax.irregular:
                b.require_set(limit, "This `Next` was reached without its `For`")
            place = self.place(counter)
            current = place.read()
            b.span = span
            advanced = b.apply(loops.for_advance, current, step)
            b.branch(b.apply(within, advanced, *bounds), onward, done)
            b.place(onward)
            place.write(advanced)
            self._end_for(body, done)

        self._exits.append(_Exit("For", done, again, flow.depth))
        self._nexts.append(turn)

    def _for_each(self, loop: tree.ForEach) -> None:
        b, flow = self.b, self.flow
        top, body, done = Block(), Block(), Block()
        flow.point(done)
        cursor = self._apply(loop.collection.span, loops.each_start, loop.collection)
        position = b.variable()
        b.move(position, Constant(0))
        variable = self._introduce(loop.counter)
        b.place(top)
        b.span = loop.span
        flow.point(done)
        b.statement(loop.span)
        b.branch(b.apply(loops.each_more, cursor, position), body, done)
        b.place(body)
        item = b.apply(loops.each_item, cursor, position)
        b.move(position, b.apply(loops.for_advance, position, Constant(1)))
        self.place(variable).write(item)
        self._exits.append(_Exit("For", done, top, flow.depth))
        self._nexts.append(partial(self._end_for, top, done))

    def _end_for(self, top: Block, done: Block) -> None:
        self._exits.pop()
        self.flow.repeat(top)
        self.b.place(done)

    def _introduce(self, variable: Expr) -> Expr:
        if not isinstance(variable, bound.Introduce):
            if isinstance(variable, tree.Failure):
                self.value(variable)
            return variable
        b, local, binding = self.b, variable.use.local, variable.binding
        missing, done = Block(), Block()
        if not variable.always:
            b.test(self.variable(local), UNSET, missing, done)
        b.place(missing)
        self.bind(local, binding, Constant(self.unit.types.default(binding.type)))
        b.place(done)
        return variable.use

    def _wait_until(self, statement: tree.WaitUntil) -> None:
        b, top, pause, done = self.b, Block(), Block(), Block()
        limit = self._apply(statement.timeout.span, waits.until_start, statement.timeout)
        b.place(top)
        self.branch(statement.condition, done, pause)
        b.place(pause)
        b.span = statement.span
        b.apply(waits.until_pause, limit)
        b.jump(top)
        b.place(done)

    def _with(self, statement: tree.With) -> None:
        outer = self.receiver
        if not isinstance(statement.receiver, tree.Name):
            self.receiver = self._apply(statement.span, members.with_receiver, statement.receiver)
        with self.flow.region(guards=False):
            self.block(statement.body)
        self.receiver = outer

    # Errors

    def _error_handling(self, statement: Statement) -> None:
        b, flow = self.b, self.flow
        match statement:
            case tree.Try(cleanup=None):
                self._try(statement, None)
            case tree.Try(cleanup=list(cleanup)):
                flow.finally_(partial(self._try, statement), lambda _: self.block(cleanup))
            case tree.Using():
                self._using(statement)
            case tree.Throw(message=Expr() as message):
                b.leave(self._apply(statement.span, faults.throw, message))
            case tree.Throw():
                b.reraise(self._caught[-1])
            case tree.OnError(label=label):
                assert flow.resumption is not None
                handler = self._labels[label.value.lower()] if label else None
                flow.resumption.set_mode(handler, resumes=statement.resumes)
            case _:
                assert isinstance(statement, tree.Resume) and flow.resumption is not None
                flow.go(flow.resumption.resume(behind=statement.behind), 0)

    def _try(self, statement: tree.Try, cleanup: Cleanup | None) -> None:
        b, catch = self.b, statement.catch
        with self.flow.region(cleanup):
            if catch is None:
                self.block(statement.body)
                return
            outer, failed, done = b.handler, Block(), Block()
            b.handler = failed
            self.block(statement.body)
            b.jump(done)
            b.handler = outer
            b.span = statement.span
            self._caught.append(b.catch(failed))
            if catch.variable is not None:
                variable = self._introduce(catch.variable)
                self.place(variable).write(b.apply(faults.message_of, self._caught[-1]))
            self.block(catch.body)
            self._caught.pop()
            b.place(done)

    def _using(self, statement: tree.Using) -> None:
        resource = self._apply(statement.span, resources.acquire, statement.resource)

        def body(cleanup: Cleanup) -> None:
            with self.flow.region(cleanup):
                self.block(statement.body)
            self.b.span = statement.span

        def release(cleanup: Cleanup) -> None:
            self.b.apply(resources.release, resource, self.flow.failing(cleanup))

        self.flow.finally_(body, release)
