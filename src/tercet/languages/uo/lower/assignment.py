"""Lowers assignments, so that a string that is appended to, or an Array, grows in place."""

from tercet.ir.ops import Block, Constant, Operand
from tercet.languages.uo.lower.expressions import ExpressionLowerer
from tercet.languages.uo.lower.places import Place
from tercet.languages.uo.lower.variables import UNIT
from tercet.languages.uo.resolve import bound
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.tree import Expr
from tercet.languages.uo.values import arrays, operators
from tercet.runtime.kinds import NONE, STR
from tercet.source.text import Span


def assign(frame: ExpressionLowerer, statement: tree.Assign) -> None:
    target, b = statement.target, frame.b
    if statement.operator:
        place = frame.place(target)
        old, more = place.read(), frame.value(statement.value)
        b.span = statement.span
        if statement.operator == "+" and place.holds_text and not _is_number(statement.value):
            place.append(old, more)
        else:
            place.write(b.apply(operators.ARITHMETIC[statement.operator], old, more))
        return
    terms = appended(target, statement.value)
    # The receiver of a member is evaluated before the value, and the index of an element after it.
    early = None if isinstance(target, tree.Index) else frame.place(target)
    if isinstance(statement.value, bound.NewArray) and early and early.untyped:
        _redim(frame, statement.value, early)
    elif terms and (early is None or early.holds_text):
        _append(frame, statement, early, terms)
    else:
        value = frame.value(statement.value)
        (early or frame.place(target)).write(value)


def _redim(frame: ExpressionLowerer, array: bound.NewArray, place: Place) -> None:
    if array.preserved is None or len(array.bounds) > 1:
        place.write(frame.value(array))
        return
    b, last = frame.b, frame.value(array.bounds[0])
    old, anew, in_place, done = frame.preserved(array.preserved), Block(), Block(), Block()
    b.span = array.span
    length = b.apply(arrays.reserve_slots, old, last)
    b.test(length, NONE, anew, in_place)
    b.place(in_place)
    place.let_go()
    cell = frame.filled_cell(0, old)
    with b.unbroken():
        place.write(UNIT)
        place.write(b.apply(arrays.resized, cell, length))
    b.jump(done)
    b.place(anew)
    b.span = array.span
    place.write(b.apply(arrays.preserve, old, last))
    b.place(done)


def appended(target: Expr, value: Expr) -> list[Expr]:
    """Return `[x, a, b]` for `x = x + a + b`, unless that plainly adds numbers."""
    terms = []
    while isinstance(value, tree.Binary) and value.operator == "+":
        terms.append(value.right)
        value = value.left
    if not terms or not _same_place(target.span, value.span) or any(map(_is_number, terms)):
        return []
    return [value, *reversed(terms)]


def _same_place(one: Span, other: Span) -> bool:
    text = one.text.lower()
    return "(" not in text and text == other.text.lower()


def _is_number(expression: Expr) -> bool:
    match expression:
        case tree.Constant():
            return not isinstance(expression.value, str)
        case tree.Binary():
            return expression.operator != "+"
        case bound.LibraryCall(primitive=primitive):
            return isinstance(primitive.returns, int) and not primitive.returns & STR
    return isinstance(expression, tree.Unary)


def _append(
    frame: ExpressionLowerer, statement: tree.Assign, place: Place | None, terms: list[Expr]
) -> None:
    b, old = frame.b, frame.value(terms[0])
    if len(terms) == 2:
        more = frame.value(terms[1])
        place = place or frame.place(statement.target)
        b.span = statement.value.span
        place.append(old, more)
        return
    # For a string, the other terms are joined first. Numbers are still added from the left.
    start, text, summing = b.variable(), Block(), Block()
    b.move(start, old)
    b.test(start, STR, text, summing)
    b.place(text)
    b.move(start, Constant(""))
    b.place(summing)
    total: Operand = start
    for term in terms[1:]:
        value = frame.value(term)
        b.span = statement.value.span
        total = b.apply(operators.add, total, value)
    place = place or frame.place(statement.target)
    joined, summed, done = Block(), Block(), Block()
    b.test(old, STR, joined, summed)
    b.place(joined)
    place.append(old, total)
    b.jump(done)
    b.place(summed)
    place.write(total)
    b.place(done)
