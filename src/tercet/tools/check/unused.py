"""Names that are declared and never read, from the index of symbols."""

import re
from collections.abc import Container, Iterator

from tercet.source.diagnostics import Diagnostic, Fix, respelling
from tercet.source.symbols import Index, Symbol
from tercet.source.text import Source, Span
from tercet.tools.check.lines import holds, line_of

# Parameters are often dictated by a caller, and members are found by name at run time.
_KINDS = ("variable", "constant", "function", "type", "label")
_UPDATE = re.compile(r"[ \t]*+(\w++) *= *")
_MAX_HINTS = 50
_QUOTED = re.compile(r"""["']([\w.$#%&]++)(?=["'])""")


def is_local(symbol: Symbol) -> bool:
    if symbol.kind == "parameter":
        return True
    return symbol.parent is not None and symbol.parent.kind in ("function", "method")


def unused_names(
    index: Index, main: Source, demanded: Container[Symbol], *, embedded: bool
) -> Iterator[Diagnostic]:
    read: set[Symbol] = set()
    written: set[Symbol] = set()
    counting: set[Symbol] = set()
    for place, symbol, writes in index.references:
        if not writes and _feeds_itself(place, symbol):
            counting.add(symbol)
            written.add(symbol)
        elif writes:
            written.add(symbol)
        elif symbol.kind != "function" or not holds(symbol.extent, place):
            read.add(symbol)
    read |= {symbol.parent for symbol in read if symbol.parent and symbol.parent.kind == "type"}
    # A name in quotes may be looked up at run time.
    quoted = {name.lower().rpartition(".")[2] for name in _QUOTED.findall(main.text)}
    hosted = embedded or not _runs_by_itself(index)
    assigned = read - {symbol for place, symbol, _ in index.references if place is symbol.span}
    hints = _MAX_HINTS
    for symbol in index.symbols:
        span = symbol.span
        if span is None or symbol in read or symbol.exported or symbol.kind not in _KINDS:
            continue
        local = is_local(symbol)
        if symbol.name.startswith("_") or (symbol in demanded and symbol not in counting):
            continue
        # What an included file offers, other programs may use.
        if not local and (span.source is not main or symbol.name.lower() in quoted):
            continue
        called_by_name = hosted or symbol.name.lower().startswith("test")
        if not local and called_by_name and symbol.kind == "function":
            continue
        verb = "read" if symbol in written and symbol.kind == "variable" else "used"
        fix = Fix("Remove it, or start its name with `_`")
        # Where assigning declares, a slip in the name makes a new variable.
        if (
            symbol.kind == "variable"
            and symbol.signature == symbol.name
            and (hints := hints - 1) > 0
        ):
            near = (s for s in index.symbols if s in assigned and s.parent in (None, symbol.parent))
            names = (each.name for each in near if each.kind in ("variable", "parameter"))
            fix = respelling(symbol.name, span, names) or fix
        message = f"The {symbol.kind} `{symbol.name}` is never {verb}"
        yield Diagnostic("unused-name", message, span, fix, "warning")


def _feeds_itself(place: Span, symbol: Symbol) -> bool:
    """Whether it is the read in `n = n + 1`, of a variable that only an assignment declares."""
    if symbol.kind != "variable" or symbol.signature != symbol.name:
        return False
    start = place.start - place.column + 1
    match = _UPDATE.fullmatch(place.source.text, start, place.start)
    return match is not None and match[1].lower() == symbol.name.lower()


def _runs_by_itself(index: Index) -> bool:
    """Whether anything starts it. A file of functions alone is waiting for a host to call them."""
    functions = [symbol for symbol in index.symbols if symbol.kind == "function" and symbol.span]
    if any(symbol.exported for symbol in functions):
        return True
    inside = {
        (extent.source, line)
        for symbol in functions
        if (extent := symbol.extent)
        for line in range(extent.line, extent.source.position(extent.end - 1)[0] + 1)
    }
    calls = (span for span, symbol, _ in index.references if symbol.kind == "function")
    return any(line_of(span) not in inside for span in calls)
