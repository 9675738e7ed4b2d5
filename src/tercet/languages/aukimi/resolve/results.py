"""Gives each function of an `.agc` file the type of the value after its `ENDFUNCTION`."""

from tercet.languages.aukimi.library import COMMANDS, METHODS
from tercet.languages.aukimi.resolve import implied
from tercet.languages.aukimi.resolve.functions import Functions, Signature
from tercet.languages.aukimi.resolve.scopes import Scope, Scopes
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.constants import PREDEFINED
from tercet.languages.aukimi.syntax.lexer import callee_key, function_key, is_appgamekit
from tercet.languages.aukimi.values.operators import ARITHMETIC
from tercet.languages.aukimi.values.types import (
    INTEGER,
    STRING,
    UNTYPED,
    ArrayType,
    ChainType,
    RecordType,
    Type,
)
from tercet.library.declaration import Declaration
from tercet.runtime.host import Host
from tercet.source.recursion import recursive


def infer_results(host: Host, functions: Functions, scopes: Scopes) -> None:
    inference = _Inference(host, functions, scopes)
    for signature in functions.all:
        inference.result(signature)


class _Inference:
    def __init__(self, host: Host, functions: Functions, scopes: Scopes) -> None:
        self._host = host
        self._functions = functions
        self._waiting = {scope.signature: scope for scope in scopes.bodies}
        """Those not yet begun. A function that gives its own result stays untyped."""

    def result(self, signature: Signature) -> Type:
        scope, declaration = self._waiting.pop(signature, None), signature.declaration
        if scope is None or declaration.result or not is_appgamekit(declaration.header.source):
            return signature.result
        match declaration.body[-1:]:
            case [tree.Leave(word="ENDFUNCTION", value=value)] if value is not None:
                kind = self._type(scope, value)
                if not (kind.untyped or isinstance(kind, ChainType)):
                    signature.result = kind
        return signature.result

    @recursive
    def _type(self, scope: Scope, node: tree.Expression) -> Type:
        match node:
            case tree.Literal():
                return implied.literal_type(node)
            case tree.Name() if node.key in scope.variables:
                return scope.variables[node.key].type
            case tree.Name() if node.key in PREDEFINED:
                return implied.predefined_type(PREDEFINED[node.key])
            case tree.Unary(operator="-" | "+"):
                return implied.common_type(INTEGER, self._type(scope, node.operand))
            case tree.Unary(operator="!" | "NOT"):
                return INTEGER
            case tree.Binary() if node.operator == "+" or node.operator in ARITHMETIC:
                sides = self._type(scope, node.left), self._type(scope, node.right)
                return STRING if STRING in sides else implied.common_type(*sides)
            case tree.Binary():
                return INTEGER
            case tree.Element():
                owner = self._type(scope, node.owner)
                return owner.element if isinstance(owner, ArrayType) else UNTYPED
            case tree.Member():
                owner = self._type(scope, node.owner)
                if isinstance(owner, RecordType) and node.name.key in owner.fields:
                    return owner.fields[node.name.key].type
                return INTEGER if isinstance(owner, ArrayType) else UNTYPED
            case tree.Call():
                return self._call(scope, node)
        return UNTYPED

    def _call(self, scope: Scope, node: tree.Call) -> Type:
        count, key = len(node.args), function_key(node.name.key)
        if node.owner is not None:
            known = isinstance(self._type(scope, node.owner), ArrayType | RecordType)
            return self._command(scope, node, METHODS.get(key, []) if known else [])
        declared = self._functions.by_name
        if versions := declared.get(callee_key(node.name.key, declared)):
            found = next((each for each in versions if each.callee.accepts(count)), None)
            return self.result(found) if found else UNTYPED
        if key in self._host.functions:
            return implied.host_result(self._host.functions[key], count)
        return self._command(scope, node, COMMANDS.get(key, []))

    def _command(self, scope: Scope, node: tree.Call, versions: list[Declaration]) -> Type:
        command = next((each for each in versions if each.accepts(len(node.args))), None)
        if command is None:
            return UNTYPED
        return implied.command_result(command, [self._type(scope, each) for each in node.args])
