"""Collects all that a program declares outside its procedures, so that order does not matter."""

from collections.abc import Container, Iterator
from contextlib import contextmanager

from tercet.languages.uo.library import BUILTINS
from tercet.languages.uo.resolve import records, signatures
from tercet.languages.uo.resolve.enums import EnumFolder
from tercet.languages.uo.resolve.model import (
    VARIANT,
    Binding,
    Entity,
    Enum,
    Global,
    Module,
    Procedure,
    Record,
)
from tercet.languages.uo.resolve.session import Session
from tercet.languages.uo.resolve.signatures import full_name, module_of, symbol_for
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.quarantine import Quarantine
from tercet.languages.uo.values.conversions import SCALAR_TYPES
from tercet.source.diagnostics import Fix
from tercet.source.symbols import SymbolKind

MAX_EXTERNALS = 256


@contextmanager
def quarantined(session: Session, syntax: tree.Procedure) -> Iterator[None]:
    """Charge errors to that procedure alone, if the dialect forgives them."""
    if not session.dialect.forgiving:
        yield
        return
    report = session.report
    session.report = quarantine = Quarantine.of_procedure(report, syntax.name)
    quarantine.fault = syntax.fault
    yield
    session.report, syntax.fault = report, quarantine.fault


class Collector:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._model = session.model
        self._keys: dict[str, Procedure] = {}

    def collect(self, items: list[tree.Item]) -> None:
        session, model = self._session, self._model
        members = list(self._flatten(items))
        # Types come first, since any header may name one.
        for position, (item, module) in enumerate(members):
            if isinstance(item, tree.Enum | tree.Record):
                self._add_type(item, module, position)
        for position, (item, module) in enumerate(members):
            if isinstance(item, tree.Global):
                self._add_global(item, module, position)
            elif isinstance(item, tree.Procedure):
                with quarantined(session, item):
                    procedure = signatures.procedure(session, item, module)
                self._add_procedure(procedure)
        for item, module in members:
            if isinstance(item, tree.Event):
                event = signatures.event(session, item, module)
                if self._is_free(event, model.events, model.procedures, model.variables):
                    model.events[event.name.lower()] = event
            elif isinstance(item, tree.External):
                self._add_external(item, module)
        folder = EnumFolder(session)
        for found in model.types.values():
            if isinstance(found, Enum):
                self._is_free(found, model.variables)
                folder.fold(found)
            else:
                model.records.append(found)
                records.add_members(session, found)
        records.check_records(session)

    def _flatten(self, items: list[tree.Item]) -> Iterator[tuple[tree.Item, Module | None]]:
        session = self._session
        for item in items:
            if item.access is not None and item.private:
                fix = Fix("Remove it, or move the declaration into a `Module`", item.access, "")
                session.error(
                    "misplaced-private", "`Private` has no meaning here", item.access, fix
                )
                item.access = None
            if not isinstance(item, tree.Module):
                yield item, None
                continue
            symbol = symbol_for(session, item, "module", None, item.name)
            symbol.signature, symbol.exported = f"Module {item.name.value}", True
            module = Module(item.name.value, "", False, symbol)
            self._check_type_name(item)
            if self._is_free(module, self._model.modules):
                self._model.modules[module.name.lower()] = module
            yield from ((member, module) for member in item.items)

    def _is_free(self, entity: Entity, *tables: Container[str]) -> bool:
        free = not any(entity.name.lower() in table for table in tables)
        if not free and entity.symbol.span is not None:
            message = f"`{entity.name}` is declared twice"
            self._session.error(
                "duplicate-name", message, entity.symbol.span, "Rename or remove one"
            )
        return free

    def _check_type_name(self, item: tree.Item) -> None:
        name = item.name
        self._session.check_name(name)
        taken = name.value.lower() in SCALAR_TYPES and not isinstance(item, tree.Module)
        if taken or name.value.lower() == "uo":
            self._session.error("bad-name", f"`{name.value}` is taken", name, "Choose another name")

    def _add_type(
        self, item: tree.Enum | tree.Record, module: Module | None, position: int
    ) -> None:
        self._check_type_name(item)
        symbol = symbol_for(self._session, item, "type", module, item.name)
        common = (full_name(item, module), module_of(module), item.private, symbol)
        found: Enum | Record
        if isinstance(item, tree.Enum):
            found, keyword = Enum(*common, item, position), "Enum"
        else:
            found, keyword = Record(*common, item), "Structure" if item.structure else "Class"
        symbol.signature = f"{keyword} {found.name}"
        if self._is_free(found, self._model.types, self._model.modules):
            self._model.types[found.name.lower()] = found

    def _add_global(self, item: tree.Global, module: Module | None, position: int) -> None:
        session, model, declaration = self._session, self._model, item.declaration
        session.check_name(item.name)
        if module is not None and declaration.bounds:
            fix = "Hold it in a field: `Dim cells = MakeCells()`, with a Function that returns it"
            session.error("bad-module", "A module cannot declare an array", item.name, fix)
        constant = declaration.keyword == "Const"
        kind: SymbolKind = "constant" if constant else "variable"
        symbol = symbol_for(session, item, kind, module, item.span)
        symbol.signature = f"{declaration.keyword} {symbol.signature}"
        private = module is not None and not item.public
        found = Global(
            full_name(item, module), module_of(module), private, symbol, declaration, position
        )
        type_ = session.variable_type(declaration.type, found.module, symbol)
        if not isinstance(type_, str):
            declaration.value = type_
            type_ = VARIANT
        found.binding = Binding(type_, constant)
        model.globals.append(found)
        if session.dialect.forgiving or self._is_free(found, model.variables):
            model.variables[found.name.lower()] = found

    def _add_procedure(self, procedure: Procedure) -> None:
        session, name = self._session, procedure.syntax.name
        self._model.bodies.append(procedure)
        overloads = self._model.procedures.setdefault(procedure.name.lower(), [])
        earlier = self._keys.get(procedure.info.key)
        if earlier is not None:
            message = f"`{procedure.name}` is defined twice with as many parameters"
            if not session.dialect.forgiving:
                session.error("duplicate-name", message, name, "Rename or remove one")
                return
            fix = f"The one on line {name.line} wins: remove this one"
            session.warn("duplicate-name", message, earlier.syntax.name, fix)
            overloads.remove(earlier)
        overloads.append(procedure)
        self._keys[procedure.info.key] = procedure
        builtin = BUILTINS.get(procedure.name.lower()) if session.index else None
        if builtin and builtin.match(len(procedure.parameters), ()):
            message = f"A call of `{name.value}` reaches the built-in of that name, not this"
            session.warn("hidden-procedure", message, name, "Choose another name")

    def _add_external(self, item: tree.External, module: Module | None) -> None:
        model = self._model
        external = signatures.external(self._session, item, module)
        if self._is_free(external, model.externals, model.procedures, model.events):
            model.externals[external.name.lower()] = external
        if len(model.externals) == MAX_EXTERNALS + 1:
            message = f"A program has at most {MAX_EXTERNALS} `Declare` statements"
            self._session.error("too-many", message, item.name)
