"""A fast path as a handler of the Python loop.

The source that is compiled here comes from a template, and so holds nothing of any script: its
classes, strings and slot numbers are given to the result as arguments.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, TypeAlias

from tercet.machine.templates import Slot, Template, template_of
from tercet.runtime import kinds, scans
from tercet.runtime.fast import FEW_KEYS, Case, Node, Pattern, pattern_kind
from tercet.runtime.kinds import ANY, BOOL, NUMBER, OBJECT, Kind, within
from tercet.runtime.task import (
    ALLOWANCE,
    BUILTIN_BYTES,
    ELEMENT_BYTES,
    ENTRY_BYTES,
    OBJECT_BYTES,
    Task,
)
from tercet.runtime.values import MISSING, Record

Handler: TypeAlias = Callable[[list[Any], Task], int]
"""Runs one instruction on a frame's slots, and gives the index of the next."""

_TESTS = {
    kinds.INT: "type({0}) is int", kinds.FLOAT: "type({0}) is float", kinds.STR: "type({0}) is str",
    kinds.NONE: "{0} is None", kinds.UNSET: "{0} is MISSING", kinds.TRUE: "{0} is True",
    kinds.FALSE: "{0} is False",
}  # fmt: skip
_EXPRESSIONS = {
    "add": "{0} + {1}", "sub": "{0} - {1}", "mul": "{0} * {1}", "div": "{0} / {1}", "neg": "-{0}",
    "and": "{0} & {1}", "or": "{0} | {1}", "xor": "{0} ^ {1}", "shl": "{0} << {1}",
    "shr": "{0} >> {1}", "lt": "{0} < {1}", "le": "{0} <= {1}", "eq": "{0} == {1}",
    "below": "0 <= {0} < {1}", "same": "{0} is {1}", "narrow": "{0}", "abs": "abs({0})",
    "select": "{1} if {0} else {2}", "to_float": "float({0})", "truncate": "int({0})",
    "floor": "{0} // 1.0", "quotient": "{0} // {1} if {0} >= 0 else -(-{0} // {1})",
    "remainder": "{0} % {1} if {0} >= 0 else -(-{0} % {1})", "length": "len({0})",
    "item": "{0}[{1}]", "has_key": "{1} in {0}", "lookup": "{0}.get({1}, ABSENT)",
    "code_at": "ord({0}[{1}])", "is_ascii": "{0}.isascii()", "character": "chr({0})",
    "decimal": "str({0})", "substring": "{0}[{1}:{2}]", "concat": "{0} + {1}", "pop": "{0}.pop()",
    "clone": "clone({0}, task)", "within_allowance": f"task.allocated <= {ALLOWANCE}",
    "clone_tree": "scans.clone_tree({0}, {1}, {2})", "task_state": "task.state",
    "claim": "task.claim({0})",
    # Python cannot tell more quickly than the primitive's function can read it.
    "attribute": "MISSING",
}  # fmt: skip
_STATEMENTS = {
    "set_item": "{0}[{1}] = {2}",
    "set_key": f"{{0}}[{{1}}] = {{2}}; task.allocated += {ENTRY_BYTES}",
    "append": f"{{0}}.append({{1}}); task.allocated += {ELEMENT_BYTES}",
    "delete_slice": "del {0}[{1}:{2}]",
    "resize": "scans.resize({0}, {1}, {2})",
    "empty_cells": "for cell in {0}: cell.value = {1}",
    "delete_key": "del {0}[{1}]",
    "charge": "task.fuel -= {0}",
    "allocate": "task.allocated += {0}",
}
_READS = frozenset({"field", "item", "length", "has_key", "code_at", "within_allowance", "scan"})
_PROBING = frozenset({"has_key", "lookup", "set_key"})
_REPEATS_OPERANDS = frozenset({"wrap", "quotient", "remainder", "matches"})


def _clone(record: Record, task: Task) -> Record:
    task.allocated += OBJECT_BYTES + ELEMENT_BYTES * len(record.slots)
    twin = object.__new__(type(record))
    for slot in record.slots:
        setattr(twin, slot, getattr(record, slot))
    return twin


_NAMES = {
    "__name__": __name__, "MISSING": MISSING, "ABSENT": object(), "inf": math.inf, "math": math,
    "clone": _clone, "new": object.__new__, "now": perf_counter, "scans": scans,
}  # fmt: skip
_makers: dict[object, Callable[..., Handler]] = {}


def case_handler(
    case: Case,
    args: Sequence[int],
    consumed: Sequence[int],
    target: int,
    onward: Sequence[int],
    steps: int,
    miss: Handler,
) -> Handler:
    """Return a handler that tries `case`, and else `miss`.

    With one index `onward` it stores the result. With two it branches on it.
    """
    template = template_of(case)
    emptied = tuple(at for at in consumed if pattern_kind(case.patterns[at]) & ~(NUMBER | BOOL))
    names = tuple(each.name for each in template.parameters if type(each) is Slot)
    key = (template.key, names, emptied, len(onward), steps > 0)
    if key not in _makers:
        _makers[key] = _Writer(case, template).maker(emptied, len(onward) > 1, steps > 0)
    values = [each.detail if type(each) is Node else each for each in template.parameters]
    return _makers[key](miss, target, onward[0], onward[-1], steps, *args, *values)


def _test(value: str, known: Kind, wanted: Kind) -> str:
    wanted &= known
    if wanted == known:
        return "True"
    if wanted & OBJECT:
        return f"not {_test(value, known, known & ~wanted)}"
    found = [test.format(value) for kind, test in _TESTS.items() if wanted & kind]
    return f"({' or '.join(found) or 'False'})"


class _Writer:
    def __init__(self, case: Case, template: Template) -> None:
        self.case = case
        self.template = template
        self.lines: list[str] = []
        self.texts: dict[Node, str] = {}
        nodes = (*case.tests, *case.effects)
        self.uses = Counter([case.result, *(arg for node in nodes for arg in node.args)])
        self.uses.update(arg for node in nodes if node.op in _REPEATS_OPERANDS for arg in node.args)

    def maker(self, emptied: Sequence[int], branches: bool, pays: bool) -> Callable[..., Handler]:
        case, lines = self.case, self.lines
        for at, pattern in enumerate(case.patterns):
            lines.append(f"a{at} = slots[s{at}]")
            self._require(self._matches(f"a{at}", ANY, pattern))
        # Keys can be chosen to collide, and Python does not tell of it.
        if any(node.op in _PROBING for node in (*case.tests, *case.effects)):
            self._require("(now() <= task.deadline)")
        for node in case.tests:
            self._read(node)
        for node in case.effects:
            if node.op == "set_key" and node.args[1].kind & NUMBER:
                self._require(f"(len({self._text(node.args[0])}) <= {FEW_KEYS})")
        if pays:
            lines.append("task.fuel -= steps")
        for node in case.effects:
            self._effect(node)
        lines += [f"slots[s{at}] = None" for at in emptied]
        result = self._text(case.result)
        if branches:
            lines.append(f"return onward if {result} else otherwise")
        else:
            lines.append(f"slots[target] = {result}; return onward")
        names = [f"s{at}" for at in range(len(case.patterns))]
        names += [f"p{at}" for at in range(len(self.template.parameters))]
        source = f"def make(miss, target, onward, otherwise, steps, {', '.join(names)}):\n"
        source += " def handle(slots, task):\n  " + "\n  ".join(lines) + "\n return handle"
        made: dict[str, Any] = {}
        exec(source, _NAMES, made)
        maker: Callable[..., Handler] = made["make"]
        return maker

    def _require(self, condition: str) -> None:
        if condition != "True":
            self.lines.append(f"if not {condition}: return miss(slots, task)")

    def _parameter(self, value: object) -> str:
        return f"p{self.template.position(value)}"

    def _matches(self, value: str, known: Kind, pattern: Pattern) -> str:
        if isinstance(pattern, int):
            return _test(value, known, pattern)
        return f"(type({value}) is {self._parameter(pattern)})"

    def _text(self, node: Node) -> str:
        if node.op == "argument":
            return f"a{node.detail}"
        if node.op != "constant":
            return self.texts[node]
        if node.kind & (kinds.STR | OBJECT):
            return self._parameter(node.detail)
        if self.template.position(node) is not None:
            return self._parameter(node)
        return "MISSING" if node.detail is MISSING else f"({node.detail!r})"

    def _name(self, node: Node, expression: str) -> str:
        name = self.texts[node] = f"n{len(self.texts)}"
        self.lines.append(f"{name} = {expression}")
        return name

    def _read(self, node: Node) -> None:
        if node.op == "require":
            self._require(self._text(node.args[0]))
        elif node.op == "lookup":
            self._require(f"({self._name(node, self._expression(node))} is not ABSENT)")
        elif node.op == "narrow" and self._text(node.args[0]).isidentifier():
            self.texts[node] = self._text(node.args[0])
        elif self.uses[node] > 1 or (node.op in _READS and self.case.effects):
            self._name(node, self._expression(node))
        else:
            self.texts[node] = f"({self._expression(node)})"

    def _expression(self, node: Node) -> str:
        args = [*map(self._text, node.args)]
        match node.op:
            case "not":
                return f"not {args[0]}" if within(node.kind, BOOL) else f"~{args[0]}"
            case "same" if any(arg.op == "constant" and arg.kind & NUMBER for arg in node.args):
                return "False"
            case "matches":
                return self._matches(args[0], node.args[0].kind, node.detail)
            case "wrap":
                return _wrapped(args[0], *node.detail)
            case "libm":
                return f"math.{node.detail}({', '.join(args)})"
            case "scan":
                return f"scans.{node.detail}({', '.join(args)})"
            case "field":
                return f"{args[0]}.{node.detail}"
            case "builtin":
                return f"{self._parameter(node.detail)}({', '.join(args)})"
            case "new":
                return f"new({self._parameter(node.cls)})"
            case "new_list":
                return f"[{', '.join(args)}]"
            case "new_dict":
                keys = self._parameter(node)
                return f"{{{', '.join(f'{keys}[{at}]: {arg}' for at, arg in enumerate(args))}}}"
        return _EXPRESSIONS[node.op].format(*args)

    def _effect(self, node: Node) -> None:
        args, lines = [*map(self._text, node.args)], self.lines
        if node.op in _STATEMENTS:
            lines.append(_STATEMENTS[node.op].format(*args))
            return
        if node.op == "set_field":
            lines.append(f"{args[0]}.{node.detail} = {args[1]}")
            return
        name = self._name(node, self._expression(node))
        if node.op == "new":
            lines += [f"{name}.{slot} = {arg}" for slot, arg in zip(node.detail, args, strict=True)]
        if node.op in ("new", "new_list", "new_dict"):
            each = ENTRY_BYTES if node.op == "new_dict" else ELEMENT_BYTES
            lines.append(f"task.allocated += {OBJECT_BYTES + each * len(args)}")
        elif node.op in ("substring", "concat"):
            lines.append(f"task.allocated += {name}.__sizeof__()")
        elif node.op in ("character", "decimal", "builtin"):
            lines.append(f"task.allocated += {BUILTIN_BYTES}")


def _wrapped(value: str, bits: int, signed: bool) -> str:
    mask, half = (1 << bits) - 1, 1 << (bits - 1)
    if not signed:
        return f"{value} & {mask}"
    # Python compares ints fastest while they fit one 30-bit digit.
    safe = min(half, (1 << 30) - 1)
    return f"{value} if {-safe} <= {value} < {safe} else ({value} + {half} & {mask}) - {half}"
