"""Warns where text is tested as if it were a number, as a serial from `UO.FindType` often is."""

from tercet.languages.uo.resolve import bound
from tercet.languages.uo.resolve.model import Local
from tercet.languages.uo.resolve.session import Session
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.tree import Expr
from tercet.runtime.kinds import ANY, STR
from tercet.source.diagnostics import Fix


class Conditions:
    """It is told of one procedure's stores and conditions, once they are resolved."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._holds_text: dict[Local, bool] = {}
        self._tested: list[Expr] = []

    def stored(self, local: Local, value: Expr | None) -> None:
        """`value` is `None` if it is not known."""
        if self._session.index is not None:
            is_text = value is not None and _gives_text(value)
            self._holds_text[local] = self._holds_text.get(local, True) and is_text

    def tested(self, condition: Expr) -> Expr:
        if self._session.index is not None:
            self._tested.append(condition)
        return condition

    def finish(self) -> None:
        pending, lenient = self._tested, self._session.dialect.text_serials
        while pending:
            node = pending.pop()
            if isinstance(node, tree.Group):
                pending.append(node.inner)
            elif isinstance(node, tree.Unary) and node.operator == "Not":
                pending.append(node.operand)
            elif isinstance(node, tree.Binary) and node.operator in ("=", "<>"):
                self._check_equality(node.left, node.right)
            elif isinstance(node, tree.Binary) and node.operator[0] in "AOX":
                pending += (node.left, node.right)
            elif not lenient and self._is_text(node):
                span, message = node.span, "This is text, which is true even when it is empty"
                fix = Fix('Compare it: `<> ""`', span, f'{span.text} <> ""')
                self._session.warn("text-as-condition", message, span, fix)

    def _check_equality(self, value: Expr, other: Expr) -> None:
        is_number = isinstance(other, tree.Constant) and not isinstance(other.value, str)
        if is_number and self._is_text(value):
            fix = Fix('Compare it with text, such as `""`')
            self._session.warn("never-equal", "Text never equals a number", other.span, fix)

    def _is_text(self, node: Expr) -> bool:
        if isinstance(node, bound.Use):
            local = node.local
            return node.sure and not local.lent and self._holds_text.get(local, False)
        return _gives_text(node)


def _gives_text(node: Expr) -> bool:
    if isinstance(node, bound.HostCall):
        return node.types is None and node.function.result.result(ANY) == STR
    if isinstance(node, bound.LibraryCall) and not node.random:
        return node.primitive.result(*[ANY] * len(node.order)) == STR
    return isinstance(node, tree.Constant) and isinstance(node.value, str)
