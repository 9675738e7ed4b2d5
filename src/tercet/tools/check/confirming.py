"""Tries the fixes that a compiler calls safe, since it judged each by the text around it alone.

They are all made in a copy of the program. A fix stays safe if that copy parses, and nothing that
is then said near the fix suggests that the mistake was another one.
"""

import os
from collections.abc import Hashable

from tercet.source.diagnostics import Diagnostic
from tercet.source.text import Source, Span
from tercet.tools.check.fixing import MAX_ROUNDS, edited, safe_edits
from tercet.tools.check.program import Checked
from tercet.tools.check.syntax import syntax_mistakes

_SIGNS_OF_A_WRONG_FIX = ("no-effect", "unreachable-code", "misleading-indentation")


def confirmed_findings(program: Checked) -> list[Diagnostic]:
    """Return the program's findings, with no fix marked safe that has not been borne out."""
    findings = program.findings
    if not safe_edits(findings):
        return findings
    mended, changed = _mended(program)
    was = set(map(_key, program.unfiltered))
    language = program.setup.language
    left = (found for source in changed for found in syntax_mistakes(source, language))
    parses = not any(found.severity == "error" or _key(found) not in was for found in left)
    remarks: dict[tuple[str, int], list[Diagnostic]] = {}
    for found in mended.unfiltered:
        remarks.setdefault((found.span.source.name, found.span.line), []).append(found)
    callees = {
        (span.source.name, span.line, span.text.lower().rpartition(".")[2])
        for span, symbol, _ in mended.index.references
        if symbol.kind in ("function", "method", "type")
    }

    def holds(span: Span, replacement: str) -> bool:
        name, line = span.source.name, span.line
        makes_call = bool(span.text) and replacement == f"{span.text}()"
        if makes_call and (name, line, span.text.lower().rpartition(".")[2]) not in callees:
            return False
        rest = span.source.text[span.end : span.end + 1000]
        following = span.source.position(span.end + len(rest) - len(rest.lstrip()))
        near = [*remarks.get((name, line), ())]
        near += remarks.get((name, following[0]), ()) if replacement == ";" else ()
        return not any(_casts_doubt(found, was, following) for found in near)

    def judged(found: Diagnostic) -> Diagnostic:
        fix = found.fix
        if fix is None or fix.span is None or not fix.safe:
            return found
        return found._replace(fix=fix._replace(safe=parses and holds(fix.span, fix.replacement)))

    return [judged(found) for found in findings]


def _casts_doubt(found: Diagnostic, was: set[Hashable], following: tuple[int, int]) -> bool:
    """`following` is the line and column of what comes after the fix."""
    if found.code in _SIGNS_OF_A_WRONG_FIX:
        return found.code != "unreachable-code" or found.span.line == following[0]
    is_new = _key(found) not in was
    if found.severity == "warning":
        return is_new and found.code in ("argument-count", "unknown-name")
    return is_new or (found.span.line, found.span.column) == following


def _key(found: Diagnostic) -> Hashable:
    """No fix adds or removes a line."""
    return found.code, found.span.source.name, found.span.line


def _mended(program: Checked) -> tuple[Checked, list[Source]]:
    """Return the program with every safe fix made, and the files that this has changed."""
    main, reader = program.source, program.reader
    changed: dict[str, Source] = {}

    def read(path: str) -> tuple[str, str]:
        place, text = reader(path)
        newer = changed.get(os.path.normpath(os.path.join(main.name, os.pardir, place)))
        return place, newer.text if newer else text

    for _ in range(MAX_ROUNDS):
        edits = safe_edits(program.findings)
        if not edits:
            break
        for source, made in edits.items():
            changed[source.name] = Source(source.name, edited(source.text, made))
        program = Checked(changed.get(main.name, main), program.setup, read)
    return program, list(changed.values())
