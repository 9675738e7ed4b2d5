"""`help` at the prompt, from the same declarations that the reference is made of."""

import re
import textwrap

from tercet.source.diagnostics import nearest
from tercet.source.symbols import Symbol
from tercet.source.text import printable
from tercet.tools.repl.session import Session

_REQUEST = re.compile(
    r"""(?i)\s*help(?:(?:\s+|\s*\(\s*)["']?([\w.$#]*)["']?(?:\(\))?\s*\)?)?\s*;?\s*"""
)
_MAX_ENTRY = 200
_WIDTH = 88
_GUIDE = """\
Enter statements or declarations, or an expression to see its value.
Tab completes, Alt-Enter runs an entry as it stands, Ctrl-C stops one, and Ctrl-D leaves.

help NAME      what a function or a variable is, or all the names that hold this text
help names     every name that is known here
help keywords  the language's keywords"""


def answer(session: Session, entry: str) -> str | None:
    """Return the help that an entry asks for. A script's own `help` is left to the script."""
    request, fold = _REQUEST.fullmatch(entry[:_MAX_ENTRY]), session.language.fold
    if request is None or len(entry) > _MAX_ENTRY:
        return None
    symbols = [(_path(symbol), symbol) for symbol in session.symbols()]
    wanted = (request[1] or "").rstrip(".")
    could_be_code = not wanted or "(" in entry
    if could_be_code and any(fold(path) == fold(entry.strip()[:4]) for path, _ in symbols):
        return None
    if not wanted:
        return _GUIDE
    paths = [path for path, _ in symbols]
    keywords = list(session.language.keywords())
    key = fold(wanted).lower()
    exact = [s for path, s in symbols if key in (fold(path).lower(), fold(_last(path)).lower())]
    inner = [path for path in paths if path.lower().startswith(f"{key}.")]
    if exact or inner:
        described = dict.fromkeys(_described(each) for each in exact if each.kind != "module")
        return "\n".join([*described, *([_listed(inner)] if inner else [])])
    if key in ("names", "keywords"):
        return _listed(paths if key == "names" else keywords)
    if keyword := next((each for each in keywords if each.lower() == key), None):
        return f"`{keyword}` is a keyword. The language's page in Tercet's docs describes it."
    if alike := [path for path in paths if key in path.lower()]:
        return _listed(alike)
    meant = nearest(wanted, [*paths, *map(_last, paths)])
    advice = f"Did you mean `{meant}`?" if meant else "`help names` lists them all."
    return f"Nothing is called `{wanted}`. {advice}"


def _path(symbol: Symbol) -> str:
    return symbol.name if symbol.parent is None else f"{_path(symbol.parent)}.{symbol.name}"


def _last(path: str) -> str:
    return path.rpartition(".")[2]


def _described(symbol: Symbol) -> str:
    heading = symbol.signature or symbol.name
    if symbol.parent is not None and heading.startswith(symbol.name):
        heading = f"{_path(symbol.parent)}.{heading}"
    doc = textwrap.fill(printable(" ".join(symbol.doc.split())), _WIDTH - 2)
    return f"{printable(heading)}\n{textwrap.indent(doc, '  ')}".rstrip()


def _listed(names: list[str]) -> str:
    return textwrap.fill(" ".join(sorted(set(names), key=str.lower)), _WIDTH)
