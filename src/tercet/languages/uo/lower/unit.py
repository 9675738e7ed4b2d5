"""What all the functions of one program share while they are lowered."""

from tercet.ir.ops import Module
from tercet.languages.contract import Context
from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.library import lenient
from tercet.languages.uo.lower.members import Members
from tercet.languages.uo.resolve.model import (
    Field,
    Global,
    Local,
    Model,
    Procedure,
    Property,
    Record,
)
from tercet.languages.uo.values import arrays, operators, records


class Unit:
    def __init__(self, model: Model, dialect: Dialect, context: Context) -> None:
        self.model = model
        self.module = Module(context.size, debugging=context.debugging)
        self.types = records.Types()
        for record in model.records:
            self._add_type(record)
        self.members = Members(self.types, context.host.members)
        self.host_members = {name.lower() for name in context.host.members}
        serials = dialect.text_serials
        structures = any(record.syntax.structure for record in model.records)
        self.comparisons = operators.comparisons(lenient=serials, structures=structures)
        self.loose = operators.lenient_truth if serials else operators.truth
        self.strict = operators.lenient_truth if serials else operators.strict_truth
        self.get_item = arrays.get_item if model.collections else arrays.get_element
        if dialect.lenient:
            self.get_item = lenient.get_item
        self.set_item = arrays.set_item if model.collections else arrays.set_element
        self.appended_to: dict[Procedure, set[Local]] = {}
        """What `only_appended_to` has found."""
        self.functions = {
            procedure: self.module.add_function(
                procedure.info.key, procedure.name, procedure.syntax.header
            )
            for procedure in model.bodies
            if procedure.owner or procedure in model.procedures[procedure.name.lower()]
        }

    def _add_type(self, record: Record) -> None:
        fields = []
        routines: list[records.Method | records.Property] = []
        for member in record.members.values():
            name, private = member.symbol.name, member.private
            if isinstance(member, Field):
                fields.append(records.Field(name, member.type, private, member.read_only))
            elif isinstance(member, Property):
                keys = [each.info.key if each else None for each in (member.getter, member.setter)]
                routines.append(records.Property(name, keys[0], keys[1], private))
            else:
                routines.append(records.Method(name, member.info.key, private))
        if record.syntax.structure:
            self.types.add_structure(record.name, fields)
        else:
            self.types.add_class(record.name, fields, routines)

    def index(self, variable: Global) -> int:
        return self.module.global_index(variable.name.lower())

    def accessors(self, name: str, *, setters: bool) -> list[Procedure]:
        """Return the getter, or the setter, of each property of that name."""
        members = (owner.members[name.lower()] for owner in self.model.owners.get(name.lower(), ()))
        found = (
            each.setter if setters else each.getter for each in members if type(each) is Property
        )
        return [accessor for accessor in found if accessor is not None]
