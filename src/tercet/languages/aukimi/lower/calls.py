"""Lowers everything that is written with parentheses after a name."""

from collections.abc import Iterable

from tercet.ir.ops import Constant, Operand
from tercet.languages.aukimi.library import COMMANDS, METHODS, arrays, system
from tercet.languages.aukimi.library.command import to_integer
from tercet.languages.aukimi.library.json import RECORD_METHODS
from tercet.languages.aukimi.lower import appgamekit
from tercet.languages.aukimi.lower.emitter import CONDITION, NOTHING, Typed
from tercet.languages.aukimi.lower.references import References, Result
from tercet.languages.aukimi.outline import RANDOM_STATE
from tercet.languages.aukimi.resolve.functions import Signature
from tercet.languages.aukimi.resolve.implied import command_result, host_result, takes_integer
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.lexer import callee_key, function_key, is_appgamekit
from tercet.languages.aukimi.values import places
from tercet.languages.aukimi.values.numbers import wrapped
from tercet.languages.aukimi.values.types import (
    INTEGER,
    NUMBER,
    STRING,
    UNTYPED,
    ArrayType,
    ChainType,
    RecordType,
    Type,
)
from tercet.library.declaration import Declaration, Parameter
from tercet.runtime import basics
from tercet.runtime.host import HostFunction
from tercet.runtime.kinds import BOOL, FLOAT, STR
from tercet.runtime.values import MISSING
from tercet.source.diagnostics import Fix, respelling
from tercet.source.symbols import Symbol
from tercet.source.text import Span

_RESULTS = {BOOL: CONDITION, FLOAT: NUMBER, STR: STRING}
_CONVERSIONS = {"float": NUMBER, "string": STRING}


class Calls(References):
    def is_index(self, node: tree.Call) -> bool:
        """Whether `name(…)`, with no owner, is an index rather than a call."""
        host = self.unit.context.host
        variable = self.scope.variables.get(node.name.key)
        holds = variable is not None and isinstance(variable.type, ArrayType | ChainType)
        if holds and not is_appgamekit(node.span.source):
            return True
        key = callee_key(node.name.key, self.unit.functions.by_name)
        if key in self.unit.functions.by_name or key in host.functions or key in COMMANDS:
            return False
        return variable is not None or node.name.key in host.variables

    def call(self, node: tree.Call) -> Result:
        name = node.name
        if node.owner is not None:
            return self._dotted(node, node.owner)
        if self.is_index(node):
            return self.indexed(node.span, self.name(name), node.args)
        key = callee_key(name.key, self.unit.functions.by_name)
        host = self.unit.context.host.functions
        if versions := self.unit.functions.by_name.get(key):
            return self._call_function(node, versions)
        if key in host:
            return self._call_host(node, host[key])
        if key == "starttask":
            return self._start_task(node)
        if key in COMMANDS:
            return self._call_command(node, COMMANDS[key])
        known = (
            *(versions[0].callee.name for versions in self.unit.functions.by_name.values()),
            *(function.symbol.name for function in host.values()),
            *(versions[0].name for versions in COMMANDS.values()),
            *(variable.name.text for variable in self.scope.variables.values()),
        )
        fix = respelling(name.text, name.span, known)
        if key == "print":
            fix = Fix("This host has no screen; `Console` writes a line", name.span, "Console")
        return self._refuse(node, "unknown-name", f"`{name.text}` is not defined", fix)

    def _refuse(self, node: tree.Call, code: str, message: str, fix: Fix | None) -> Typed:
        """Report a call, and go through its arguments for their own mistakes."""
        result = self.error(code, message, node.name.span, fix)
        for argument in node.args:
            self.value(argument)
        return result

    def _wrong_count(self, node: tree.Call, symbols: Iterable[Symbol]) -> Typed:
        message = f"`{node.name.text}` does not take {len(node.args)} argument(s)"
        forms = " or ".join(f"`{symbol.signature}`" for symbol in symbols)
        return self._refuse(node, "argument-count", message, Fix(f"Call it as {forms}"))

    # The program's own functions

    def _call_function(self, node: tree.Call, versions: list[Signature]) -> Typed:
        signature = self._overload(node, versions)
        if signature is None:
            return Typed(self.builder.variable())
        if signature.declaration.is_task:
            fix = Fix(f"Write `StartTask({node.name.text})`, with any arguments after the name")
            return self._refuse(node, "task-call", "A task is started, not called", fix)
        args = self._arguments(node, signature, copies=False)
        self.builder.span = node.span
        result = self.builder.call(signature.function, args)
        return Typed(result, signature.result, fresh=not signature.result.untyped)

    def _overload(self, node: tree.Call, versions: list[Signature]) -> Signature | None:
        count = len(node.args)
        found = next((each for each in versions if each.callee.accepts(count)), None)
        self.refer(node.name.span, (found or versions[0]).symbol)
        if found is None:
            name = versions[0].callee.name
            forms = (", ".join(p.span.text for p in each.parameters) for each in versions)
            fix = Fix("Call it as " + " or ".join(f"`{name}({form})`" for form in forms))
            message = f"No BASIC overload of {name} accepts {count} argument(s)"
            self._refuse(node, "argument-count", message, fix)
        return found

    def _arguments(self, node: tree.Call, signature: Signature, *, copies: bool) -> list[Operand]:
        passing = signature.callee.by_reference
        args: list[Operand] = []
        for position, argument in enumerate(node.args):
            if position < len(passing) and passing[position]:
                args.append(self._place(argument, signature.types[position]))
                continue
            value = self.value(argument)
            if position < len(passing):
                self.check_castable(argument.span, value, signature.types[position])
            if copies and not isinstance(value.type, ChainType):
                value = self.owned(argument.span, value, UNTYPED)
            args.append(value.operand)
        args += [Constant(MISSING)] * (len(passing) - len(args))
        if signature.callee.variadic:
            args[len(passing) :] = [self.apply(node.span, basics.new_list, *args[len(passing) :])]
        return args

    def _place(self, node: tree.Expression, wanted: Type) -> Operand:
        fix = "Pass a variable, a field or an element"
        target = self.target(node, "REF argument is not assignable", fix)
        if target is None:
            return Constant(None)
        place, kind = target.place(lasting=False)
        if target.sure and not _can_stand_for(target.type, wanted):
            message = f"Expected a place of type `{wanted.name}`, found a `{target.type.name}`"
            self.builder.fail(message, "Change the type of the variable or of the REF parameter")
        # The callee converts to its own type, which may leave nothing for the place's to do.
        if kind.untyped or kind is wanted or (kind is NUMBER and wanted.pattern == FLOAT):
            return place
        return self.apply(node.span, places.typed_place, place, Constant(kind))

    def _start_task(self, node: tree.Call) -> Typed:
        self.refer(node.name.span, COMMANDS["starttask"][0].symbol)
        name = node.args[0] if node.args else None
        named = self.unit.functions.by_name
        versions = named.get(function_key(name.key), []) if isinstance(name, tree.Name) else []
        tasks = [each for each in versions if each.declaration.is_task]
        if not isinstance(name, tree.Name) or not tasks:
            known = (each.callee.name for each in self.unit.functions.all)
            fix = respelling(name.text, name.span, known) if isinstance(name, tree.Name) else None
            fix = fix or Fix("Declare it with `TASK Name()` … `ENDTASK`")
            span = name.span if name else node.span
            return self.error("task-call", "`StartTask` takes the name of a task first", span, fix)
        inner = tree.Call(node.span, None, name, node.args[1:])
        signature = self._overload(inner, tasks)
        if signature is None:
            return Typed(self.builder.variable())
        args = self._arguments(inner, signature, copies=True)
        key = Constant(signature.callee.key)
        return Typed(self.apply(node.span, system.start_task, key, *args), NUMBER)

    # The host's functions and the core commands

    def _call_host(self, node: tree.Call, function: HostFunction) -> Typed:
        self.refer(node.name.span, function.symbol)
        if not function.accepts(len(node.args)):
            return self._wrong_count(node, [function.symbol])
        if (form := function.form_for(len(node.args))).accepts(len(node.args)):
            function = form
        if is_appgamekit(node.span.source):
            return self._call_host_narrowly(node, function)
        args = [self.value(argument).operand for argument in node.args]
        self.builder.span = node.span
        return Typed(self.builder.call_host(function, args), fresh=True)

    def _call_host_narrowly(self, node: tree.Call, function: HostFunction) -> Typed:
        args, count = [], len(node.args)
        for position, argument in enumerate(node.args):
            value = self.value(argument)
            if value.type is NUMBER and takes_integer(function, count, position):
                value = self.cast(argument.span, value, INTEGER)
            args.append(appgamekit.shown(self, node, value).operand)
        self.builder.span = node.span
        result = self.builder.call_host(function, args)
        return appgamekit.given(
            self, node.span, Typed(result, fresh=True), host_result(function, count)
        )

    def _call_command(
        self, node: tree.Call, versions: list[Declaration], array: Typed | None = None
    ) -> Typed:
        command = next((each for each in versions if each.accepts(len(node.args))), None)
        self.refer(node.name.span, (command or versions[0]).symbol)
        if command is None:
            return self._wrong_count(node, (each.symbol for each in versions))
        primitive = command.primitive
        args: list[Operand] = [] if array is None else [array.operand]
        element = array.type.element if array and isinstance(array.type, ArrayType) else UNTYPED
        kinds = []
        for argument, parameter in zip(node.args, command.parameters, strict=False):
            collects = parameter.type in ("list", "map")
            value = self.chain(argument) if collects else self.value(argument)
            kinds.append(value.type)
            if parameter.type == "any":
                value = self.cast(argument.span, self.owned(argument.span, value, element), element)
                likely = array is not None and not array.sure
                args.append(self.fitted(argument.span, value, element) if likely else value.operand)
            else:
                value = appgamekit.shown(self, node, value)
                args.append(self._argument(argument.span, value, parameter))
        args += (Constant(each.default) for each in command.parameters[len(node.args) :])
        if command.random:
            args.insert(0, self.builder.global_cell(self.unit.module.global_index(RANDOM_STATE)))
        if primitive is arrays.append and array is not None:
            primitive = self.variants.append(array.type, array.sure)
        elif primitive is arrays.insert and array is not None:
            primitive = self.variants.insert(array.type, array.sure)
        elif primitive is arrays.insert_sorted and array is not None:
            primitive = self.variants.insert_sorted(array.type, array.sure)
        elif primitive in (system.sync, system.sleep) and not self._may_wait(node, command):
            return NOTHING
        narrow = is_appgamekit(node.span.source)
        if narrow:
            primitive = appgamekit.adapted(self, node.span, primitive, args)
        operand = self.apply(node.span, primitive, *args)
        result = Typed(operand, _RESULTS.get(primitive.result(), UNTYPED))
        if narrow:
            return appgamekit.given(self, node.span, result, command_result(command, kinds))
        return result

    def _argument(self, span: Span, value: Typed, parameter: Parameter) -> Operand:
        if parameter.type != "integer":
            return self.fitted(span, value, _CONVERSIONS.get(parameter.type, UNTYPED))
        value = self.cast(span, value, INTEGER)
        if isinstance(value.operand, Constant) and type(value.operand.value) is float:
            return Constant(wrapped(value.operand.value))
        return self.apply(span, to_integer, value.operand)

    def chain(self, node: tree.Expression) -> Typed:
        """Evaluate where `name()` is the list or map itself, not its current element."""
        if isinstance(node, tree.Call) and not (node.owner or node.args) and self.is_index(node):
            return self.value(node.name)
        return self.value(node)

    def _may_wait(self, node: tree.Call, command: Declaration) -> bool:
        signature = self.scope.signature
        if signature is None:
            self.unit.owns_loop = True
        if signature is None or signature.declaration.is_task:
            return True
        if is_appgamekit(node.span.source):
            self.unit.waiting.add(signature)
            return True
        fix = Fix("Wait in the main loop, in a GOSUB subroutine or in a TASK")
        if command.primitive is system.sleep or self.unit.has_do_or_end:
            message = f"A function cannot wait, so it cannot call `{command.name}`"
            self.error("wait-in-function", message, node.span, fix)
        elif self.index is not None:
            message = f"In a function, `{command.name}` does not wait for anything"
            self.report.warn("sync-no-wait", message, node.span, fix)
        return False

    # After a dot

    def _dotted(self, node: tree.Call, owner_node: tree.Expression) -> Result:
        name, host = node.name, self.unit.context.host
        if path := self._host_path(owner_node):
            if function := host.functions.get(f"{path}.{function_key(name.key)}"):
                return self._call_host(node, function)
            known = (
                function.symbol.name[len(path) + 1 :]
                for key, function in host.functions.items()
                if key.startswith(f"{path}.")
            )
            message = f"`{owner_node.span.text}.{name.text}` is not defined"
            return self._refuse(
                node, "unknown-name", message, respelling(name.text, name.span, known)
            )
        parent = self.evaluate(owner_node)
        kind = parent.type
        is_field = name.key in self.variants.owners and bool(node.args)
        if isinstance(kind, RecordType):
            if name.key in RECORD_METHODS and name.key not in kind.fields:
                return self._call_command(node, METHODS[name.key], self.loaded(parent))
            return self._indexed_field(node, parent)
        if kind.untyped:
            meanings = (name.key in METHODS, name.key in host.members, is_field)
            if meanings == (False, False, True):
                return self._indexed_field(node, parent)
            if meanings[1] or meanings[2]:
                owner = self.loaded(parent).operand
                args = [self.value(argument).operand for argument in node.args]
                spelt = Constant(name.text)
                return Typed(self.apply(node.span, arrays.call_method, owner, spelt, *args))
        if name.key in METHODS and (kind.untyped or isinstance(kind, ArrayType)):
            return self._call_command(node, METHODS[name.key], self.loaded(parent))
        self.loaded(parent)
        fix = respelling(
            name.text, name.span, (*(m[0].name for m in METHODS.values()), *host.members)
        )
        if name.key == "length":
            fix = Fix("`.length` has no parentheses")
        holder = "Nothing has a" if kind.untyped else f"`{kind.name}` has no"
        return self._refuse(node, "unknown-method", f"{holder} method `{name.text}`", fix)

    def _indexed_field(self, node: tree.Call, parent: Result) -> Result:
        return self.indexed(node.span, self.member(node.span, parent, node.name), node.args)

    def _host_path(self, node: tree.Expression) -> str:
        """Return the dotted name that `node` is, if it starts some name of the host's."""
        parts = []
        while isinstance(node, tree.Member):
            parts.append(node.name.key)
            node = node.owner
        if not isinstance(node, tree.Name) or node.key not in self.unit.scopes.namespaces:
            return ""
        if node.key in self.scope.variables or node.key in self.unit.context.host.variables:
            return ""
        return ".".join((node.key, *reversed(parts)))


def _can_stand_for(given: Type, wanted: Type) -> bool:
    while isinstance(given, ArrayType) and isinstance(wanted, ArrayType):
        given, wanted = given.element, wanted.element
    convertible = given.pattern in (FLOAT, STR) and wanted.pattern in (FLOAT, STR)
    return given is wanted or given.untyped or wanted.untyped or convertible
