"""Lowers calls: the callee first, then the in arguments, then the out places."""

from abc import ABC, abstractmethod

from tercet.ir.ops import Operand
from tercet.languages.scscript.lower.assignments import Assignments
from tercet.languages.scscript.lower.variables import ZERO
from tercet.languages.scscript.resolve.outside import is_get_args
from tercet.languages.scscript.syntax import tree
from tercet.languages.scscript.syntax.tree import Expression
from tercet.languages.scscript.values import calls, containers
from tercet.languages.scscript.values.objects import RANDOM_GLOBAL, Builtin, Granted
from tercet.runtime import basics


class Calls(Assignments, ABC):
    def call(self, node: tree.Call) -> Operand:
        if node.imported is not None:
            return self.imported(node, node.imported)
        provided = tree.provided(node.callee)
        if provided is None and isinstance(node.callee, tree.Member):
            callee = self.member(node.callee, containers.get_callee)
        else:
            callee = self.value(node.callee)
        ins = [self.value(argument) for argument in node.ins]
        outs = [self._place(argument) for argument in node.outs]
        self.builder.span = node.span
        known = provided.value if provided else None
        if is_get_args(provided):
            return self._get_args(outs)
        if type(known) is Builtin:
            return self._builtin(known, ins)
        if type(known) is Granted and known.function.accepts(len(ins)):
            return self.builder.call_host(known.function, ins)
        return self._call_value(callee, tree.binding_of(node.callee), ins, outs)

    @abstractmethod
    def imported(self, node: tree.Call, module: tree.Imported) -> Operand: ...

    def _place(self, node: Expression) -> Operand:
        if binding := tree.binding_of(node):
            return self.storage(binding)
        if isinstance(node, tree.Member | tree.Index):
            return self.apply(node, containers.place, *self.owner_and_key(node))
        return self.apply(node, basics.new_cell, ZERO)

    def _builtin(self, builtin: Builtin, ins: list[Operand]) -> Operand:
        if builtin.count is not None:
            ins = ins[: builtin.count] + [ZERO] * (builtin.count - len(ins))
        if builtin.declaration.random:
            ins.insert(0, self.builder.global_cell(RANDOM_GLOBAL))
        return self.builder.apply(builtin.declaration.primitive, *ins)

    def _get_args(self, outs: list[Operand]) -> Operand:
        builder = self.builder
        passed = self.arguments or (builder.apply(basics.new_list),) * 2
        views = (calls.argument_array, calls.argument_count)
        results = [(view, cells) for cells in passed for view in views]
        for out, (view, cells) in zip(outs, results, strict=False):
            builder.apply(basics.write_cell, out, builder.apply(view, cells))
        return ZERO

    def _call_value(
        self, callee: Operand, holder: tree.Binding | None, ins: list[Operand], outs: list[Operand]
    ) -> Operand:
        builder = self.builder
        node = holder.function if holder else None
        if node is not None and node.gets_args:
            cells = [builder.apply(basics.new_cell, value) for value in ins]
            lists = [builder.apply(basics.new_list, *part) for part in (cells, outs)]
            return builder.call_value(callee, lists, calls.PACKED_SHAPE, calls.adapt_packed)
        if holder is not None and (only := holder.only_function):
            # That function cannot tell the defaults from arguments, and the call stays direct.
            ins += [ZERO] * (len(only.ins) - len(ins))
            outs += [builder.apply(basics.new_cell, ZERO) for _ in only.outs[len(outs) :]]
        shape = calls.shape_of(len(ins), len(outs))
        return builder.call_value(callee, [*ins, *outs], shape, calls.adapt)
