"""The functions and tasks that a program declares, and their overloads."""

from tercet.ir.ops import Module
from tercet.languages.aukimi.outline import LIFECYCLE, Callee
from tercet.languages.aukimi.resolve.records import Types
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.lexer import SIGILS, function_key, is_appgamekit
from tercet.languages.contract import Context
from tercet.source.diagnostics import Fix
from tercet.source.symbols import Symbol


class Signature:
    def __init__(self, declaration: tree.Function, types: Types, module: Module) -> None:
        self.declaration = declaration
        self.parameters = declaration.parameters or []
        self.types = [types.resolve(parameter.type, "parameter") for parameter in self.parameters]
        self.result = types.resolve(declaration.result, "return")
        fixed = [parameter for parameter in self.parameters if not parameter.variadic]
        # With a header that could not be read, it takes anything, so that no call is blamed.
        variadic = len(fixed) < len(self.parameters) or declaration.parameters is None
        if len(fixed) < len(self.parameters):
            self.types[-1] = self.types[-1].array
        # A frame from before an edit calls the new version only if it passes the same way.
        passing = ["ref" if parameter.by_reference else "_" for parameter in fixed]
        name = declaration.name
        self.name_key = name.key if is_appgamekit(name.span.source) else function_key(name.key)
        key = f"{self.name_key}({','.join(passing + ['...'] * variadic)})"
        self.callee = Callee(
            key,
            name.text.rstrip(SIGILS),
            sum(not parameter.optional for parameter in fixed),
            tuple(parameter.by_reference for parameter in fixed),
            variadic,
        )
        self.function = module.add_function(key, name.text, declaration.header)
        self.symbol: Symbol | None = None


class Functions:
    def __init__(
        self, context: Context, declarations: list[tree.Function], types: Types, module: Module
    ) -> None:
        self._report = context.report
        self.all = [Signature(declaration, types, module) for declaration in declarations]
        self.by_name: dict[str, list[Signature]] = {}
        self.lifecycle: dict[str, Signature] = {}
        self.references: dict[str, set[int]] = {}
        """For each name, the positions at which some version takes a place."""
        for signature in self.all:
            self._add(signature)
            if context.symbols is not None:
                signature.symbol = context.symbols.declare(_symbol(signature, types))
                self._warn(signature)

    def _add(self, signature: Signature) -> None:
        name, callee = signature.declaration.name, signature.callee
        key = signature.name_key
        versions = self.by_name.setdefault(key, [])
        positions = self.references.setdefault(key, set())
        positions.update(at for at, by_reference in enumerate(callee.by_reference) if by_reference)
        role = None if signature.declaration.is_task else LIFECYCLE.get(key)
        if role in self.lifecycle and not versions and is_appgamekit(name.span.source):
            # To AppGameKit, `Update` and `OnUpdate` are two ordinary names.
            role = None
        if role and self.lifecycle.setdefault(role, signature) is not signature:
            first = self.lifecycle[role].declaration.name
            message = f"BASIC lifecycle function cannot be overloaded: {name.text}"
            fix = Fix(f"Merge it into `{first.text}`, at {first.span}")
            self._report.error("lifecycle-overload", message, name.span, fix)
        elif other := next((other for other in versions if _overlap(other, signature)), None):
            if None not in (other.declaration.parameters, signature.declaration.parameters):
                count = max(callee.required, other.callee.required)
                fix = Fix(
                    f"A call with {count} argument(s) would also fit the one at "
                    f"{other.declaration.name.span}: rename one, or change its parameters"
                )
                message = f"Ambiguous BASIC overload: {callee.name}"
                self._report.error("ambiguous-overload", message, name.span, fix)
            return
        if not role or not versions:
            versions.append(signature)

    def _warn(self, signature: Signature) -> None:
        warn, name = self._report.warn, signature.declaration.name
        if LIFECYCLE.get(function_key(name.key)) in ("lateUpdate", "onDestroy"):
            message = f"Tercet calls `{name.text}`, but the aukimi editor does not"
            warn("home-differs", message, name.span)
        for parameter in signature.parameters:
            text, span = parameter.name.text, parameter.name.span
            if parameter.by_reference and text[-1] in SIGILS:
                message = "A sigil on a REF parameter works here, but not in aukimi itself"
                warn("home-differs", message, span, Fix(f"Rename it to `{text[:-1]}`"))
            untyped = parameter.type is None and parameter.default is None
            if parameter.optional and untyped and text.endswith("$"):
                message = f'When it is left out, `{text}` is 0, not ""'
                fix = Fix('Give it the default ""', span, f'{text} = ""')
                warn("optional-sigil", message, span, fix)


def _overlap(first: Signature, second: Signature) -> bool:
    one, other = first.callee, second.callee
    return max(one.required, other.required) <= min(one.most, other.most)


def _symbol(signature: Signature, types: Types) -> Symbol:
    declaration = signature.declaration
    name = declaration.name
    symbol = Symbol(
        name.text,
        "function",
        name.span,
        declaration.span,
        signature=" ".join(declaration.header.text.split()),
        parameters=tuple(" ".join(p.span.text.split()) for p in signature.parameters),
        exported=function_key(name.key) in LIFECYCLE,
    )
    return types.describe(symbol, signature.result)
