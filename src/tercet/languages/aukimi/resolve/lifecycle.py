"""Describes the functions that the engine calls, and warns of those that it will call amiss."""

from collections.abc import Iterator

from tercet.languages.aukimi.outline import LIFECYCLE
from tercet.languages.aukimi.resolve.functions import Functions
from tercet.languages.aukimi.syntax.lexer import function_key
from tercet.source.diagnostics import Fix, Report, nearest
from tercet.source.symbols import Index, Symbol

_CALLS = {
    "main": ("", "Runs once, after the top level."),
    "start": ("", "Runs once after the top level, if there is no `main`."),
    "update": ("dt", "Runs on every frame. `dt` is in seconds."),
    "fixedUpdate": ("dt", "Runs on every frame, before `update`."),
    "lateUpdate": ("dt", "Runs on every frame, after `update` and the tasks."),
    "onDestroy": ("", "Runs when the script is closed."),
    "onCollisionEnter": ("other", "Runs when its entity begins to overlap another."),
    "onCollisionExit": ("other", "Runs when its entity ceases to overlap another."),
    "onTriggerEnter": ("other", "Runs when an overlap with a trigger begins."),
    "onTriggerExit": ("other", "Runs when an overlap with a trigger ends."),
    "onAnimationEvent": ("values...", "Runs when the host raises it, with the host's arguments."),
    "onMessage": ("message$, data, sender", "Runs when another script has sent a message."),
}


def describe_lifecycle() -> Iterator[Symbol]:
    """An alias has its usual function as its `parent`."""
    usual = {role: _describe(role) for role in _CALLS}
    for key, role in LIFECYCLE.items():
        yield usual[role] if key == role.lower() else Symbol(key, "function", parent=usual[role])


def _describe(role: str) -> Symbol:
    listed, doc = _CALLS[role]
    names = tuple(filter(None, listed.split(", ")))
    return Symbol(role, "function", signature=f"{role}({listed})", parameters=names, doc=doc)


def check_lifecycle(functions: Functions, index: Index, report: Report) -> None:
    for role, signature in functions.lifecycle.items():
        usual = _describe(role)
        count = len(usual.parameters)
        if signature.callee.required > count and "..." not in usual.signature:
            extra = signature.parameters[count]
            message = f"The engine passes nothing for `{extra.name.text}`"
            fix = Fix(f"It calls `{usual.signature}`: keep other values in `GLOBAL` variables")
            report.warn("lifecycle-parameter", message, extra.span, fix)
    called = {reference.symbol for reference in index.references}
    missing = {key: role for key, role in LIFECYCLE.items() if role not in functions.lifecycle}
    for signature in functions.all:
        name = signature.declaration.name
        if signature.symbol in called or function_key(name.key) in LIFECYCLE:
            continue
        if not signature.declaration.is_task and (key := nearest(name.text, missing)):
            fix = Fix(f"Did you mean `{missing[key]}`?", name.span, missing[key])
            report.warn("misspelt-name", f"Nothing calls `{name.text}`", name.span, fix)
