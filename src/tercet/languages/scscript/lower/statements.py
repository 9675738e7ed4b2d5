"""Lowers statements, functions and whole scripts."""

from typing import NamedTuple

from tercet.ir import ops
from tercet.ir.ops import Block, Constant, Module, Operand
from tercet.languages.contract import Context
from tercet.languages.scscript.lower.calls import Calls
from tercet.languages.scscript.lower.variables import ZERO, Unit, captures_of
from tercet.languages.scscript.syntax import tree
from tercet.languages.scscript.syntax.tree import Binding, Expression, Statement
from tercet.languages.scscript.values import containers, operators
from tercet.languages.scscript.values.objects import INT_MAX, INT_MIN, RANDOM_KEY, plain
from tercet.runtime import basics
from tercet.runtime.kinds import UNSET
from tercet.source.recursion import recursive
from tercet.source.text import Span

TOP_LEVEL = "<top level>"


class Entries(NamedTuple):
    """The indexes of the functions that the driver calls. It is the module's `info`."""

    top_level: int
    reload: int | None
    modules: tuple[int, ...] = ()


def lower(context: Context, body: list[Statement], globals_: list[Binding]) -> Module:
    unit = Unit(context)
    module = unit.module
    for key in (RANDOM_KEY, *(binding.name for binding in globals_)):
        module.global_index(key)
    start = Span(context.source, 0, 0)
    top_level = module.add_function(TOP_LEVEL, TOP_LEVEL, start)
    Statements(unit, top_level, None).body(body)
    reload = None
    if context.reloading:
        reload = module.add_function("<reload>", TOP_LEVEL, start)
        Statements(unit, reload, None).reload(body)
    module.info = Entries(
        top_level.index,
        reload.index if reload else None,
        tuple(each.index for each in unit.modules.values()),
    )
    return module


class Statements(Calls):
    def __init__(self, unit: Unit, function: ops.Function, node: tree.Function | None) -> None:
        super().__init__(unit, function, node)
        # The top level has no result unless it returns one.
        self._default_result = ZERO if node else Constant(None)
        self._end: Block | None = None
        """Where `Return` leads in the top level of a module."""
        self._exits: dict[str, list[Block]] = {"Break": [], "Continue": []}

    def body(self, body: list[Statement]) -> None:
        self._statements(body)
        if self.builder.open:
            self.builder.leave(self._default_result)

    def imported(self, node: tree.Call, module: tree.Imported) -> Operand:
        unit, builder = self.unit, self.builder
        if module not in unit.modules:
            function = unit.module.add_function(module.prefix, TOP_LEVEL, module.start)
            Statements(unit, function, None).module(module)
            unit.modules[module] = function
        builder.span, index = node.span, unit.module.global_index(module.prefix)
        first, done = Block(), Block()
        builder.test(builder.load_global(index), UNSET, first, done)
        builder.place(first)
        builder.store_global(index, builder.call(unit.modules[module], ()))
        builder.place(done)
        return builder.load_global(index)

    @recursive
    def module(self, module: tree.Imported) -> None:
        """Lower a file's top level, which gives the dict of its globals."""
        builder, self._end = self.builder, Block()
        # It may return before it has reached them all.
        for binding in module.names or ():
            self.declare(binding, ZERO)
        self._statements(module.body)
        builder.place(self._end)
        builder.span = module.start
        table = builder.apply(containers.dict_maker(()), Constant(()))
        self._export(module, table)
        builder.leave(table)

    def _export(self, module: tree.Imported, table: Operand) -> None:
        builder = self.builder
        for binding in module.names or ():
            builder.apply(containers.export, table, Constant(binding.name), self.storage(binding))

    def reload(self, body: list[Statement]) -> None:
        """Lower what a reload runs: the declarations of each file that has been run."""
        builder = self.builder
        for module in self.unit.modules:
            loaded, done = Block(), Block()
            table = builder.load_global(self.unit.module.global_index(module.prefix))
            builder.test(table, UNSET, done, loaded)
            builder.place(loaded)
            self._redeclare(module.body)
            self._export(module, table)
            builder.place(done)
        self._redeclare(body)
        builder.leave(self._default_result)

    def _redeclare(self, body: list[Statement]) -> None:
        """Lower each function's definition, and each new global's `Var`."""
        builder = self.builder
        for node in body:
            match node:
                case tree.Declare(value=tree.Function()):
                    self._statement(node)
                case tree.Assign(operator="", target=tree.Name(), value=tree.Function()):
                    self._statement(node)
                case tree.Declare(name=tree.Name(binding=Binding() as binding)):
                    new, kept = Block(), Block()
                    builder.test(self.read(binding), UNSET, new, kept)
                    builder.place(new)
                    self._statement(node)
                    builder.place(kept)

    def closure(self, node: tree.Function) -> Operand:
        function = self.unit.function(node)
        if not function.blocks:
            Statements(self.unit, function, node).body(node.body)
            # Its names lead back to it, and the collector would take long over such a cycle.
            node.body = []
        self.builder.span = node.span
        return self.builder.closure(function, [self.storage(b) for b in captures_of(node)])

    @recursive
    def _statements(self, body: list[Statement]) -> None:
        scope = self.builder.open_scope()
        for statement in body:
            self._statement(statement)
        self.builder.close_scope(scope)

    def _statement(self, node: Statement) -> None:
        self.builder.span = node.span
        if not isinstance(node, tree.Loop | tree.Block):
            self.builder.statement(node.span)
        match node:
            case Expression():
                self.effect(node)
            case tree.Declare(name=tree.Name(binding=Binding() as binding)):
                self._declaration(node, binding)
            case tree.If():
                self._if(node)
            case tree.Leave(keyword="Return"):
                result = self._default_result if node.value is None else self.value(node.value)
                self.builder.span = node.span
                self.builder.leave(result) if self._end is None else self.builder.jump(self._end)
            case tree.Leave(keyword=keyword) if self._exits[keyword]:
                self.builder.jump(self._exits[keyword][-1])
            case tree.Loop():
                self._loop(node)
            case tree.Block():
                self._statements(node.body)
            case tree.Switch():
                self._switch(node)

    def _declaration(self, node: tree.Declare, binding: Binding) -> None:
        if node.value is None:
            self.declare(binding, ZERO)
            return
        # A function cannot run while it is being defined, so only a cell for it is needed first.
        in_cell = binding.in_cell and not binding.is_global
        early = binding.used_early and (in_cell or not isinstance(node.value, tree.Function))
        if early and not node.completes:
            self.declare(binding, ZERO)
        value = self.value(node.value)
        self.builder.span = node.span
        (self.write if early or node.completes else self.declare)(binding, value)

    def _if(self, node: tree.If) -> None:
        builder = self.builder
        done = Block()
        for position, (condition, arm) in enumerate(node.arms, 1):
            is_last = position == len(node.arms) and node.otherwise is None
            then, otherwise = Block(), done if is_last else Block()
            if position > 1:
                builder.statement(condition.span)
            self.condition(condition, then, otherwise)
            builder.place(then)
            self._statements(arm.body)
            if not is_last:
                builder.jump(done)
                builder.place(otherwise)
        if node.otherwise is not None:
            self._statements(node.otherwise.body)
        builder.place(done)

    def _loop(self, node: tree.Loop) -> None:
        builder = self.builder
        scope = builder.open_scope()
        for statement in node.start:
            self._statement(statement)
        head, again, done = Block(), Block(), Block()
        builder.span = node.span
        builder.place(head)
        if node.tests_first:
            inside = Block()
            builder.statement(node.span)
            self._test(node.condition, inside, done)
            builder.place(inside)
        self._exits["Break"].append(done)
        self._exits["Continue"].append(again)
        self._statements(node.body.body)
        self._exits["Break"].pop()
        self._exits["Continue"].pop()
        builder.place(again)
        for expression in node.step:
            self.effect(expression)
        builder.span = node.span
        if not node.tests_first:
            builder.statement(node.condition[0].span if node.condition else node.span)
        self._test([] if node.tests_first else node.condition, head, done)
        builder.place(done)
        builder.close_scope(scope)

    def _test(self, clause: list[Expression], then: Block, otherwise: Block) -> None:
        for expression in clause[:-1]:
            self.effect(expression)
        if clause:
            self.condition(clause[-1], then, otherwise)
        else:
            self.builder.jump(then)

    def _switch(self, node: tree.Switch) -> None:
        builder = self.builder
        subject = self.value(node.subject)
        builder.span = node.span
        scope = builder.open_scope()
        labels = {label: Block() for label in node.body if isinstance(label, tree.Label)}
        for statement in node.body:
            if isinstance(statement, tree.Declare) and (binding := statement.name.binding):
                self.declare(binding, ZERO)
        done = Block()
        arms = {
            plain(label.value): block for label, block in labels.items() if label.value is not None
        }
        default = next((block for label, block in labels.items() if label.value is None), done)
        self._select(subject, arms, default)
        self._exits["Break"].append(done)
        for statement in node.body:
            if isinstance(statement, tree.Label):
                builder.place(labels[statement])
            else:
                self._statements([statement])
        self._exits["Break"].pop()
        builder.place(done)
        builder.close_scope(scope)

    def _select(self, subject: Operand, arms: dict[tree.Scalar, Block], default: Block) -> None:
        """Go to the arm whose label is `==` to `subject`, by a binary search among numbers."""
        numbered = {label: block for label, block in arms.items() if isinstance(label, int)}
        if len(numbered) == len(arms):
            unused = next(number for number in range(len(arms) + 1) if number not in numbered)
            number = self.builder.apply(operators.switch_number, subject, Constant(unused))
        else:
            numbered = dict(enumerate(arms.values()))
            table = {label: position for position, label in enumerate(arms)}
            number = self.builder.apply(operators.switch_arm, Constant(table), subject)
        gaps = {label + 1: default for label in numbered if label < INT_MAX}
        self._search(number, sorted(({INT_MIN: default} | gaps | numbered).items()))

    def _search(self, number: Operand, ranges: list[tuple[int, Block]]) -> None:
        """Go to the block of the last range that starts at or below `number`."""
        if len(ranges) == 1:
            self.builder.jump(ranges[0][1])
            return
        half = len(ranges) // 2
        sides = ranges[:half], ranges[half:]
        low, high = (side[0][1] if len(side) == 1 else Block() for side in sides)
        below = self.builder.apply(basics.int_less, number, Constant(ranges[half][0]))
        self.builder.branch(below, low, high)
        for side, block in zip(sides, (low, high), strict=True):
            if len(side) > 1:
                self.builder.place(block)
                self._search(number, side)
