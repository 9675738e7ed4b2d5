"""Code that nothing leads to. No condition is judged: `If False` is how people switch code off."""

from collections.abc import Container, Iterator

from tercet.ir import ops
from tercet.ir.ops import Function, Op
from tercet.runtime import basics
from tercet.source.diagnostics import Diagnostic, Fix
from tercet.tools.check.failing import meant_to_leave
from tercet.tools.check.lines import Line, line_of, whole_line


def unreachable_code(function: Function, last_lines: Container[Line]) -> Iterator[Diagnostic]:
    """Report the first line of each stretch. A function's last line is there for the syntax."""
    reached = _reached(function)
    every = [op for block in function.blocks for op in block.ops]
    if len(reached) == len(every):
        return
    # What the compiler adds to a statement, or after it, has the line of code that may well run.
    first = {line_of(op.span): op for op in reversed(every)}
    alive = {line_of(op.span) for op in reached if not isinstance(op, ops.Jump)}
    dead = {line_of(op.span) for op in every if not isinstance(op, ops.Jump)}
    dead = {line for line in dead if first[line] not in reached and line not in last_lines}
    dead -= {*alive, line_of(function.span)}
    in_stretch = False
    for line in sorted(alive | dead, key=lambda line: (line[0].name, line[1])):
        if line in dead and not in_stretch:
            fix = Fix("Remove it, or move it before what leaves or jumps")
            message = "This can never run"
            yield Diagnostic("unreachable-code", message, whole_line(line), fix, "warning")
        in_stretch = line in dead


def _reached(function: Function) -> set[Op]:
    reached: set[Op] = set()
    blocks = function.blocks
    waiting, seen = [blocks[0]], {blocks[0]}
    while waiting:
        block = waiting.pop()
        onward = [block.handler] if block.handler else []
        for op in block.ops:
            reached.add(op)
            if not isinstance(op, ops.Apply):
                continue
            if op.primitive is basics.fail:
                # It stands for a mistake that has its own warning, and that will be mended.
                onward += blocks[block.index + 1 : block.index + 2]
            elif meant_to_leave(op):
                break
        else:
            onward += block.terminator.successors
        waiting += [target for target in onward if target not in seen]
        seen.update(onward)
    return reached
