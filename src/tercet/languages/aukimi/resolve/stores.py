"""Warns of stores that reach nothing: to a misspelt variable, or to a copy that is thrown away."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tercet.languages.aukimi.resolve.scopes import Scope, Scopes, Variable
from tercet.languages.aukimi.resolve.survey import Use
from tercet.languages.aukimi.resolve.walking import names_in, nodes, steps_of
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.lexer import SIGILS
from tercet.languages.aukimi.values.types import ArrayType, RecordType, Type
from tercet.source.diagnostics import Fix, Report, nearest
from tercet.source.limits import MAX_ERRORS

_CHANGING_METHODS = ("insert", "remove", "swap", "reverse", "sort", "insertsorted")


class _Store(NamedTuple):
    name: tree.Name
    steps: list[str | None]
    loop: int | None
    """Where the outermost loop around it starts."""


class _Uses:
    """The stores of one body, and its reads other than those that only feed the same variable."""

    def __init__(self, body: tree.Block) -> None:
        self.stores: defaultdict[str, list[_Store]] = defaultdict(list)
        self.reads: defaultdict[str, list[tree.Name]] = defaultdict(list)
        self.tests: set[int] = set()
        """The reads, by identity, that stand in a condition or in the head of a loop."""
        self.gives = False
        self._idle: set[int] = set()
        self._visit(body)

    def _visit(self, body: tree.Block) -> None:
        looped: dict[int, int] = {}
        for node in nodes(body):
            if isinstance(node, tree.Loop | tree.For | tree.ForEach) and id(node) not in looped:
                looped |= dict.fromkeys(map(id, nodes(node)), node.span.start)
            match node:
                case tree.Name() if id(node) not in self._idle:
                    self.reads[node.key].append(node)
                case tree.Assign():
                    # A literal is written over the elements that an array holds.
                    more = [None] if isinstance(node.value, tree.ArrayLiteral) else []
                    self._store(node, node.target, more, looped.get(id(node)))
                case tree.Call(owner=owner) if owner and node.name.key in _CHANGING_METHODS:
                    self._store(node, owner, ["length"], looped.get(id(node)))
                case tree.Declare():
                    self._idle.add(id(node.name))
                case tree.If():
                    self.tests.update(map(id, names_in([test for test, _ in node.arms])))
                case tree.For():
                    self.tests.update(map(id, names_in([node.first, node.last])))
                case tree.Leave():
                    self.gives |= node.value is not None

    def _store(
        self, node: object, place: tree.Expression, more: Sequence[str | None], loop: int | None
    ) -> None:
        name, steps = steps_of(place)
        if name is not None:
            self.stores[name.key].append(_Store(name, [*steps, *more], loop))
            self._idle.update(id(each) for each in names_in(node) if each.key == name.key)


def check_stores(scopes: Scopes, top: tree.Block, report: Report) -> None:
    bodies = {
        scope: _Uses(scope.signature.declaration.body if scope.signature else top)
        for scope in (scopes.top, *scopes.bodies)
    }
    read = {scope.variables.get(key) for scope, uses in bodies.items() for key in uses.reads}
    for scope, uses in bodies.items():
        for key, stores in uses.stores.items():
            variable = scope.variables.get(key)
            if variable is None or variable.symbol is None or key.startswith("_"):
                continue
            use = scope.survey.uses[key]
            implicit = variable.symbol.kind == "variable" and not use.declarations
            if implicit and variable.name is use.first and not use.counts:
                if use.early:
                    _check_spelling(scopes, scope, variable, report, read=variable in read)
            elif not variable.is_global and not scope.survey.jumps:
                _check_copy(variable, use, stores[-1], uses, report)


def _check_spelling(
    scopes: Scopes, scope: Scope, variable: Variable, report: Report, *, read: bool
) -> None:
    """The variable counts up from its default. That is as meant, unless nothing reads the count."""
    name = variable.name
    if len(report.diagnostics) >= MAX_ERRORS or (
        not variable.is_global and name.key in scopes.globals
    ):
        return
    tables = (scope.variables, scopes.globals)
    known = (each for table in tables for each in table.values())
    if read:
        # Then only swapped letters or a number's sigil tell: `name` and `names` may both be meant.
        key = name.key
        keys = [key[:at] + key[at : at + 2][::-1] + key[at + 2 :] for at in range(len(key) - 1)]
        keys = keys if len(key) > 3 else []
        keys += [] if "$" in key else [key.rstrip(SIGILS) + sigil for sigil in ("", *"#%&")]
        known = (table[key] for table in tables for key in keys if key in table)
    others = (each.name.text for each in known if each.written and each.name.key != name.key)
    if meant := nearest(name.text, others):
        message = f"`{name.text}` is a new variable, not `{meant}`"
        fix = Fix(f"Did you mean `{meant}`?", name.span, meant)
        report.warn("misspelt-name", message, name.span, fix)
    elif not read:
        message = f"The variable `{name.text}` is never read, except to change it"
        report.warn("unused-name", message, name.span, Fix("Remove it, or start its name with `_`"))


def _check_copy(variable: Variable, use: Use, last: _Store, uses: _Uses, report: Report) -> None:
    assert variable.symbol is not None
    name, is_parameter = last.name, variable.symbol.kind == "parameter"
    if variable.by_reference or variable.placed or not _is_within(variable.type, last.steps):
        return
    if not is_parameter and not last.steps:
        return
    # What starts empty here is no copy, and may be kept only to steer a loop.
    copied = is_parameter or use.assignment or any(each.value for each in use.declarations)
    for each in uses.reads.get(name.key, ()):
        again = last.loop is not None and each.span.start > last.loop
        if each.span.start > name.span.start or (
            again and (uses.gives or not copied or id(each) not in uses.tests)
        ):
            return
    if is_parameter:
        kind = "float" if variable.type.untyped else variable.type.name
        advice = f"To change the caller's, declare it as `{name.text} REF AS {kind}`"
    else:
        advice = "Assigning a record copies it: change the original, or store the copy back"
    message = f"This changes the function's own copy, `{name.text}`, which is not read again"
    report.warn("lost-write", message, name.span, Fix(advice))


def _is_within(kind: Type, steps: list[str | None]) -> bool:
    """Whether the steps stay inside a value of this kind, as they would not through a handle."""
    for step in steps:
        if isinstance(kind, RecordType) and step in kind.fields:
            kind = kind.fields[step].type
        elif isinstance(kind, ArrayType):
            kind = kind.element
        else:
            return False
    return True
