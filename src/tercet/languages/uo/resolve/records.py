"""Resolves and checks the members of structures and classes."""

from tercet.languages.uo.resolve import signatures
from tercet.languages.uo.resolve.model import Field, Procedure, Property, Record
from tercet.languages.uo.resolve.session import Session
from tercet.languages.uo.syntax import tree

MAX_RECORDS = 256
"""Structures, and as many classes."""
MAX_MEMBERS = 256
"""Fields and properties in one type, and as many methods."""
MAX_CONTAINMENT = 32


def add_members(session: Session, record: Record) -> None:
    syntax = record.syntax
    for item in syntax.members:
        if syntax.structure and (item.private or not isinstance(item, tree.Field)):
            message = "A Structure holds only public fields"
            session.error("bad-member", message, item.name, "Make it a `Class`")
            continue
        member = _member(session, record, item)
        folded = item.name.value.lower()
        if isinstance(member, Procedure) and folded == "new":
            _add_constructor(session, record, member)
        elif record.members.setdefault(folded, member) is member and folded != "me":
            session.model.owners.setdefault(folded, []).append(record)
        else:
            message = f"`{item.name.value}` already means something in `{record.name}`"
            session.error("duplicate-name", message, item.name, "Choose another name")
    methods = sum(isinstance(item, tree.Procedure) for item in syntax.members)
    if syntax.structure and not syntax.members:
        session.error("bad-structure", f"`{record.name}` has no fields", syntax.name, "Add one")
    elif max(methods, len(syntax.members) - methods) > MAX_MEMBERS:
        what = "methods" if methods > MAX_MEMBERS else "fields and properties"
        message = f"`{record.name}` has more than {MAX_MEMBERS} {what}"
        session.error("too-many", message, syntax.name, "Split it in two")


def _member(session: Session, record: Record, item: tree.Item) -> Field | Property | Procedure:
    if isinstance(item, tree.Procedure):
        session.model.bodies.append(signatures.procedure(session, item, record))
        return session.model.bodies[-1]
    assert isinstance(item, tree.Field | tree.Property)
    session.check_name(item.name)
    name = signatures.full_name(item, record)
    symbol = signatures.symbol_for(session, item, "field", record, item.span.to(item.type))
    symbol.signature = symbol.signature.partition("\n")[0]
    type_ = session.known_type(item.type, record.module, symbol)
    hidden_by_default = isinstance(item, tree.Field) and not record.syntax.structure
    private = item.private or (hidden_by_default and not item.public)
    symbol.exported = not private
    if isinstance(item, tree.Field):
        return Field(name, record.module, private, symbol, type_, read_only=False)
    if not item.getter and not item.setter and item.readable:
        return Field(name, record.module, private, symbol, type_, read_only=not item.writable)
    found = Property(name, record.module, private, symbol, None, None)
    _add_accessors(session, record, item, found, type_)
    return found


def _add_accessors(
    session: Session, record: Record, syntax: tree.Property, found: Property, type_: str
) -> None:
    if (bool(syntax.getter), bool(syntax.setter)) != (syntax.readable, syntax.writable):
        fix = "Give it `Get` and `Set`, or `Get` and `ReadOnly`, or `Set` and `WriteOnly`"
        message = f"The accessors of `{syntax.name.value}` do not agree with its header"
        session.error("bad-member", message, syntax.name, fix)
    if syntax.getter:
        syntax.getter.type = syntax.type
        found.getter = signatures.procedure(session, syntax.getter, record, found.symbol)
        session.model.bodies.append(found.getter)
    if syntax.setter:
        found.setter = signatures.procedure(session, syntax.setter, record, found.symbol)
        session.model.bodies.append(found.setter)
        taken = [(p.syntax.mode, p.info.optional, p.info.type) for p in found.setter.parameters]
        if taken != [("ByVal", False, type_)]:
            message = "`Set` takes one `ByVal` parameter, of the property's type"
            fix = f"Write `Set(ByVal value As {syntax.type.value})`"
            session.error("bad-member", message, syntax.setter.header, fix)


def _add_constructor(session: Session, record: Record, constructor: Procedure) -> None:
    syntax = constructor.syntax
    if record.constructor is not None:
        message = f"`{record.name}` already has a constructor"
        session.error("bad-member", message, syntax.name, "Keep one, with `Optional` parameters")
    elif syntax.kind != "Sub" or syntax.private:
        session.error("bad-member", "A constructor is a `Public Sub New`", syntax.header)
    record.constructor = record.constructor or constructor


def check_records(session: Session) -> None:
    """Refuse too many types, and structures that hold classes, themselves or too many levels."""
    records = {record.name: record for record in session.model.records}
    for structure in (True, False):
        alike = [record for record in records.values() if record.syntax.structure == structure]
        if len(alike) > MAX_RECORDS:
            message = (
                f"A program has at most {MAX_RECORDS} {'structures' if structure else 'classes'}"
            )
            session.error("too-many", message, alike[MAX_RECORDS].syntax.name)
            return
    inner: dict[Record, set[Record]] = {r: set() for r in records.values() if r.syntax.structure}
    for record, held in inner.items():
        for field in record.members.values():
            other = records.get(field.type) if isinstance(field, Field) else None
            if other in inner:
                held.add(other)
            elif other is not None and field.symbol.span is not None:
                message = "A field of a Structure cannot have a class as its type"
                session.error("bad-structure", message, field.symbol.span, "Write `As Object`")
    for _ in range(MAX_CONTAINMENT):
        inner = {record: held for record, held in inner.items() if not held.isdisjoint(inner)}
    for record in list(inner)[:1]:
        message = (
            f"`{record.name}` holds itself, or more than {MAX_CONTAINMENT} levels of structures"
        )
        session.error("bad-structure", message, record.syntax.name, "Make one field `As Object`")
