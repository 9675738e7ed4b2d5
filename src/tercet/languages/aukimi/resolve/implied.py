"""The types that AppGameKit gives to what an `.agc` file does not declare."""

from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.lexer import implied_type, is_appgamekit
from tercet.languages.aukimi.values.types import (
    BUILT_IN,
    INTEGER,
    NUMBER,
    STRING,
    UNTYPED,
    Type,
    untyped,
)
from tercet.library.declaration import Declaration
from tercet.runtime.host import HostFunction
from tercet.runtime.kinds import BOOL, FLOAT, INT, STR

_NAMED = {"integer": INTEGER, "float": NUMBER, "string": STRING}
_OF_KIND = {INT: INTEGER, BOOL: INTEGER, FLOAT: NUMBER, STR: STRING}
_WHOLE_RESULTS = ("Floor", "Ceil", "Trunc", "Int", "Round", "Sign", "Val", "RandomSign")
"""Commands that give a float of any size in aukimi."""


def undeclared_type(name: tree.Name) -> Type:
    if is_appgamekit(name.span.source):
        return BUILT_IN[implied_type(name.key)]
    return untyped(name.key)


def literal_type(node: tree.Literal) -> Type:
    return STRING if type(node.value) is str else INTEGER if node.whole else NUMBER


def predefined_type(number: float) -> Type:
    return INTEGER if number.is_integer() else NUMBER


def common_type(left: Type, right: Type) -> Type:
    """Return the type in which two numbers are combined, or `UNTYPED` if one may be no number."""
    if left not in (INTEGER, NUMBER) or right not in (INTEGER, NUMBER):
        return UNTYPED
    return left if left is right else NUMBER


def command_result(command: Declaration, arguments: list[Type]) -> Type:
    if command.name in _WHOLE_RESULTS:
        return INTEGER
    if command.name in ("Min", "Max") and arguments == [INTEGER, INTEGER]:
        return INTEGER
    if command.name == "Log":
        return common_type(NUMBER, arguments[0])
    return _NAMED.get(command.result_type, UNTYPED)


def host_result(function: HostFunction, count: int) -> Type:
    return _OF_KIND.get(function.form_for(count).annotated, UNTYPED)


def takes_integer(function: HostFunction, count: int, position: int) -> bool:
    form = function.form_for(count)
    parameter = form.parameters[position] if position < len(form.parameters) else form.rest
    return parameter is not None and parameter.whole
