"""An `Api` fitted to one language: the primitives through which its scripts call the host."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple, cast

from tercet.interop.api import Api
from tercet.interop.objects import ExposedClass
from tercet.interop.shapes import (
    ANYTHING,
    NOTHING,
    REAL,
    TEXT,
    TRUTH,
    WHOLE,
    Either,
    InstanceShape,
    Shape,
    options_of,
)
from tercet.interop.signatures import (
    HOST_CALL_STEPS,
    Parameter,
    Signature,
    repeatably,
    spell,
    weigh,
)
from tercet.languages.contract import Language
from tercet.library.fast_host import EXACT_IN_A_FLOAT
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node
from tercet.runtime.host import Host, HostEvent, HostFunction, HostParameter
from tercet.runtime.kinds import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    NONE,
    OBJECT,
    STR,
    UNSET,
    VALUE,
    Kind,
    kind_of,
)
from tercet.runtime.primitive import AnyPrimitive, Primitive
from tercet.runtime.requests import Outcome
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING
from tercet.source.symbols import Symbol

_KINDS: dict[Shape, Kind] = {WHOLE: INT, REAL: FLOAT, TEXT: STR, TRUTH: BOOL}
_Form = tuple[Signature, Callable[..., Any]]


class Binding(NamedTuple):
    host: Host
    classes: dict[type, ExposedClass]
    variables: dict[str, Shape]
    code: dict[Any, Any]
    """What has been compiled against it, by a weak reference to each `Program`."""
    events: dict[str, Signature]
    signatures: dict[str, Signature]
    """Of all its functions and methods, by key."""


class _Functions(Mapping[str, HostFunction]):
    """Each is planned when it is first asked for. A script calls few of a large Api's."""

    def __init__(self, declared: dict[str, list[_Form]], language: Language) -> None:
        self._declared, self._language = declared, language
        self._planned: dict[str, HostFunction] = {}

    def __getitem__(self, key: str) -> HostFunction:
        if key in self._planned:
            return self._planned[key]
        pairs = self._declared[key]
        forms = tuple(_planned(*pair, self._language) for pair in pairs)
        planned = forms[0] if len(forms) == 1 else _overloaded(pairs)._replace(forms=forms)
        return self._planned.setdefault(key, planned)  # Another thread may have been first.

    def __contains__(self, key: object) -> bool:
        return key in self._declared

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)


def bind(api: Api, language: Language) -> Binding:
    if language.name not in api.bindings:
        api.bindings[language.name] = _bind(api, language)
    return cast(Binding, api.bindings[language.name])


def _bind(api: Api, language: Language) -> Binding:
    types = api.types
    classes = {cls: ExposedClass(cls, api.classes[cls], language, types) for cls in api.classes}
    functions, signatures = {}, {}
    for exposed in classes.values():
        for method in exposed.methods.values():
            method.key = f"{method.name} of {exposed.name}"
            signatures[method.key] = method
    for name, overloads in api.functions.items():
        pairs = [
            (Signature(name, function, types, aliases=api.aliases.get((name, at))), function)
            for at, function in enumerate(overloads)
        ]
        for at, (signature, function) in enumerate(pairs):
            signature.key += f"/{signature.required}" * bool(at)
            signatures[signature.key] = signature
            if function in api.repeatable:
                signature.repeatable = partial(repeatably, function)
                pairs[at] = signature, signature.repeatable
        functions[language.fold(name)] = pairs
    shapes, variables = {}, {}
    for name, (annotation, _, doc) in api.variables.items():
        shape = shapes[name] = types.shape(types.resolve(annotation, Api, name), name)
        known = classes.get(shape.cls) if isinstance(shape, InstanceShape) else None
        variables[language.fold(name)] = Symbol(
            name,
            "constant",
            signature=f"{name}: {spell(annotation)}",
            doc=doc,
            type=known.symbol if known else None,
        )
    members = frozenset(key for each in classes.values() for key in (*each.readable, *each.methods))
    events = {language.fold(n): Signature(n, each, types) for n, each in api.events.items()}
    declared = {key: HostEvent(_symbol([each]), each.most) for key, each in events.items()}
    host = Host(_Functions(functions, language), variables, members, api.incomplete, declared)
    return Binding(host, classes, shapes, {}, events, signatures)


def _planned(
    signature: Signature, function: Callable[..., Any], language: Language
) -> HostFunction:
    """Compiled code converts each argument itself, and then calls the host's very function."""

    def host_parameter(parameter: Parameter) -> HostParameter:
        convert = _converter(signature, parameter, language)
        options = options_of(parameter.shape)
        whole = (WHOLE in options or TRUTH in options) and REAL not in options
        return HostParameter(parameter.name, convert, parameter.aliases, whole)

    return HostFunction(
        _symbol([signature]),
        tuple(map(host_parameter, signature.parameters)),
        signature.required,
        host_parameter(signature.rest) if signature.rest else None,
        _foreign(signature.name, function),
        _result(signature, language),
        weigh if signature.rest else None,
        annotated=_KINDS.get(signature.result, ANY),
    )


def _overloaded(pairs: list[_Form]) -> HostFunction:
    """The arguments go through as they are, and their count chooses at run time."""
    signatures = [signature for signature, _ in pairs]
    longest = max(signatures, key=lambda signature: signature.most)
    symbol = _symbol([longest, *(each for each in signatures if each is not longest)])

    def choose(task: Task, *given: Any) -> Outcome:
        args = list(given)
        while args and args[-1] is MISSING:
            args.pop()
        for signature, function in pairs:
            if signature.required <= len(args) <= signature.most:
                return signature.call(task, function, args)
        forms = " or ".join(signature.text for signature in signatures)
        raise Fault(f"`{longest.name}` does not take {len(args)} arguments", f"Call it as {forms}")

    return HostFunction(
        symbol,
        tuple(HostParameter(parameter.name, _unchanged) for parameter in longest.parameters),
        min(signature.required for signature in signatures),
        HostParameter(longest.rest.name, _unchanged) if longest.rest else None,
        Primitive(longest.name, choose, steps=HOST_CALL_STEPS, temporary=True),
        _unchanged,
    )


def _same(value: Any) -> Any:
    return value


_unchanged: AnyPrimitive = Primitive("host.pass", _same, returns=_same)
_unchanged.case(ANY)(_same)


def _foreign(name: str, function: Callable[..., Any]) -> AnyPrimitive:
    return Primitive(
        name, function, foreign=True, returns=ANY, steps=HOST_CALL_STEPS, temporary=True
    )


def _symbol(signatures: list[Signature]) -> Symbol:
    first = signatures[0]
    docs = [first.doc, *(f"Also {each.text}. {each.doc}".rstrip() for each in signatures[1:])]
    doc = "\n\n".join(filter(None, docs))
    return Symbol(first.name, "function", signature=first.text, parameters=first.spellings, doc=doc)


def _converter(signature: Signature, parameter: Parameter, language: Language) -> AnyPrimitive:
    shape, default = parameter.shape, parameter.default
    kind = _KINDS.get(shape, ANY)
    huge = type(default) is int and not -(2**63) <= default < 2**63
    default_kind = 0 if default is MISSING else ANY if huge else kind_of(default)

    def convert(task: Task, value: Any) -> Any:
        return signature.argument(task, parameter, value)

    primitive: AnyPrimitive = Primitive(
        f"{signature.name}.{parameter.name}",
        convert,
        returns=lambda given: _taken(shape, given, kind) | (default_kind if given & UNSET else 0),
        temporary=True,
    )
    options = options_of(shape)
    integers = INT if language.numbers else 0
    same = (integers | language.plain) if shape is ANYTHING else 0
    same |= integers if WHOLE in options and options[0] in (WHOLE, TEXT, NOTHING) else 0
    same |= FLOAT if shape is REAL else 0
    same |= STR & language.plain if TEXT in options else 0
    same |= BOOL if shape in (TRUTH, ANYTHING) else 0
    if same:
        primitive.case(same)(_same)
    if (shape is ANYTHING or TEXT in options) and not language.plain & STR:
        primitive.case(STR)(_ascii)
    if shape is WHOLE:
        primitive.case(FLOAT)(fast.whole)
    elif shape is REAL and integers:
        primitive.case(INT)(_exact_float)
    elif shape is TRUTH:
        primitive.case(integers or FLOAT)(lambda value: value.ne(0 if integers else 0.0))
    if default is not MISSING and not huge:
        primitive.case(UNSET)(lambda _: fast.constant(default))
    return primitive


def _taken(shape: Shape, given: Kind, kind: Kind) -> Kind:
    """Give no kind at all for an argument that must fail, so that the checker can tell."""
    fails = STR if shape in (WHOLE, REAL, TRUTH) else INT | FLOAT if shape is TEXT else 0
    return kind if given & ~(fails | UNSET) else 0


def _result(signature: Signature, language: Language) -> AnyPrimitive:
    shape, numbers = signature.result, language.numbers
    floats = bool(language.plain & FLOAT) or not numbers
    kinds: dict[Shape, Kind] = {
        NOTHING: kind_of(language.nothing),
        WHOLE: INT if numbers else FLOAT,
        REAL: FLOAT if floats else VALUE,
        TEXT: STR,
    }

    primitive: AnyPrimitive = Primitive(
        f"{signature.name}.result",
        signature.outcome,
        returns=kinds.get(shape, VALUE),
        temporary=True,
    )

    def integer(value: Node) -> Node:
        if numbers is None:
            return _exact_float(value)
        fast.require((value >= numbers[0]) & (value <= numbers[1]))
        return value

    def text(value: Node) -> Node:
        # Joining to nothing gives the same string, and has its memory charged.
        return fast.concat(value if language.plain & STR else _ascii(value), fast.constant(""))

    if shape is NOTHING:
        primitive.case(ANY & ~OBJECT)(lambda _: fast.constant(language.nothing))
    elif shape is ANYTHING or (isinstance(shape, Either) and NOTHING in shape.options):
        primitive.case(NONE)(lambda _: fast.constant(language.null))
    if shape in (WHOLE, ANYTHING):
        primitive.case(INT)(integer)
    if shape in (REAL, ANYTHING) and floats:
        primitive.case(FLOAT)(_same)
    if shape in (TEXT, ANYTHING):
        primitive.case(STR)(text)
    if shape in (TRUTH, ANYTHING):
        primitive.case(BOOL)(_same)
    return primitive


def _ascii(value: Node) -> Node:
    fast.require(fast.is_ascii(value))
    return value


def _exact_float(value: Node) -> Node:
    fast.require((value >= -EXACT_IN_A_FLOAT) & (value <= EXACT_IN_A_FLOAT))
    return fast.to_float(value)
