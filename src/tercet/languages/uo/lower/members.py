"""`x.name`, `x.name = value` and `x.name(...)`, whatever `x` turns out to be.

Each name gets a primitive of its own, with a fast path for each type that has such a member.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import or_
from typing import Any

from tercet.languages.uo.library.table import RECEIVERS
from tercet.languages.uo.values import calls
from tercet.languages.uo.values.objects import (
    GREATEST,
    LEAST,
    ClassInstance,
    Composite,
    Field,
    Object,
    Structure,
    describe,
    with_article,
)
from tercet.languages.uo.values.program import Procedure, Shape, routine_of
from tercet.languages.uo.values.records import (
    MAX_INLINE_FIELDS,
    Method,
    Property,
    Types,
    build,
    pay_for,
)
from tercet.library import fast_host
from tercet.library.declaration import Declaration
from tercet.runtime import fast
from tercet.runtime.code import Env, Routine
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node, Pattern
from tercet.runtime.host import HostObject
from tercet.runtime.kinds import INT, NEVER, NONE, NUMBER, OBJECT, STR, VALUE, Kind
from tercet.runtime.primitive import AnyPrimitive, Held, Primitive, ResultRule, primitive
from tercet.runtime.requests import Call, Outcome, ignoring
from tercet.runtime.task import Task
from tercet.runtime.values import Cell
from tercet.source.diagnostics import nearest

_MAX_CANDIDATES = 12
"""How many of the script's types get a fast path at one place."""
_INLINE_STORES: dict[str, tuple[Kind, Callable[[Node], Node]]] = {
    "integer": (INT, lambda value: value),
    "boolean": (INT, lambda value: fast.select(value.eq(0), 0, 1)),
    "double": (NUMBER, fast.to_float),
    "string": (STR, lambda value: value),
    "variant": (VALUE, lambda value: value),
}


def _on_object(result: Kind) -> ResultRule:
    return lambda receiver, *_: result if receiver & OBJECT else NEVER


@primitive("uo.with_receiver", returns=lambda value: value & OBJECT)
def with_receiver(value: Held) -> Any:
    if isinstance(value, Structure):
        raise Fault(
            f"`With` cannot hold {describe(value)}, because a Structure is a value",
            "Name the variable on each line.",
        )
    if not isinstance(value, Object | HostObject):
        raise Fault(f"`With` needs an object, not {describe(value)}")
    return value


class Members:
    """`inside` is the full name of the Class whose code makes the access, or else empty.

    `host_members` names all that the host's objects have. Without it, no result can be foreseen.
    """

    def __init__(self, types: Types, host_members: Iterable[str] | None = None) -> None:
        self._types = types
        self._host = None if host_members is None else {name.lower() for name in host_members}
        self._made: dict[tuple[object, ...], AnyPrimitive] = {}
        self._holders: dict[str, list[type[Composite]]] = {}
        for cls in types.classes.values():
            for name in cls.positions:
                self._holders.setdefault(name, []).append(cls)
        self._coded = {name for members in types.routines.values() for name in members}

    def getter(self, name: str, inside: str = "") -> AnyPrimitive:
        return self._once(self._getter, name, inside)

    def setter(
        self, name: str, inside: str = "", *, constructing: bool = False, quiet: bool = False
    ) -> AnyPrimitive:
        """The primitive gives Unit, or for a Structure the changed copy, to be stored in its place.

        `constructing` allows a store to a `ReadOnly` slot. `quiet` skips one without an error, and
        so too an attribute of the host's.
        """
        return self._once(self._setter, name, inside, constructing, quiet)

    def checker(self, name: str, shape: Shape, inside: str = "") -> AnyPrimitive:
        """The primitive fails if `method` would refuse the receiver, before any argument runs."""
        return self._once(self._checker, name, shape, inside)

    def method(self, name: str, shape: Shape, inside: str = "") -> AnyPrimitive:
        return self._once(self._method, name, shape, inside)

    def _once(self, make: Callable[..., AnyPrimitive], *key: object) -> AnyPrimitive:
        if (made := self._made.get((make.__name__, *key))) is None:
            made = self._made[make.__name__, *key] = make(*key)
        return made

    # Finding a member

    def _member(self, receiver: Any, name: str, inside: str) -> Field | Method | Property:
        member: Field | Method | Property | None = None
        if isinstance(receiver, Composite):
            position = receiver.positions.get(name.lower())
            if position is not None:
                member = receiver.fields[position]
            else:
                member = self._types.routines.get(receiver.type_name, {}).get(name.lower())
        if member is None or name.lower() == "new":
            raise self._no_member(receiver, name)
        if member.private and receiver.type_name != inside:
            raise Fault(
                f"`{member.name}` is Private to `{receiver.type_name}`",
                "Mark it `Public`. A field is Private unless it says so.",
            )
        return member

    def _no_member(self, receiver: Any, name: str) -> Fault:
        methods = RECEIVERS.get(type(receiver), {})
        if name.lower() in methods:
            return _not_a_value(methods[name.lower()].name)
        known = [method.name for method in methods.values()]
        if isinstance(receiver, Composite):
            coded = self._types.routines.get(receiver.type_name, {}).values()
            known = [each.name for each in (*receiver.fields, *coded) if each.name.lower() != "new"]
        if match := nearest(name, known):
            hint = f"Did you mean `{match}`?"
        elif receiver is None:
            hint = "A variable of a Class holds Unit until it is given `New Name()`."
        elif type(receiver) is list:
            hint = "An Array has no members. See `GetArrayLength(a)` and `List(a)`."
        else:
            hint = f"It has {', '.join(known[:20])}." if known else ""
        found = describe(receiver)
        return Fault(f"{found[0].upper()}{found[1:]} has no member named `{name}`", hint)

    def _stored(self, name: str, inside: str) -> Iterator[tuple[type[Composite], str, Field]]:
        """Give the types that get a fast path for a field, with its slot."""
        holders = self._holders.get(name.lower(), [])
        ranked = sorted(holders, key=lambda cls: cls.type_name != inside)
        for cls in ranked[:_MAX_CANDIDATES]:
            position = cls.positions[name.lower()]
            if not cls.fields[position].private or cls.type_name == inside:
                yield cls, cls.slots[position], cls.fields[position]

    # Fields and properties

    def _getter(self, name: str, inside: str) -> AnyPrimitive:
        def get(task: Task, env: Env, receiver: Any) -> Outcome:
            if isinstance(receiver, HostObject):
                return receiver.get(task, name)
            member = self._member(receiver, name, inside)
            if isinstance(member, Field):
                return getattr(receiver, receiver.slots[receiver.positions[name.lower()]])
            if isinstance(member, Method):
                raise _not_a_value(member.name)
            if member.getter is None:
                raise Fault(f"`{member.name}` is WriteOnly, so it cannot be read")
            return Call(env.latest, routine_of(env, member.getter, name), (receiver,))

        declared = Primitive(f"uo.get[{name}]", get, returns=_on_object(VALUE), temporary=True)
        for cls, slot, _ in self._stored(name, inside):
            declared.case(cls)(lambda owner, slot=slot: fast.expect(fast.field(owner, slot), VALUE))
        if name.lower() in (self._host or ()):
            fast_host.add_reading(declared, (LEAST, GREATEST), name)
        return declared

    def _setter(self, name: str, inside: str, constructing: bool, quiet: bool) -> AnyPrimitive:
        def put(task: Task, env: Env, receiver: Any, value: Held) -> Outcome:
            if isinstance(receiver, HostObject):
                return None if quiet else receiver.set(task, name, value)
            member = self._member(receiver, name, inside)
            if isinstance(member, Method):
                raise Fault(f"`{member.name}` is a method, so it cannot be assigned to")
            if isinstance(member, Field) and (constructing or not member.read_only):
                return self._store(task, receiver, member, value)
            if isinstance(member, Property) and member.setter is not None:
                setter = routine_of(env, member.setter, name)
                return ignoring(Call(env.latest, setter, (receiver, value)))
            if not quiet:
                raise Fault(f"`{member.name}` is ReadOnly, so it cannot be assigned to")
            return None

        copies = any(issubclass(cls, Structure) for cls in self._holders.get(name.lower(), ()))

        def put_in_place(task: Task, env: Env, receiver: Any, value: Held) -> Outcome:
            outcome = put(task, env, receiver, value)
            if isinstance(outcome, Structure):
                raise Fault(f"`{name}` is no longer a field of this Structure, since a reload")
            return outcome

        function: Callable[..., Any] = put if copies else put_in_place
        result = NONE | OBJECT if copies else NONE
        declared = Primitive(
            f"uo.set[{name}]", function, returns=_on_object(result), temporary=True
        )
        for cls, slot, field in self._stored(name, inside):
            small = issubclass(cls, ClassInstance) or len(cls.slots) <= MAX_INLINE_FIELDS
            if small and (constructing or not field.read_only):
                for pattern, convert in self._stores(field.type):
                    declared.case(cls, pattern)(_storing(cls, slot, convert))
        if name.lower() in (self._host or ()) and not quiet:
            fast_host.add_writing(declared, (LEAST, GREATEST), name)
        return declared

    def _stores(self, type_: str) -> list[tuple[Pattern, Callable[[Node], Node]]]:
        if type_ in _INLINE_STORES:
            return [_INLINE_STORES[type_]]
        patterns: list[Pattern] = [self._types.classes.get(type_, NEVER), NONE]
        return [(pattern, lambda value: value) for pattern in patterns if pattern]

    def _store(self, task: Task, receiver: Composite, field: Field, value: Any) -> Composite | None:
        converter = self._types.converter(field.type)
        if converter is not None:
            value = converter(task, value) if converter.takes_task else converter(value)
        position = receiver.positions[field.name.lower()]
        if isinstance(receiver, ClassInstance):
            setattr(receiver, receiver.slots[position], value)
            return None
        pay_for(task, type(receiver))
        values = [getattr(receiver, slot) for slot in receiver.slots]
        values[position] = value
        return build(type(receiver), values)

    # Methods

    def _routine(self, env: Env, receiver: Any, name: str, shape: Shape, inside: str) -> Routine:
        """Find the method of a Class, or else say why the call cannot be made."""
        builtin = RECEIVERS.get(type(receiver), {}).get(name.lower())
        if builtin is not None:
            raise Fault(
                f"These arguments do not fit `{builtin.name}` of {describe(receiver)}",
                f"It is called as `{builtin.symbol().signature}`.",
            )
        member = self._member(receiver, name, inside)
        if not isinstance(member, Method):
            raise Fault(
                f"`{member.name}` is no method, so it cannot be called",
                "Read it without parentheses. To call a callback, first copy it to a variable.",
            )
        routine = routine_of(env, member.key, name)
        calls.plan(routine.info, shape)
        return routine

    def _checker(self, name: str, shape: Shape, inside: str) -> AnyPrimitive:
        forms = _forms(name, shape)

        def check(env: Env, receiver: Any) -> None:
            if type(receiver) is Procedure and name.lower() == "invoke":
                calls.check_call(env, receiver, shape)
            elif isinstance(receiver, HostObject):
                _refuse_names(receiver, name, shape)
            elif type(receiver) not in forms:
                self._routine(env, receiver, name, shape, inside)

        declared = Primitive(f"uo.check[{name}]", check, returns=_on_object(NONE), temporary=True)
        for cls in forms:
            declared.case(cls)(lambda receiver: None)
        return declared

    def _method(self, name: str, shape: Shape, inside: str) -> AnyPrimitive:
        forms = _forms(name, shape)
        folded = name.lower()

        def call(task: Task, env: Env, receiver: Any, *args: Held) -> Outcome:
            if (found := forms.get(type(receiver))) is not None:
                target = found[0].primitive
                plain = [calls.by_value(args[source]) for source in found[1]]
                if target.takes_task:
                    return target.lenient(task, receiver, *plain)
                return target.lenient(receiver, *plain)
            if type(receiver) is Procedure and folded == "invoke":
                return calls.call(task, env, receiver, shape, *args)
            if isinstance(receiver, HostObject):
                _refuse_names(receiver, name, shape)
                return receiver.call(task, name, [calls.by_value(arg) for arg in args])
            routine = self._routine(env, receiver, name, shape, inside)
            return calls.invoke(task, env, routine, shape, args, receiver)

        # Only where a script's own code can be reached may an argument be a `Cell`.
        scripted = folded in self._coded or folded == "invoke"
        result = VALUE
        if forms and not scripted and self._host is not None and folded not in self._host:
            result = reduce(or_, (form.primitive.result() for form, _ in forms.values()))
        declared = Primitive(f"uo.method[{name}]", call, returns=_on_object(result), temporary=True)
        for form, order in forms.values():
            declared.built_in = f".{form.name}"
            if order == sorted(order):
                for patterns, _, body in form.primitive.bodies:
                    declared.case(*patterns)(_without_cells(body) if scripted else body)
        return declared


def _forms(name: str, shape: Shape) -> dict[type, tuple[Declaration, list[int]]]:
    """Return the built-in types that have a method for this call."""
    positional = shape.size - len(shape.names)
    return {
        cls: found
        for cls, methods in RECEIVERS.items()
        if (method := methods.get(name.lower()))
        and (found := method.match(positional, shape.names))
    }


def _without_cells(body: fast.Body) -> fast.Body:
    def guarded(receiver: Node, *args: Node) -> fast.Term:
        for arg in args:
            if arg.kind & OBJECT:
                fast.require(~fast.matches(arg, Cell))
        return body(receiver, *args)

    return guarded


def _storing(cls: type[Composite], slot: str, convert: Callable[[Node], Node]) -> fast.Body:
    def in_place(owner: Node, value: Node) -> None:
        fast.set_field(owner, slot, convert(value))

    def in_copy(owner: Node, value: Node) -> Node:
        converted, copy = convert(value), fast.clone(owner)
        fast.set_field(copy, slot, converted)
        return copy

    return in_place if issubclass(cls, ClassInstance) else in_copy


def _not_a_value(method: str) -> Fault:
    return Fault(f"`{method}` is a method, not a value", f"Call it with parentheses: `{method}()`.")


def _refuse_names(receiver: HostObject, name: str, shape: Shape) -> None:
    if shape.names:
        raise Fault(
            f"`{name}` of {with_article(receiver.type_name)} takes no named arguments",
            "Give them in order, without `name:=`.",
        )
