"""The ways in which a name's spelling is a part of what the program does."""

import re
from collections.abc import Iterator

from tercet.source.symbols import Symbol
from tercet.source.text import Span
from tercet.tools.check.files import path_of
from tercet.tools.check.pieces import pieces
from tercet.tools.check.program import Checked
from tercet.tools.check.unused import is_local
from tercet.tools.testing.finding import is_test_name

_WRITERS = re.compile(r"(?i)console|print|c?str|json.*")
_ARGUMENT_END = re.compile(r" *[,)+&]")


def objection(program: Checked, symbol: Symbol, name: str) -> str | None:
    """Return why `symbol` cannot be called `name`, though every use of it were changed."""
    if name == symbol.name:
        return None
    fold = program.setup.language.fold
    holds_value = symbol.kind in ("variable", "parameter", "field")
    if holds_value and name.endswith("$") != symbol.name.endswith("$"):
        return 'A name that ends in `$` starts as "", and any other as 0: keep the ending'
    if symbol.kind in ("field", "type") and (place := next(_shown(program, symbol), None)):
        return f"The `{place.text}` at {place} is printed or handed over with the names in it"
    if fold(name) == fold(symbol.name):
        return None
    if is_local(symbol):
        return None
    if symbol.kind == "function" and (reason := _caller(program, symbol, name)):
        return reason
    if symbol.kind in ("function", "module", "field", "method"):
        for text in _strings(program):
            if _may_name(text.text[1:-1], symbol, (fold(symbol.name), fold(name)), program):
                return f"The text {text.text} at {text} may name it when the program runs"
    return None


def _caller(program: Checked, symbol: Symbol, name: str) -> str | None:
    """Tell of whatever outside the program calls a function by its name."""
    language = program.setup.language
    hooks = {language.fold(hook.name): hook.parent or hook for hook in language.hooks()}
    was, now = hooks.get(language.fold(symbol.name)), hooks.get(language.fold(name))
    if was is not now and symbol.parent is None:
        if was is not None:
            return f"The engine calls `{symbol.name}` by its name, and would not call `{name}`"
        return f"The engine would call `{name}` by itself"
    events = program.setup.host.events
    if event := next((it for it in (symbol.name, name) if language.fold(it) in events), None):
        return f"The host raises the event `{event}`, which reaches a function by its name"
    if is_test_name(symbol.name, language) != is_test_name(name, language):
        return "`tercet test` runs the functions whose names start with `Test`, and no others"
    called = any(reference.symbol is symbol for reference in program.index.references)
    if program.setup.embedded and not (called or was or is_test_name(name, language)):
        return f"No script calls `{symbol.name}`, so the host may be calling it by its name"
    return None


def _strings(program: Checked) -> Iterator[Span]:
    sources = {program.source, *(each.span.source for each in program.index.symbols if each.span)}
    for source in sorted(sources, key=lambda source: source.name):
        if source is program.source or path_of(source):
            yield from (p for p in pieces(source, program.setup.language) if p.kind == "string")


def _may_name(text: str, symbol: Symbol, names: tuple[str, str], program: Checked) -> bool:
    """Whether the text is one of the names, perhaps with its module, or a command to run it."""
    words = text.replace(",", " ").split()
    commands = len(words) > 1 and words[0].lower() in ("exec", "terminate")
    if len(words) != 1 and not commands:
        return False
    parts = words[commands].split(".")
    part = parts[0] if symbol.kind == "module" and len(parts) > 1 else parts[-1]
    return program.setup.language.fold(part) in names


def _shown(program: Checked, symbol: Symbol) -> Iterator[Span]:
    """Yield each whole record with that name in it that goes to the host or is made into text."""
    index = program.index
    holders = {symbol if symbol.kind == "type" else symbol.parent}
    while (
        more := {s.parent for s in index.symbols if s.kind == "field" and s.type in holders}
        - holders
    ):
        holders |= more
    hosts = {function.symbol for function in program.setup.host.functions.values()}
    takers = {
        (span.source, span.end)
        for span, callee, _ in index.references
        if callee in hosts or (callee.span is None and _WRITERS.fullmatch(callee.name))
    }
    for span, each, _ in index.references:
        *_, last = program.members.steps(span.source, span.end, each)
        whole = last.type is not None and last.type.symbol in holders
        whole = whole and bool(_ARGUMENT_END.match(span.source.text, last.end))
        if whole and (span.source, _open_bracket(span)) in takers:
            yield span


def _open_bracket(span: Span) -> int:
    """Return where the innermost bracket around `span` opens on its line, or -1."""
    start, opened = span.start - span.column + 1, []
    for match in re.finditer(r'"[^"]*"|[()]', span.source.text[start : span.start]):
        if match[0] == "(":
            opened.append(start + match.start())
        elif match[0] == ")":
            del opened[-1:]
    return opened[-1] if opened else -1
