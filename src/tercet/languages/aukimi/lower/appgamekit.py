"""How a command that is called from an `.agc` file differs from aukimi's."""

from tercet.ir.ops import Constant, Operand
from tercet.languages.aukimi.library import strings, system
from tercet.languages.aukimi.lower.emitter import CONDITION, Emitter, Typed
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.lexer import function_key, is_appgamekit
from tercet.languages.aukimi.values.narrow import shortest, unsigned
from tercet.languages.aukimi.values.types import INTEGER, NUMBER, STRING, Type
from tercet.runtime.primitive import AnyPrimitive
from tercet.source.text import Span

_SHOWING = ("str", "print", "printc", "console", "message")
_DECIMALS = 6
_CLOCK_GLOBALS = ("(instant)", "(readings)")


def shown(emitter: Emitter, call: tree.Call, value: Typed) -> Typed:
    """Turn a float into its text, if it is what the command is to show."""
    shows = len(call.args) == 1 and not call.owner and function_key(call.name.key) in _SHOWING
    if not (shows and value.type is NUMBER and is_appgamekit(call.span.source)):
        return value
    number = emitter.fitted(call.span, value, NUMBER)
    if function_key(call.name.key) == "console":  # It is aukimi's own, and has aukimi's format.
        return Typed(emitter.apply(call.span, shortest, number), NUMBER)
    return Typed(emitter.apply(call.span, strings.fixed, number, Constant(_DECIMALS)), STRING)


def adapted(
    emitter: Emitter, span: Span, command: AnyPrimitive, args: list[Operand]
) -> AnyPrimitive:
    """Emit what goes before a core command, which may change `args`. Return what to apply."""
    if command in (strings.left, strings.right, strings.middle):
        least = Constant(1 if command is strings.middle else 0)
        count = args[1]
        if not (isinstance(count, Constant) and count.value >= least.value):
            args[1] = emitter.apply(span, unsigned, count, least)
    elif command in (system.timer, system.whole_seconds, system.whole_milliseconds):
        slots = map(emitter.unit.module.global_index, _CLOCK_GLOBALS)
        emitter.apply(span, system.note_reading, *map(emitter.builder.global_cell, slots))
    return strings.character_or_empty if command is strings.character else command


def given(emitter: Emitter, span: Span, result: Typed, kind: Type) -> Typed:
    """Make what a command gave into a value of the type that it has for AppGameKit."""
    if result.type is CONDITION or kind.untyped:
        return result
    if kind is NUMBER:
        return emitter.narrowed(span, result.operand, NUMBER)
    if kind is INTEGER:
        return Typed(emitter.fitted(span, result, INTEGER), INTEGER)
    return Typed(result.operand, kind)
