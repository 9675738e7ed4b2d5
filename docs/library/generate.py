"""Writes the pages in this folder from the declarations: `python docs/library/generate.py`."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from tercet import Api
from tercet.embed.binding import bind
from tercet.languages import language_named
from tercet.source.symbols import Symbol

FOLDER = Path(__file__).parent
_INTRODUCTIONS = {
    "uo": "What every [uo](../uo.md) and [injection](../injection.md) script can use.",
    "aukimi": "What every [aukimi](../aukimi.md) script can use.",
    "scscript": "What every [scScript](../scscript.md) script can use.",
}


def pages() -> dict[str, str]:
    """Return the text of each page, by the name of its file."""
    made = {}
    for name, introduction in _INTRODUCTIONS.items():
        language = language_named(name)
        symbols = (symbol for symbol in language.library() if symbol.kind not in ("module", "type"))
        listed = ((language.topic(symbol), symbol) for symbol in symbols)
        made[f"{name}.md"] = _page(f"The {name} library", introduction, listed)
    return made


def _commands(api: Api, language: str) -> Iterator[tuple[str, Symbol]]:
    """Yield each of a host's commands, under the docstring of the module that defines it."""
    host = bind(api, language_named(language)).host
    for function in host.functions.values():
        module = api.functions[function.symbol.name][0].__module__
        yield (sys.modules[module].__doc__ or "").partition("\n\n")[0], function.symbol
    for symbol in host.variables.values():
        yield "Variables.", symbol


def _page(title: str, introduction: str, listed: Iterable[tuple[str, Symbol]]) -> str:
    # Names with one description, such as aliases, share a row.
    topics: dict[str, dict[str, list[str]]] = {}
    for topic, symbol in listed:
        if not symbol.doc:
            raise ValueError(f"`{symbol.name}` has no docstring")
        forms = topics.setdefault(topic, {}).setdefault(symbol.doc, [])
        forms += symbol.signature.split("; ")
    lines = ["<!-- Written by generate.py. Edit the docstrings, and run it. -->", ""]
    lines += [f"# {title}", "", introduction]
    for topic, rows in topics.items():
        heading, _, notes = " ".join(topic.split()).partition(". ")
        lines += ["", f"## {heading.removesuffix('.')}", *(["", notes] if notes else [])]
        lines += ["", "| Name | Meaning |", "|---|---|"]
        for doc, forms in rows.items():
            names = "<br>".join(_cell(f"`{form}`") for form in forms)
            lines.append(f"| {names} | {_cell(doc)} |")
    return "\n".join(lines) + "\n"


def _cell(text: str) -> str:
    """Put `text` on one line, where neither `|` nor a `<` outside code is markup."""
    text = re.sub(r"(`[^`]*`)|<", lambda match: match[1] or "&lt;", " ".join(text.split()))
    return text.replace("|", "\\|")


if __name__ == "__main__":
    for file, text in pages().items():
        (FOLDER / file).write_text(text, encoding="utf-8", newline="\n")
