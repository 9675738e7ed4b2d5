"""Folds the members of each Enum to integers."""

import math
import operator

from tercet.languages.uo.resolve.model import VARIANT, Enum, EnumMember, Global, visible
from tercet.languages.uo.resolve.session import Session
from tercet.languages.uo.syntax import tree
from tercet.source.recursion import recursive
from tercet.source.symbols import Symbol
from tercet.source.text import Span

MAX_DEPENDENCIES = 128
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class _NotConstant(Exception):
    def __init__(self, span: Span, reason: str) -> None:
        self.span = span
        self.reason = reason


class EnumFolder:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._constants: dict[Global, tuple[int, int]] = {}
        """The value of each that has been folded, and the length of its longest chain."""
        self._chain: list[int] = []
        """For each constant being folded, the longest chain found below it."""
        self._broken: dict[Global, _NotConstant] = {}

    def fold(self, enum: Enum) -> None:
        session, value = self._session, -1
        if not enum.syntax.members:
            session.error("bad-enum", f"`{enum.name}` has no members", enum.syntax.name, "Add one")
        for name, expression in enum.syntax.members:
            session.check_name(name)
            try:
                found = self._value(expression, enum) if expression else value + 1
                value = _whole(found, expression.span if expression else name)
            except _NotConstant as mistake:
                fix = "Use whole numbers, `+ - * / Mod`, earlier members and earlier constants"
                session.error("bad-enum", mistake.reason, mistake.span, fix)
                value = 0
            full = f"{enum.name}.{name.value}"
            symbol = Symbol(name.value, "constant", name, name, parent=enum.symbol, exported=True)
            symbol.signature = f"{full} = {value}"
            member = EnumMember(full, enum.module, enum.private, session.declare(symbol), value)
            if session.model.variables.setdefault(full.lower(), member) is not member:
                message = f"`{full}` is declared twice"
                session.error("duplicate-name", message, name, "Rename or remove one")

    @recursive
    def _value(self, expression: tree.Expr, within: Enum | Global) -> float:
        match expression:
            case tree.Constant(value=int(value)):
                return float(value)
            case tree.Group():
                return self._value(expression.inner, within)
            case tree.Unary(operator="-"):
                return -self._value(expression.operand, within)
            case tree.Binary(operator="+" | "-" | "*" | "/" | "Mod"):
                left = self._value(expression.left, within)
                right = self._value(expression.right, within)
                try:
                    if expression.operator == "Mod":
                        return math.fmod(int(left), int(right))
                    return float(_OPERATORS[expression.operator](left, right))
                except (ArithmeticError, ValueError):
                    raise _NotConstant(expression.span, "This division has no value") from None
            case tree.Name():
                return float(self._named(expression.span, within))
        raise _NotConstant(expression.span, "The value of an Enum member cannot use this")

    def _named(self, span: Span, within: Enum | Global) -> int:
        session, folded = self._session, span.text.lower()
        variables = session.model.variables
        own = variables.get(f"{within.name.lower()}.{folded}")
        found = own or visible(variables, folded, within.module)
        if found is not None:
            session.check_access(found, within.module, span)
            if isinstance(within, Enum):
                session.refer_path(span, found)
        if isinstance(found, EnumMember):
            return found.value
        if found is None or found.position >= within.position or not found.binding.constant:
            raise _NotConstant(span, f"`{span.text}` is neither an earlier member nor a constant")
        value, length = self._constants.get(found) or self._constant(found, span)
        if length > MAX_DEPENDENCIES:
            raise _too_long(span)
        if self._chain:
            self._chain[-1] = max(self._chain[-1], length)
        return value

    def _constant(self, constant: Global, use: Span) -> tuple[int, int]:
        expression = constant.declaration.value
        if constant.binding.type not in (VARIANT, "integer") or expression is None:
            raise _NotConstant(use, f"`{constant.name}` is not an Integer")
        if len(self._chain) >= MAX_DEPENDENCIES:
            raise _too_long(use)
        if constant in self._broken:
            raise self._broken[constant].with_traceback(None)
        self._chain.append(0)
        try:
            value = _whole(self._value(expression, constant), use)
        except _NotConstant as mistake:
            self._broken[constant] = mistake
            raise
        finally:
            length = self._chain.pop() + 1
        self._constants[constant] = value, length
        return value, length


def _too_long(span: Span) -> _NotConstant:
    return _NotConstant(span, f"This depends on a chain of more than {MAX_DEPENDENCIES} constants")


def _whole(value: float, span: Span) -> int:
    if not -(2**31) <= value < 2**31:
        raise _NotConstant(span, "This value does not fit the 32 bits of an Integer")
    if value != int(value):
        raise _NotConstant(span, f"This is {value:g}, which is not a whole number")
    return int(value)
