"""Operations that must fail for the kinds of their operands, as each primitive declares."""

from collections.abc import Mapping
from typing import TypeAlias

from tercet.ir import ops
from tercet.ir.ops import Block
from tercet.passes.inference import State, advance, kinds_in, ways_out
from tercet.runtime.host import Host
from tercet.runtime.kinds import (
    ANY,
    FLOAT,
    INT,
    NEVER,
    NONE,
    NUMBER,
    OBJECT,
    STR,
    VALUE,
    Kind,
    within,
)
from tercet.runtime.primitive import AnyPrimitive
from tercet.source.diagnostics import Diagnostic, Fix
from tercet.source.symbols import Symbol
from tercet.tools.check.lines import line_of

HostParameters: TypeAlias = Mapping[AnyPrimitive, tuple[Symbol, str]]

_WORDS = {
    NUMBER: "a number", INT: "an integer", FLOAT: "a number", STR: "text", OBJECT: "an object",
    NONE: "no value",
}  # fmt: skip


def host_parameters(host: Host) -> HostParameters:
    """Return the function and the parameter that each converting primitive serves."""
    return {
        parameter.convert: (function.symbol, parameter.name)
        for whole in host.functions.values()
        for function in whole.forms or [whole]
        for parameter in (*function.parameters, function.rest)
        if parameter is not None
    }


def meant_to_leave(op: ops.Apply) -> bool:
    """Whether it never comes back whatever it is given, as a throw or an exit does not."""
    return op.primitive.result(*(ANY,) * len(op.args)) == NEVER


def certain_failures(
    entering: Mapping[Block, State], parameters: HostParameters
) -> list[Diagnostic]:
    failures = []
    # Where the compiler chooses by kind, one of its ways may fail though the statement need not.
    forks = set()
    for block, known in entering.items():
        state = dict(known)
        for op in block.ops:
            if isinstance(op, ops.Apply):
                kinds = kinds_in(state, op)
                if advance(op, state) != NEVER:
                    continue
                # An unset variable is reported as an early read.
                if not meant_to_leave(op) and all(kind & VALUE for kind in kinds):
                    failures.append(_failure(op, kinds, parameters))
                break
            advance(op, state)
            if isinstance(op, ops.Branch) and op.kind & VALUE and len([*ways_out(op, state)]) > 1:
                forks.add(line_of(op.span))
    return [found for found in failures if line_of(found.span) not in forks]


def _failure(op: ops.Apply, kinds: tuple[Kind, ...], parameters: HostParameters) -> Diagnostic:
    if op.primitive in parameters:
        function, name = parameters[op.primitive]
        message = f"Argument `{name}` of `{function.name}` cannot be {_words(kinds[0])}"
        fix = Fix(f"It is called as {function.signature}")
        return Diagnostic("wrong-argument", message, op.span, fix, "warning")
    culprits = [
        kind
        for at, kind in enumerate(kinds)
        if op.primitive.result(*kinds[:at], VALUE, *kinds[at + 1 :]) != NEVER
    ]
    told = [kind for kind in culprits or kinds if not within(VALUE, kind)]
    given = " and ".join(dict.fromkeys(map(_words, told)))
    message = f"This always fails: it cannot work with {given}"
    fix = Fix("Convert the value first, or check that it is the one you meant")
    return Diagnostic("wrong-operand", message, op.span, fix, "warning")


def _words(kind: Kind) -> str:
    words = []
    for part, word in _WORDS.items():
        if within(part, kind):
            words.append(word)
            kind &= ~part
    return " or ".join(words)
