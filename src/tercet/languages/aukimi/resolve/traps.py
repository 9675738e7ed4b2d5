"""Code that loads, and does not do what it seems to. Only tools ask for these warnings."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from tercet.languages.aukimi.resolve.functions import Functions
from tercet.languages.aukimi.resolve.lifecycle import check_lifecycle
from tercet.languages.aukimi.resolve.scopes import Scopes
from tercet.languages.aukimi.resolve.stores import check_stores
from tercet.languages.aukimi.resolve.walking import nodes
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.constants import PREDEFINED, is_constant
from tercet.languages.aukimi.syntax.lexer import function_key, is_appgamekit
from tercet.languages.contract import Context
from tercet.source.diagnostics import Fix
from tercet.source.text import Span

_ORDERINGS = ("<", ">", "<=", ">=")
_COMPARISONS = ("=", "<>", *_ORDERINGS)
_LOGIC = {"||": "OR", "&&": "AND"}
_WAITS = frozenset(("sync", "swap", "yieldtask", "sleep", "wait"))
_INPUT = re.compile(r"get(raw|pointer|direction|joystick|button|virtualbutton).*")


def check_traps(context: Context, program: tree.Root, scopes: Scopes, functions: Functions) -> None:
    """A line that could not be read may be the one that would clear the rest."""
    if context.symbols is None or context.report.errors:
        return
    check_lifecycle(functions, context.symbols, context.report)
    check_stores(scopes, program.statements, context.report)
    traps = _Traps(context, program)
    traps.check(program.statements, may_wait=True)
    for function in program.functions:
        waits = function.is_task or is_appgamekit(function.name.span.source)
        traps.check(function.body, may_wait=waits)


def _between(first: Span, second: Span) -> Span:
    """Return the text that parts them. A constant's parts all stand at its name, with none."""
    return Span(first.source, first.end, max(second.start, first.end))


def _truth(node: tree.Expression) -> bool | None:
    if isinstance(node, tree.Name) and node.key in PREDEFINED:
        return bool(PREDEFINED[node.key])
    return bool(node.value) if isinstance(node, tree.Literal) else None


def _called(root: object) -> set[str]:
    return {function_key(node.name.key) for node in nodes(root) if isinstance(node, tree.Call)}


class _Traps:
    def __init__(self, context: Context, program: tree.Root) -> None:
        self._warn = context.report.warn
        self._host = context.host.functions
        self._program = program

    def check(self, body: tree.Block, *, may_wait: bool) -> None:
        for node in nodes(body):
            match node:
                case list():
                    self._check_colons(node)
                case tree.If():
                    self._check_conditions(condition for condition, _ in node.arms)
                case (
                    tree.Assign(value=tree.Binary() as value)
                    | tree.Leave(value=tree.Binary() as value)
                ):
                    if value.operator in _COMPARISONS:
                        self._check_comparison(value)
                case tree.Loop():
                    self._check_conditions(filter(None, (node.while_, node.until)))
        for statement in body:
            if isinstance(statement, tree.Loop):
                self._check_frame_loop(statement, may_wait=may_wait)

    def _check_colons(self, block: list[object]) -> None:
        for first, second in pairwise(block):
            if not isinstance(first, tree.If) or not first.arms[0][1]:
                continue
            assert isinstance(second, tuple)
            span, inner = second[0], first.arms[0][1][0].span
            short = _between(first.span, inner).text.strip().upper() == "THEN"
            if short and span.source is inner.source and span.line == inner.line:
                message = "This runs whatever the condition: a one-line `IF` ends at the `:`"
                fix = Fix("Put the statements on lines of their own, between `IF` and `ENDIF`")
                self._warn("outside-if", message, span, fix)

    # Conditions

    def _check_conditions(self, conditions: Iterable[tree.Expression]) -> None:
        pending = list(conditions)
        while pending:
            match node := pending.pop():
                case tree.Unary(operator="NOT"):
                    pending.append(node.operand)
                case tree.Unary(operator="!"):
                    span = Span(node.span.source, node.span.start, node.span.start + 1)
                    message = "`!` flips bits, so this holds for both 0 and 1"
                    self._warn("bits-as-logic", message, span, Fix("Write `NOT`", span, "NOT "))
                case tree.Binary(operator="AND" | "OR" | "XOR"):
                    pending += (node.left, node.right)
                    if node.operator == "OR" and isinstance(node.right, tree.Literal):
                        self._check_alternative(node)
                case tree.Binary() if node.operator in _COMPARISONS:
                    self._check_comparison(node)

    def _check_alternative(self, node: tree.Binary) -> None:
        left, value = node.left, node.right.span
        if isinstance(left, tree.Binary) and left.operator == "=" and not value.text[0].isalpha():
            whole = f"{left.left.span.text} = {value.text}"
            message = f"`{value.text}` is a condition of its own here, compared with nothing"
            self._warn("chained-comparison", message, value, Fix(f"Write `{whole}`", value, whole))

    def _check_comparison(self, node: tree.Binary) -> None:
        left, right = node.left, node.right
        sign = _between(left.span, right.span).text
        chained = isinstance(left, tree.Binary) and left.operator in _COMPARISONS
        chained = chained and ")" not in sign and bool(sign)
        suspects = [] if "(" in sign else [right]
        if isinstance(left, tree.Binary) and chained:
            suspects.insert(0, left.right)
        # `flags && 4 = 0` and `flags && MASK > 0` are real tests of bits.
        elif isinstance(left, tree.Binary) and ")" not in sign and not is_constant(left.right):
            against_zero = isinstance(right, tree.Literal) and right.value == 0
            suspects += [] if against_zero or node.operator not in _ORDERINGS else [left]
        for bits in suspects:
            if isinstance(bits, tree.Binary) and bits.operator in _LOGIC:
                gap, word = _between(bits.left.span, bits.right.span), _LOGIC[bits.operator]
                if bits.operator in gap.text and (chained or not is_constant(bits.right)):
                    start = gap.start + gap.text.index(bits.operator)
                    span = Span(gap.source, start, start + 2)
                    message = f"`{bits.operator}` joins bits, before anything is compared"
                    fix = Fix(f"To join conditions, write `{word}`", span, f" {word} ")
                    if gap.text == f" {bits.operator} ":
                        fix = fix._replace(replacement=word)
                    self._warn("bits-as-logic", message, span, fix)
                    return
        if chained:
            message = "This compares the 1 or 0 of the first comparison"
            fix = Fix("Write two comparisons, joined by `AND`")
            self._warn("chained-comparison", message, node.span, fix)

    # The frame loop

    @cached_property
    def _calls(self) -> dict[str, set[str]]:
        calls: dict[str, set[str]] = {}
        for function in self._program.functions:
            calls.setdefault(function_key(function.name.key), set()).update(_called(function.body))
        return calls

    @cached_property
    def _waits_somewhere(self) -> bool:
        """Whether anything makes frames pass."""
        functions = self._program.functions
        if any(each.is_task or "update" in each.name.key for each in functions):
            return True
        return not _WAITS.isdisjoint(self._reached(self._program.statements))

    def _reached(self, root: object) -> set[str]:
        found = _called(root)
        pending = list(found)
        while pending:
            new = self._calls.get(pending.pop(), set()) - found
            found |= new
            pending += new
        return found

    def _check_frame_loop(self, loop: tree.Loop, *, may_wait: bool) -> None:
        reached = self._reached(loop)
        jumps = any(isinstance(node, tree.Jump) for node in nodes(loop.body))
        if not _WAITS.isdisjoint(reached) or (jumps and self._waits_somewhere):
            return
        # A function may well search the keys or the sprites in a loop, within one frame.
        hosted = {key for key in reached if key in self._host} if may_wait else set()
        condition = loop.while_ or loop.until
        if condition is not None and _truth(condition) is not (loop.until is None):
            if self._waits_somewhere:
                hosted &= self._reached(condition)
            if not any(map(_INPUT.fullmatch, hosted)):
                return
        elif not any(map(_INPUT.fullmatch, hosted)):
            leaves = (node for node in nodes(loop.body) if isinstance(node, tree.Leave | tree.Jump))
            ends = any(node.word != "CONTINUE" for node in leaves)
            if ends and (
                self._waits_somewhere or not any("sprite" in k or k == "print" for k in hosted)
            ):
                return
        message = "This loop never waits, so no frame is drawn and no input is read"
        where = "" if may_wait else ", and move the loop to the top level"
        self._warn(
            "no-sync", message, loop.span, Fix(f"Call `Sync()` at the end of its body{where}")
        )
