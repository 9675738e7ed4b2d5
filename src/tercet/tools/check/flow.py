"""What the IR shows. Each warning is of something certain, on every way that leads to it."""

from collections import defaultdict
from collections.abc import Iterator

from tercet.ir import ops
from tercet.ir.ops import Block, Function, Module, Operand
from tercet.passes.inference import State, entry_state, infer
from tercet.passes.liveness import find_live
from tercet.runtime.host import Host
from tercet.runtime.kinds import ANY
from tercet.source.diagnostics import Diagnostic
from tercet.source.symbols import Index, Reference, Symbol
from tercet.tools.check.assignment import early_reads, private_globals
from tercet.tools.check.failing import certain_failures, host_parameters
from tercet.tools.check.lines import Line, line_of
from tercet.tools.check.reach import unreachable_code


class Flow:
    """The functions are read as they were lowered: the passes would drop what nothing reaches."""

    def __init__(self, module: Module, index: Index, host: Host) -> None:
        self._module = module
        self._index = index
        self._host = host
        self._functions = [each for each in module.functions if each.blocks and not each.hidden]

    def demanded(self) -> set[Symbol]:
        """Return the variables that a loop or a handler has to name, whether or not it needs to."""
        lines = {line for each in self._functions for line in (*_loops(each), *_catches(each))}
        variables = (symbol for symbol in self._index.symbols if symbol.kind == "variable")
        return {symbol for symbol in variables if symbol.span and line_of(symbol.span) in lines}

    def findings(self) -> Iterator[Diagnostic]:
        parameters = host_parameters(self._host)
        owners = private_globals(self._module)
        references: defaultdict[Line, list[Reference]] = defaultdict(list)
        for reference in self._index.references:
            references[line_of(reference.span)].append(reference)
        last_lines = {
            (extent.source, extent.source.position(extent.end - 1)[0])
            for symbol in self._index.symbols
            if symbol.kind in ("function", "method") and (extent := symbol.extent)
        }
        for function in self._functions:
            yield from unreachable_code(function, last_lines)
            entering = _kinds(function)
            yield from certain_failures(entering, parameters)
            yield from early_reads(function, entering, owners, references)


def _kinds(function: Function) -> dict[Block, State]:
    live = find_live(function)
    if live is None:
        return {}
    state = entry_state(function, live, (ANY,) * len(function.parameters))
    return infer(function, live, function.blocks[0], state)


def _loops(function: Function) -> Iterator[Line]:
    for block in function.blocks:
        for target in block.terminator.successors:
            if target.index <= block.index:
                yield line_of(block.terminator.span)
                yield line_of(target.terminator.span)


def _catches(function: Function) -> Iterator[Line]:
    """Yield each line where a caught error is given to a variable."""
    errors: set[Operand] = set()
    for op in (op for block in function.blocks for op in block.ops):
        if op.target and (isinstance(op, ops.Catch) or not errors.isdisjoint(op.args)):
            if op.target.name:
                yield line_of(op.span)
            else:
                errors.add(op.target)
