"""Decides which variable each name in each body is."""

from tercet.languages.aukimi.resolve.functions import Functions, Signature
from tercet.languages.aukimi.resolve.implied import undeclared_type
from tercet.languages.aukimi.resolve.records import Types
from tercet.languages.aukimi.resolve.survey import Survey, Use
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.constants import PREDEFINED
from tercet.languages.aukimi.syntax.lexer import function_key, is_appgamekit
from tercet.languages.aukimi.values.types import INTEGER, NUMBER, STRING, ArrayType, Type
from tercet.languages.contract import Context
from tercet.source.diagnostics import Fix, respelling
from tercet.source.limits import MAX_ERRORS
from tercet.source.symbols import Symbol


class Variable:
    __slots__ = (
        "by_reference", "early", "from_start", "guarded", "is_global", "name", "owns", "placed",
        "reach", "settled", "symbol", "type", "written",
    )  # fmt: skip

    def __init__(self, name: tree.Name, *, is_global: bool) -> None:
        self.name = name
        self.is_global = is_global
        self.type = undeclared_type(name)
        self.settled = False
        """Whether a declaration has given the type."""
        self.reach = ""
        """For a top-level one: `GLOBAL` if functions assign it too, or `LOCAL`."""
        self.from_start = False
        """Whether a top-level one exists before any line has run."""
        self.guarded = False
        """Whether reading a local one before its first store is an error."""
        self.by_reference = False
        self.owns = True
        """Whether nothing else holds its value, which an untyped parameter shares."""
        self.written = self.early = self.placed = False
        self.symbol: Symbol | None = None


class Scope:
    def __init__(self, survey: Survey, signature: Signature | None) -> None:
        self.survey = survey
        self.signature = signature
        self.variables: dict[str, Variable] = {}
        """Each variable that the body names, its own or not."""


class Scopes:
    def __init__(
        self, context: Context, program: tree.Root, types: Types, functions: Functions
    ) -> None:
        self._context = context
        self._report = context.report
        self._explicit = program.explicit
        self._types = types
        self._functions = functions
        self.namespaces = {key.partition(".")[0] for key in context.host.functions if "." in key}
        self.globals: dict[str, Variable] = {}
        self.top = self._scope(None, program.statements)
        self.bodies = [self._scope(each, each.declaration.body) for each in functions.all]
        for scope in (self.top, *self.bodies):
            self._declare_all(scope)
        for key, use in self.top.survey.uses.items():
            self._bind_at_top(key, use)
        for scope in self.bodies:
            for key, use in scope.survey.uses.items():
                self._bind_in_function(scope, key, use)
        if context.symbols is not None:
            for scope in (self.top, *self.bodies):
                for variable in scope.variables.values():
                    if variable.symbol is None:
                        variable.symbol = context.symbols.declare(self._symbol(variable, scope))

    def _scope(self, signature: Signature | None, body: tree.Block) -> Scope:
        survey = Survey(self._report, self._functions.references)
        return Scope(survey.body(signature.parameters if signature else (), body), signature)

    # Declarations

    def _declare_all(self, scope: Scope) -> None:
        if scope.signature is not None:
            self._declare_parameters(scope, scope.signature)
        for key, use in scope.survey.uses.items():
            for declaration in use.declarations:
                variable = scope.variables.get(key)
                shared = declaration.reach == "GLOBAL" or (
                    declaration.form == "dim"
                    and not declaration.reach
                    and (variable is None or variable.is_global)
                )
                is_global = shared or scope is self.top
                if variable is None:
                    variable = self._add(scope, declaration.name, is_global=is_global)
                elif variable.is_global != is_global:
                    message = f"`{declaration.name.text}` is declared both shared and local here"
                    fix = Fix("Rename one of them")
                    self._report.error("redeclared", message, declaration.name.span, fix)
                if shared or not variable.reach:
                    variable.reach = "GLOBAL" if shared else declaration.reach
                variable.from_start |= declaration.reach == "GLOBAL" and scope is not self.top
                variable.written = True
                self._settle(variable, declaration)

    def _add(self, scope: Scope, name: tree.Name, *, is_global: bool) -> Variable:
        variable = Variable(name, is_global=is_global)
        if is_global:
            variable = self.globals.setdefault(name.key, variable)
        scope.variables[name.key] = variable
        return variable

    def _declare_parameters(self, scope: Scope, signature: Signature) -> None:
        for parameter, kind in zip(signature.parameters, signature.types, strict=True):
            name = parameter.name
            if name.key in scope.variables:
                message = f"There is already a parameter called `{name.text}`"
                self._report.error("duplicate", message, name.span, Fix("Rename one of them"))
                continue
            variable = self._add(scope, name, is_global=False)
            variable.type, variable.settled, variable.written = kind, True, True
            variable.by_reference = parameter.by_reference
            variable.owns = parameter.type is not None and not parameter.by_reference
            # Only the default of an earlier parameter can read it early.
            variable.guarded = scope.survey.uses[name.key].early

    def _settle(self, variable: Variable, declaration: tree.Declare) -> None:
        name, written = declaration.name, declaration.type
        role = "variable" if declaration.form in ("variable", "dim") else "element"
        kind = self._types.resolve(written, role, undeclared_type(name))
        if role == "element":
            kind = kind.list_of if declaration.form == "list" else kind.map_of
            if written is not None and written.bounds:
                fix = Fix("Write `[]`, and set `.length` of each element")
                message = "An element's array cannot have bounds"
                self._report.error("syntax", message, written.bounds[0].span, fix)
        elif written is None:
            return
        if not variable.settled:
            variable.type, variable.settled = kind, True
        elif kind is not variable.type and not _resizes(declaration, variable.type):
            message = f"`{name.text}` is already declared as `{variable.type.name}`"
            fix = Fix(f"Give it the type that it has at {variable.name.span}, or another name")
            self._report.error("redeclared", message, name.span, fix)

    # Names that a body does not declare

    def _bind_at_top(self, key: str, use: Use) -> None:
        variable = self.globals.get(key)
        if variable is None:
            if not self._is_variable(key, use):
                return
            self._check_implicit(self.top, use)
            variable = self._add(self.top, use.first, is_global=True)
            variable.from_start = use.assignment is None and not use.placed
        self.top.variables[key] = variable
        variable.early = use.early
        _note(variable, use)

    def _bind_in_function(self, scope: Scope, key: str, use: Use) -> None:
        variable = scope.variables.get(key)
        outer = self.globals.get(key)
        if variable is None and outer and _reaches(use, outer):
            variable = scope.variables[key] = outer
        if variable is None:
            if outer is None and not self._is_variable(key, use):
                return
            self._check_implicit(scope, use)
            variable = self._add(scope, use.first, is_global=False)
            hides = outer is not None and outer.reach == "LOCAL"
            variable.guarded = hides and not is_appgamekit(use.first.span.source)
        if not variable.is_global:
            variable.early, variable.placed = use.early, use.placed
        _note(variable, use)

    def _is_variable(self, key: str, use: Use) -> bool:
        if not use.named or key in self._context.host.variables:
            return False
        if use.assignment is not None or use.placed:
            return True
        return not (
            key in PREDEFINED
            or function_key(key) in self._functions.by_name
            or key in self.namespaces
        )

    def _check_implicit(self, scope: Scope, use: Use) -> None:
        """Report what there is to say of a variable that its use declares."""
        unreadable = scope.signature and scope.signature.declaration.parameters is None
        if use.counts or unreadable:
            return
        name = use.assignment or use.first
        outer = self.globals.get(name.key)
        share = Fix(f"To share it, declare it at the top level as `GLOBAL {name.text}`")
        if self._explicit:
            fix = share if outer else self._respelling(scope, name)
            fix = fix or Fix(f"Declare it with `LOCAL {name.text}` or `GLOBAL {name.text}`")
            self._report.error("undeclared", f"`{name.text}` is not declared", name.span, fix)
        elif self._context.symbols is None:
            return
        elif outer is not None:
            # Every function of AppGameKit has its own names, and a working value shares nothing.
            if is_appgamekit(name.span.source) and use.read and not use.early:
                return
            verb = "assigns" if use.assignment else "reads"
            message = f"This {verb} the function's own `{name.text}`, not the top-level one"
            fix = Fix(f"{share.message}; or else say `LOCAL {name.text}` here")
            self._report.warn("local-copy", message, name.span, fix)
        elif use.assignment is None and not use.placed:
            message = f"Nothing assigns `{name.text}`, so it always has its default value"
            self._report.warn("never-assigned", message, name.span, self._respelling(scope, name))

    def _respelling(self, scope: Scope, name: tree.Name) -> Fix | None:
        # A hint takes time for each name of the program, and warnings have no limit.
        if len(self._report.diagnostics) >= MAX_ERRORS:
            return None
        known = (v for table in (scope.variables, self.globals) for v in table.values())
        return respelling(name.text, name.span, (v.name.text for v in known if v.written))

    def _symbol(self, variable: Variable, scope: Scope) -> Symbol:
        name, kind = variable.name, variable.type
        symbol = self._types.describe(Symbol(name.text, "variable", name.span, name.span), kind)
        symbol.signature = name.text if kind.untyped else f"{name.text} AS {kind.name}"
        if variable.reach:
            symbol.signature = f"{variable.reach} {symbol.signature}"
        if scope.signature is not None and not variable.is_global:
            symbol.parent, symbol.scope = scope.signature.symbol, scope.signature.declaration.span
            if name.span.start < scope.signature.declaration.header.end:
                symbol.kind = "parameter"
        return symbol


def _reaches(use: Use, outer: Variable) -> bool:
    """Whether a name that a function does not declare means the top-level variable."""
    if outer.reach == "GLOBAL" or use.assignment is not None:
        return outer.reach == "GLOBAL"
    # AppGameKit gives the function a new number or string. It refuses a field or an index of that.
    apart = is_appgamekit(use.first.span.source) and is_appgamekit(outer.name.span.source)
    return not (apart and use.named and outer.type in (INTEGER, NUMBER, STRING))


def _note(variable: Variable, use: Use) -> None:
    variable.written |= use.assignment is not None or use.placed


def _resizes(declaration: tree.Declare, kind: Type) -> bool:
    """Whether it is a `DIM` that does not repeat the type of the array, but has its shape."""
    written = declaration.type
    if declaration.form != "dim" or written is None or written.name is not None:
        return False
    for _ in range(written.dimensions):
        if not isinstance(kind, ArrayType):
            return False
        kind = kind.element
    return True
