"""What the source says of a function, and of the values in it."""

import ast
import inspect
import sys
from functools import cache
from importlib import import_module
from types import FunctionType, MemberDescriptorType
from typing import Any, Literal, NamedTuple

from tercet.machine.native.slots import Slots


class UnsupportedError(Exception):
    def __init__(self, node: ast.AST) -> None:
        super().__init__(f"cannot compile `{ast.unparse(node)}`")


class Type(NamedTuple):
    sort: Literal["int", "float", "bool", "object"]
    cls: type | None = None
    """What an object is expected to be an instance of."""
    optional: bool = False


INT, FLOAT, BOOL, OBJECT = Type("int"), Type("float"), Type("bool"), Type("object")
NONE = Type("object", type(None))
SCALARS = {int: INT, float: FLOAT, bool: BOOL}
_DISPLAYS: dict[type, type] = {ast.List: list, ast.Tuple: tuple, ast.Dict: dict}


class Parameter(NamedTuple):
    name: str
    type: Type
    default: ast.expr | None


class Signature(NamedTuple):
    function: Any
    node: ast.FunctionDef
    parameters: list[Parameter]
    """With `rest`, the last is the tuple of all further arguments."""
    rest: bool
    result: Type


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse(inspect.getsource(sys.modules[module]))


def _definition(module: str, path: str) -> Any:
    node: Any = _tree(module)
    for name in path.split("."):
        node = [each for each in node.body if getattr(each, "name", None) == name][-1]
    return node


def forget_sources() -> None:
    _tree.cache_clear()
    signature_of.cache_clear()


def _named(module: str, name: str) -> object:
    """Find a name of a module, also one that it imports only for the type checker."""
    if hasattr(sys.modules[module], name):
        return getattr(sys.modules[module], name)
    for node in ast.walk(_tree(module)):
        if isinstance(node, ast.ImportFrom) and any(each.name == name for each in node.names):
            return getattr(import_module(node.module or ""), name)
    return {"list": list, "tuple": tuple, "dict": dict}.get(name)


def annotated(module: str, node: ast.expr | None) -> Type:
    match node:
        case ast.Constant(None):
            return NONE
        case ast.Constant(str(text)):
            return annotated(module, ast.parse(text, mode="eval").body)
        case ast.Name("int" | "float" | "bool" as sort):
            return Type(sort)
        case ast.Subscript(generic):
            return annotated(module, generic)
        case ast.BinOp(left, ast.BitOr(), ast.Constant(None)):
            return Type("object", annotated(module, left).cls, optional=True)
        case ast.Name(name) if has_layout(cls := _named(module, name)):
            assert isinstance(cls, type)
            return Type("object", cls)
    return OBJECT


def has_layout(cls: object) -> bool:
    """Whether knowing that a value is of this class makes any code quicker."""
    slotted = any(vars(base).get("__slots__") for base in getattr(cls, "__mro__", ()))
    return slotted or any(cls is known for known in (list, tuple, dict, Slots))


@cache
def signature_of(function: FunctionType) -> Signature:
    module, path = function.__module__, function.__qualname__
    node: ast.FunctionDef = _definition(module, path)
    args = node.args
    plain = [*args.posonlyargs, *args.args]
    defaults = [*[None] * (len(plain) - len(args.defaults)), *args.defaults, *args.kw_defaults]
    if args.kwarg or (args.vararg and args.kwonlyargs):
        raise UnsupportedError(args)
    parameters = [
        Parameter(each.arg, annotated(module, each.annotation), default)
        for each, default in zip([*plain, *args.kwonlyargs], defaults, strict=True)
    ]
    if owner := path.rpartition(".")[0]:
        cls = getattr(sys.modules[module], owner)
        parameters[0] = parameters[0]._replace(type=Type("object", cls))
    if args.vararg:
        parameters.append(Parameter(args.vararg.arg, Type("object", tuple), None))
    return Signature(function, node, parameters, bool(args.vararg), annotated(module, node.returns))


def slot_type(cls: type | None, name: str) -> Type | None:
    """Give the type of an attribute, if it is a slot."""
    if cls is None or not isinstance(getattr(cls, name, None), MemberDescriptorType):
        return None
    homes = (base for base in cls.__mro__ if has_layout(base) and base not in (list, tuple, dict))
    return next(filter(None, (_declared(home, name) for home in homes)), OBJECT)


def _declared(cls: type, name: str) -> Type | None:
    module = cls.__module__
    body = _definition(module, cls.__qualname__).body
    start = next((each for each in body if getattr(each, "name", "") == "__init__"), None)
    for statement in (*body, *(start.body if start else ())):
        match statement:
            case ast.AnnAssign(target, annotation) if ast.unparse(target) in (name, f"self.{name}"):
                return annotated(module, annotation)
            case ast.Assign(targets, value) if f"self.{name}" in map(ast.unparse, targets):
                assert start is not None
                return _initial(module, value, start.args)
    return None


def _initial(module: str, value: ast.expr, args: ast.arguments) -> Type:
    match value:
        case ast.Constant(constant):
            return SCALARS.get(type(constant), OBJECT)
        case ast.Name(name):
            given = (*args.posonlyargs, *args.args, *args.kwonlyargs)
            return annotated(module, next((a.annotation for a in given if a.arg == name), None))
        case ast.Call(function):
            return annotated(module, function)
    return Type("object", _DISPLAYS.get(type(value)))
