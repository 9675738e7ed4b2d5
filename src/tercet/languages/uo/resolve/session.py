"""What the parts of the resolver share: the model, and the ways to report and to index."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from tercet.languages.contract import Context
from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.library import METHODS, Builtin
from tercet.languages.uo.resolve.commands import Commands
from tercet.languages.uo.resolve.model import VARIANT, Entity, Model, Record, visible
from tercet.languages.uo.syntax.tree import Failure
from tercet.languages.uo.values.conversions import SCALAR_TYPES
from tercet.source.diagnostics import Fix, respelling
from tercet.source.scanner import Token
from tercet.source.symbols import Symbol
from tercet.source.text import Span

# A spelling hint takes milliseconds, and a file that loads may hold any number of unknown names.
_MAX_HINTS = 50
_MAX_DOC_LINES = 20
_COMMENT = r"\s*(?:[#;']+|//+|(?i:rem)\b) ?(.*)"
TYPE_NAMES = ("Integer", "Double", "String", "Boolean", "Object", "Variant")
_MAKERS = {"CreateTimer": "ScriptTimer", "Delay": "ScriptTask"}
_OBJECT_TYPES = ("list", "dictionary", "file", "memorystream", "array", "exception", "task")


class Session:
    def __init__(self, context: Context, dialect: Dialect) -> None:
        self.dialect = dialect
        self.host = context.host
        self.report = context.report
        self.index = context.symbols
        self.model = Model()
        self._hints = 0
        self._builtins: dict[str, Symbol] = {}
        self._foreign: set[Symbol] = set()

    @cached_property
    def commands(self) -> Commands:
        return Commands(self.host)

    # Reporting

    def error(self, code: str, message: str, span: Span, fix: Fix | str | None = None) -> Failure:
        self.report.error(code, message, span, Fix(fix) if isinstance(fix, str) else fix)
        return Failure(span)

    def warn(self, code: str, message: str, span: Span, fix: Fix | str | None = None) -> None:
        """Say something that only a tool wants to hear."""
        if self.index is not None:
            self.report.warn(code, message, span, Fix(fix) if isinstance(fix, str) else fix)

    def doomed(self, code: str, message: str, span: Span, fix: Fix | None = None) -> Failure:
        """Give what fails when it is reached, though the program loads."""
        self.warn(code, message, span, fix)
        return Failure(span, message, fix.message if fix else "")

    def unresolved(self, code: str, message: str, span: Span, fix: Fix | None = None) -> Failure:
        """Report a call that has no target, which a forgiving dialect loads all the same."""
        return (self.doomed if self.dialect.forgiving else self.error)(code, message, span, fix)

    def respell(self, span: Span, candidates: Callable[[], Iterable[str]]) -> Fix | None:
        self._hints += 1
        return respelling(span.text, span, candidates()) if self._hints <= _MAX_HINTS else None

    def check_access(self, entity: Entity, module: str, span: Span) -> None:
        if entity.private and entity.module != module:
            message = f"`{entity.name}` is Private to its module"
            self.error("private-member", message, span, "Declare it `Public` to use it here")

    # Indexing

    def declare(self, symbol: Symbol) -> Symbol:
        if self.index is not None:
            self.index.declare(symbol)
            if symbol.span is not None and symbol.kind != "parameter":
                symbol.doc = _comment_above(symbol.span)
        return symbol

    def refer(self, span: Span | None, symbol: Symbol | None, *, writes: bool = False) -> None:
        if self.index is None or span is None or symbol is None:
            return
        if symbol.span is None and symbol not in self._foreign:
            self._foreign.add(symbol)
            self.index.declare(symbol)
        self.index.refer(span, symbol, writes=writes)

    def builtin_symbol(self, builtin: Builtin) -> Symbol:
        if builtin.name not in self._builtins:
            symbol = self._builtins[builtin.name] = builtin.symbol()
            if (made := _MAKERS.get(builtin.name, builtin.name)) in METHODS:
                symbol.type = Symbol(made, "type")
        return self._builtins[builtin.name]

    def refer_path(self, span: Span, entity: Entity, *, writes: bool = False) -> None:
        """Index a name that may have its module, and its Enum, in front."""
        if self.index is None:
            return
        symbol: Symbol | None = entity.symbol
        end = span.end
        while symbol is not None and end - len(symbol.name) >= span.start:
            self.refer(Span(span.source, end - len(symbol.name), end), symbol, writes=writes)
            end -= len(symbol.name) + 1
            symbol, writes = symbol.parent, False

    # Types

    def type_of(self, name: Token | None, module: str, holder: Symbol | None = None) -> str | None:
        """Return the key of the type that an `As` names, or `None` if there is no such type."""
        if name is None:
            return VARIANT
        folded = name.value.lower()
        if folded in SCALAR_TYPES:
            return SCALAR_TYPES[folded]
        found = visible(self.model.types, folded, module)
        if found is None:
            return None
        self.check_access(found, module, name)
        self.refer_path(name, found)
        if holder is not None:
            holder.type = found.symbol
        return found.name if isinstance(found, Record) else "integer"

    def known_type(self, name: Token | None, module: str, holder: Symbol | None = None) -> str:
        key = self.type_of(name, module, holder)
        if key is None and name is not None:
            self.error("bad-type", f"`{name.value}` is not a type", name, self._type_advice(name))
        return key or VARIANT

    def variable_type(self, name: Token | None, module: str, holder: Symbol) -> str | Failure:
        """An unknown type on a variable fails only when its declaration runs."""
        key = self.type_of(name, module, holder)
        if key is not None or name is None:
            return key or VARIANT
        refuse = self.error if name.value.lower() == "task" else self.doomed
        return refuse("bad-type", f"`{name.value}` is not a type", name, self._type_advice(name))

    def _type_advice(self, name: Token) -> Fix | None:
        if name.value.lower() in _OBJECT_TYPES:
            # A function that gives a `Task` may lack its `Async` instead.
            return Fix("Write `As Object`", name, "Object", safe=name.value.lower() != "task")
        own = self.model.types.values()
        return self.respell(name, lambda: (*TYPE_NAMES, *(type_.name for type_ in own)))

    def check_name(self, name: Token, *, dots: bool = False) -> None:
        """Refuse a name that nothing may be declared under."""
        if self.dialect.old_spelling:
            return
        if name.value.lower() in ("true", "false", "rem"):
            self.error(
                "bad-name", f"`{name.value}` cannot be declared", name, "Choose another name"
            )
        elif "." in name.value and not dots:
            fix = Fix("Use `_` instead", name, name.value.replace(".", "_"))
            self.error("bad-name", "A declared name cannot hold a dot", name, fix)


def _comment_above(name: Span) -> str:
    lines: list[str] = []
    for number in range(name.line - 1, max(name.line - 1 - _MAX_DOC_LINES, 0), -1):
        start, end = name.source.line_starts[number - 1 : number + 1]
        comment = re.match(_COMMENT, name.source.text[start : min(end - 1, start + 200)])
        if comment is None:
            break
        lines.append(comment[1].rstrip())
    return "\n".join(reversed(lines))
