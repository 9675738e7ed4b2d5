"""Where variables live: in the module's globals, in the function's own variables, or in cells."""

from collections import Counter

from tercet.ir import ops
from tercet.ir.builder import Builder
from tercet.ir.ops import Constant, Module, Operand, Variable
from tercet.languages.contract import Context
from tercet.languages.scscript.syntax import tree
from tercet.languages.scscript.syntax.tree import Binding
from tercet.languages.scscript.values import calls
from tercet.languages.scscript.values.objects import Signature
from tercet.runtime import basics

ZERO = Constant(0)


class Unit:
    """What the functions of one program share while they are lowered."""

    def __init__(self, context: Context) -> None:
        self.module = Module(context.size, debugging=context.debugging)
        self.host = context.host
        self._functions: dict[tree.Function, ops.Function] = {}
        self.modules: dict[tree.Imported, ops.Function] = {}
        """The top level of each file that is imported."""
        self._uses: Counter[str] = Counter()

    def function(self, node: tree.Function) -> ops.Function:
        """Return the function that `node` is lowered to, which may have no body yet."""
        if node not in self._functions:
            top = node.holder if node.holder and node.holder.is_global else None
            holder = None if top is None or captures_of(node) else top.prefix + top.name
            name = holder or f"{node.name}()"
            self._uses[name] += 1
            key = name if self._uses[name] == 1 else f"{name}#{self._uses[name]}"
            function = self._functions[node] = self.module.add_function(key, node.name, node.span)
            function.captures = [binding.name for binding in captures_of(node)]
            ins, outs = len(node.ins), len(node.outs)
            function.info = Signature(ins, outs, node.gets_args, holder)
            function.shape = calls.PACKED_SHAPE if node.gets_args else calls.shape_of(ins, outs)
        return self._functions[node]


def captures_of(node: tree.Function) -> list[Binding]:
    """Return what a closure must hold. A function that only names itself needs nothing for it."""
    return [binding for binding in node.captures if not _is_self(binding, node)]


def _is_self(binding: Binding, node: tree.Function) -> bool:
    return binding.function is node and not binding.in_cell


class Variables:
    """A local's storage is its cell if it has one, and else its value."""

    def __init__(self, unit: Unit, function: ops.Function, node: tree.Function | None) -> None:
        self.unit = unit
        self.builder = Builder(function)
        self.arguments: tuple[Variable, Variable] | None = None
        """The cells of the in and out arguments, in a function that calls `Sys.GetArgs`."""
        self._locals: dict[Binding, Variable] = {}
        self._captures: dict[Binding, int] = {}
        if node is not None:
            self._enter(node)

    def _enter(self, node: tree.Function) -> None:
        builder = self.builder
        closure = builder.parameter("")
        self._captures = {binding: index for index, binding in enumerate(captures_of(node))}
        self._locals = {b: closure for b in node.captures if b not in self._captures}
        if node.gets_args:
            self.arguments = builder.parameter(""), builder.parameter("")
            for names, cells in zip((node.ins, node.outs), self.arguments, strict=True):
                for position, name in enumerate(names):
                    if name is not None and name.binding is not None:
                        cell = builder.apply(calls.argument, cells, Constant(position))
                        builder.move(self._local(name.binding), cell)
            return
        for names in (node.ins, node.outs):
            for name in names:
                parameter = builder.parameter(name.name if name else "", place=names is node.outs)
                binding = name.binding if name else None
                if binding is not None and binding.in_cell and not binding.is_out:
                    self.declare(binding, parameter)
                elif binding is not None:
                    self._locals[binding] = parameter

    def _local(self, binding: Binding) -> Variable:
        if binding not in self._locals:
            self._locals[binding] = self.builder.scoped_variable(binding.name)
        return self._locals[binding]

    def global_index(self, binding: Binding) -> int:
        return self.unit.module.global_index(binding.prefix + binding.name)

    def storage(self, binding: Binding) -> Variable:
        if binding.is_global:
            return self.builder.global_cell(self.global_index(binding))
        if binding in self._captures:
            return self.builder.captured(self._captures[binding])
        return self._local(binding)

    def declare(self, binding: Binding, value: Operand) -> None:
        """Make a new variable that holds `value`."""
        if binding.is_global:
            self.builder.store_global(self.global_index(binding), value)
            return
        if binding.in_cell:
            value = self.builder.apply(basics.new_cell, value)
        self.builder.move(self._local(binding), value)

    def read(self, binding: Binding) -> Operand:
        if binding.is_global:
            return self.builder.load_global(self.global_index(binding))
        storage = self.storage(binding)
        if binding.in_cell or binding.is_out:
            return self.builder.apply(basics.read_cell, storage)
        return self.builder.copy(storage) if binding.assigned_midway else storage

    def write(self, binding: Binding, value: Operand) -> None:
        if binding.is_global:
            self.builder.store_global(self.global_index(binding), value)
        elif binding.in_cell or binding.is_out:
            self.builder.apply(basics.write_cell, self.storage(binding), value)
        else:
            self.builder.move(self._local(binding), value)
