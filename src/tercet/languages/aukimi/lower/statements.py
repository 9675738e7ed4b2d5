"""Lowers control flow, and whole bodies."""

from tercet.ir import ops
from tercet.ir.ops import Block, Constant, Operand
from tercet.languages.aukimi.library import system
from tercet.languages.aukimi.lower.assignments import Assignments
from tercet.languages.aukimi.lower.emitter import NOTHING, Typed, Unit
from tercet.languages.aukimi.lower.targets import Target, VariableTarget
from tercet.languages.aukimi.resolve.folding import constant_number
from tercet.languages.aukimi.resolve.functions import Signature
from tercet.languages.aukimi.resolve.scopes import Scope
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.lexer import is_appgamekit
from tercet.languages.aukimi.values import chains, operators, subroutines
from tercet.languages.aukimi.values.operators import ORDERINGS
from tercet.languages.aukimi.values.types import INTEGER, NUMBER
from tercet.runtime import basics
from tercet.runtime.kinds import UNSET
from tercet.source.diagnostics import Fix
from tercet.source.recursion import recursive
from tercet.source.symbols import Symbol
from tercet.source.text import Span


class Statements(Assignments):
    def __init__(self, unit: Unit, scope: Scope, function: ops.Function) -> None:
        super().__init__(unit, scope, function)
        self.sized = {}
        self._loops: list[tuple[Block, Block]] = []
        """Where `CONTINUE` and `EXIT` go, for each loop around."""
        self._labels = {key: Block() for key in scope.survey.labels}
        self._label_symbols: dict[str, Symbol] = {}
        self._pending: ops.Variable | None = None
        """The list of the `GOSUB`s that have yet to return, in a body that has any."""
        self._resumptions: list[Block] = []
        self._coming_back = Block()

    # Bodies

    def body(self, statements: tree.Block) -> None:
        builder, signature = self.builder, self.scope.signature
        self._declare_labels()
        if any(jump.word == "GOSUB" for jump in self.scope.survey.jumps):
            self._pending = builder.apply(basics.new_list)
        self.block(statements)
        if builder.open:
            self._give(signature.declaration.header if signature else builder.span, None)
        if self._pending is not None:
            builder.place(self._coming_back)
            builder.dispatch(builder.apply(subroutines.pop, self._pending), self._resumptions)

    def _declare_labels(self) -> None:
        signature = self.scope.signature
        if self.index is None:
            return
        for key, label in self.scope.survey.labels.items():
            symbol = Symbol(label.name.text, "label", label.span, label.span)
            if signature is not None:
                symbol.parent, symbol.scope = signature.symbol, signature.declaration.span
            self._label_symbols[key] = self.index.declare(symbol)

    def enter(self, signature: Signature) -> None:
        """Receive the arguments, and create the locals that are used before they are stored to."""
        builder, span = self.builder, signature.declaration.header
        variables = self.scope.variables
        for parameter in signature.parameters:
            self.locals[variables[parameter.name.key]] = builder.parameter(parameter.name.text)
        parameters = set(self.locals)
        for variable in variables.values():
            if variable.is_global or variable.by_reference:
                continue
            target = VariableTarget(self, span, variable)
            if variable.placed:
                local = self.locals[variable]
                builder.move(local, builder.apply(basics.new_cell, local))
            if variable.early and not variable.guarded and variable not in parameters:
                target.put(self.default(span, variable.type))
        for parameter in signature.parameters:
            if not parameter.by_reference:
                name = parameter.name
                self._receive(parameter, VariableTarget(self, name.span, variables[name.key]))

    def _receive(self, parameter: tree.Parameter, target: VariableTarget) -> None:
        builder, span = self.builder, parameter.span
        done = Block()
        if parameter.optional:
            omitted, given = Block(), Block()
            builder.test(target.raw(), UNSET, omitted, given)
            builder.place(omitted)
            if parameter.default is None:
                target.put(self.default(span, target.type))
            elif parameter.type is None:
                target.put(self.value(parameter.default).operand)
            else:
                target.put(self.stored(span, self.value(parameter.default), target.type))
            builder.jump(done)
            builder.place(given)
        if parameter.type is not None:
            target.put(self.stored(span, Typed(target.raw()), target.type))
        if parameter.optional:
            builder.place(done)

    def _give(self, span: Span, node: tree.Expression | None) -> None:
        signature = self.scope.signature
        result = NOTHING.operand
        if signature is not None and node is not None:
            found = self.evaluate(node)
            value = self.loaded(found)
            self.check_storable(node.span, value)
            if isinstance(found, VariableTarget):
                local = found.variable
                value = value._replace(fresh=local.owns and not (local.is_global or local.placed))
            typed = not signature.result.untyped
            result = self.stored(span, value, signature.result) if typed else value.operand
        elif signature is not None and not signature.result.untyped:
            result = self.default(span, signature.result)
        self.builder.span = span
        self.builder.leave(result)

    # Statements

    @recursive
    def block(self, statements: tree.Block) -> None:
        for statement in statements:
            self.statement(statement)

    def statement(self, node: tree.Statement) -> None:
        self.builder.span = node.span
        if not isinstance(node, tree.Loop | tree.Label):
            self.builder.statement(node.span)
        match node:
            case tree.Assign():
                self.assign(node)
            case tree.Call():
                if isinstance(result := self.evaluate(node), Target):
                    result.load()
            case tree.If():
                self._if(node)
            case tree.Declare():
                self.declare(node, self.scope.variables[node.name.key])
            case tree.Leave():
                self._leave(node)
            case tree.For():
                self._for(node)
            case tree.Loop():
                self._loop(node)
            case tree.ForEach():
                self._for_each(node)
            case tree.Select():
                self._select(node)
            case tree.Jump():
                self._jump(node)
            case tree.Undim():
                self.undim(node)
            case tree.Label() if self.scope.survey.labels[node.name.key] is node:
                self.builder.place(self._labels[node.name.key])

    def _if(self, node: tree.If) -> None:
        builder, done = self.builder, Block()
        for condition, body in node.arms:
            last = body is node.arms[-1][1] and not node.otherwise
            then, otherwise = Block(), done if last else Block()
            if body is not node.arms[0][1]:
                builder.statement(condition.span)
            self.branch(condition, then, otherwise)
            builder.place(then)
            self.block(body)
            if not last:
                builder.jump(done)
                builder.place(otherwise)
        self.block(node.otherwise)
        builder.place(done)

    def _select(self, node: tree.Select) -> None:
        builder, done = self.builder, Block()
        subject = builder.copy(self.value(node.subject).operand)
        for choices, body in node.arms:
            chosen, other = Block(), Block()
            for position, (low, high) in enumerate(choices, 1):
                unmatched = other if position == len(choices) else Block()
                self._match(subject, low, high, chosen, unmatched)
                if unmatched is not other:
                    builder.place(unmatched)
            builder.place(chosen)
            self.block(body)
            builder.jump(done)
            builder.place(other)
        self.block(node.otherwise)
        builder.place(done)

    def _match(
        self,
        subject: Operand,
        low: tree.Expression,
        high: tree.Expression | None,
        then: Block,
        otherwise: Block,
    ) -> None:
        builder = self.builder
        compare = operators.equal if high is None else ORDERINGS[">="]
        passed = self.apply(low.span, compare, subject, self.value(low).operand)
        if high is not None:
            above = Block()
            builder.branch(passed, above, otherwise)
            builder.place(above)
            passed = self.apply(high.span, ORDERINGS["<="], subject, self.value(high).operand)
        builder.branch(passed, then, otherwise)

    # Loops

    def _loop_body(self, span: Span, body: tree.Block, again: Block, done: Block) -> None:
        self._loops.append((again, done))
        self.block(body)
        self._loops.pop()
        self.builder.span = span

    def _loop(self, node: tree.Loop) -> None:
        builder = self.builder
        head, done = Block(), Block()
        builder.place(head)
        if node.while_ is not None:
            inside = Block()
            builder.statement(node.span)
            self.branch(node.while_, inside, done)
            builder.place(inside)
        again = head if node.until is None else Block()
        # AppGameKit's `CONTINUE` passes over the test after `UNTIL`.
        resumed = head if is_appgamekit(node.span.source) else again
        self._loop_body(node.span, node.body, resumed, done)
        if node.until is not None:
            builder.place(again)
            builder.statement(node.until.span)
            self.branch(node.until, done, head)
        elif node.while_ is None and builder.open:
            builder.statement(node.span)
        builder.jump(head)
        builder.place(done)

    def _for(self, node: tree.For) -> None:
        builder, span = self.builder, node.span
        counter = self.target(node.counter, "This cannot be a counter", "Use another name")
        if counter is None:
            self._loop_body(span, node.body, Block(), Block())
            return
        if isinstance(counter, VariableTarget) and node.named_again is not None:
            self.refer(node.named_again.span, counter.variable.symbol)
        narrow = counter.type in (INTEGER, NUMBER) and is_appgamekit(span.source)

        def counted(part: tree.Expression) -> Typed:
            value = self.value(part)
            return self.cast(part.span, value, counter.type) if narrow else value

        first = self._bound(node.first.span, counted(node.first).operand)
        counter.store(Typed(first, counter.type if narrow else NUMBER))
        fixed = constant_number(node.step)
        direction = None
        if fixed is None:
            direction = self._bound(node.step.span, counted(node.step).operand)
        head, inside, again, done = Block(), Block(), Block(), Block()
        builder.place(head)
        ends = (counter.load().operand, counted(node.last).operand)
        if direction is not None:
            last = self.apply(node.last.span, operators.bound, ends[1])
            more = self.apply(span, operators.within, ends[0], last, direction)
        else:
            more = self.apply(span, ORDERINGS[">=" if fixed and fixed < 0 else "<="], *ends)
        builder.branch(more, inside, done)
        builder.place(inside)
        self._loop_body(span, node.body, again, done)
        builder.place(again)
        builder.statement(span)
        reached = counter.load()
        if narrow:
            counter.store(self.operate(span, "+", reached, counted(node.step)))
        else:
            step = Constant(fixed) if fixed is not None else self.value(node.step).operand
            total = self.apply(span, operators.add_numbers, reached.operand, step)
            counter.store(Typed(total, NUMBER))
        builder.jump(head)
        builder.place(done)

    def _bound(self, span: Span, operand: Operand) -> Operand:
        if isinstance(operand, Constant) and type(operand.value) is float:
            return operand
        return self.apply(span, operators.bound, operand)

    def _for_each(self, node: tree.ForEach) -> None:
        builder = self.builder
        chain = builder.copy(self.chain(node.chain).operand)
        self.apply(node.span, chains.rewind, chain)
        head, inside, done = Block(), Block(), Block()
        builder.place(head)
        builder.statement(node.span)
        builder.branch(builder.apply(chains.advance, chain), inside, done)
        builder.place(inside)
        self._loop_body(node.span, node.body, head, done)
        builder.jump(head)
        builder.place(done)

    # Jumps

    def _jump(self, node: tree.Jump) -> None:
        builder = self.builder
        self.refer(node.label.span, self._label_symbols.get(node.label.key))
        if node.word == "GOSUB":
            assert self._pending is not None
            builder.apply(subroutines.push, self._pending, Constant(len(self._resumptions)))
        if node.label.key in self._labels:
            builder.jump(self._labels[node.label.key])
        if node.word == "GOSUB":
            self._resumptions.append(Block())
            builder.place(self._resumptions[-1])

    def _leave(self, node: tree.Leave) -> None:
        builder, word, signature = self.builder, node.word, self.scope.signature
        if word == "END":
            builder.leave(builder.apply(system.end))
        elif word in ("EXIT", "CONTINUE"):
            if self._loops:
                builder.jump(self._loops[-1][word == "EXIT"])
                return
            message = f"This `{word}` is not inside a loop"
            hint = "`EXITFUNCTION` leaves a function, and `END` stops the program"
            if is_appgamekit(node.span.source):
                builder.fail(message, hint)
            else:
                self.error("outside-loop", message, node.span, Fix(hint))
        elif signature is None and (word != "RETURN" or node.value is not None):
            message = f"Outside a function, there is nothing for this `{word}` to give a value to"
            if node.value is None:
                message = f"This `{word}` is not inside a function"
            self.error("outside-function", message, node.span, Fix("`END` stops the program"))
        elif signature is not None and signature.declaration.is_task and node.value is not None:
            fix = Fix("Store the result in a GLOBAL variable")
            self.error("task-value", "A task gives no value", node.value.span, fix)
        else:
            if word == "RETURN" and node.value is None and self._pending is not None:
                none = Block()
                builder.branch(
                    builder.apply(subroutines.any_left, self._pending), self._coming_back, none
                )
                builder.place(none)
            if signature is None:
                hint = "Put `END` above the subroutines, so that the program does not run into them"
                builder.fail("RETURN without GOSUB", hint)
            else:
                self._give(node.span, node.value)
