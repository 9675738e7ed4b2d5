"""Writes the pages in this folder from the declarations: `python docs/library/generate.py`."""

import inspect
import json
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tercet import Api
from tercet.hosts.game import Game
from tercet.hosts.ultima import Ultima, commands
from tercet.hosts.ultima.unsimulated import UNSIMULATED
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
        symbols = [symbol for symbol in language.library() if symbol.kind not in ("module", "type")]
        docs = [symbol.doc for symbol in symbols]
        symbols.sort(key=lambda symbol: docs.index(symbol.doc))
        listed = [(symbol.topic, symbol) for symbol in symbols]
        made[f"{name}.md"] = _page(f"The {name} library", introduction, listed)
    introduction = (
        "What the [2D engine](../games.md) adds to [aukimi's own library](aukimi.md). Each command"
        " that starts with `GetSprite`, `SetSprite`, `GetText` or `SetText` may also be written"
        " without its `Get` or `Set`. An argument in square brackets may be left out. A command"
        " that makes something gives its id, or takes an `id` of your own first. Each is marked"
        " as simulated or not, and a name that is not here does not load."
    )
    made["game.md"] = _page("The game commands", introduction, _game_commands())
    introduction = (
        "What the [offline world](../ultima.md) adds to [uo's own library](uo.md). An argument in"
        " square brackets may be left out. Every command in a table is simulated; the"
        " [last section](#not-simulated) lists those that are not."
    )
    lacking = [f"UO.{name}" for name in UNSIMULATED.values()]
    simulated = [each for each in _commands(Ultima().api) if each[1].name not in lacking]
    topics = [getattr(commands, name).__doc__ for name in commands.__all__[1:]]
    docs = [each[1].doc for each in simulated]
    simulated.sort(key=lambda each: (topics.index(each[0]), docs.index(each[1].doc)))
    made["ultima.md"] = _page("The Ultima commands", introduction, simulated) + (
        "\n## Not simulated\n\nEach of these loads with any arguments. When it is reached, it gives"
        " [the world file's answer](../ultima.md#commands-that-are-not-simulated), or fails.\n\n"
        + textwrap.fill(", ".join(f"`{name}`" for name in lacking), 100)
        + "\n"
    )
    return made


def _game_commands() -> Iterator[tuple[str, Symbol]]:
    api = Game().api
    for topic, symbol in _commands(api):
        if not {f"Get{symbol.name}", f"Set{symbol.name}"} & api.functions.keys():
            if not symbol.doc.startswith("Not simulated"):
                symbol.doc = f"Simulated. {symbol.doc}"
            yield topic, symbol


def _commands(api: Api) -> Iterator[tuple[str, Symbol]]:
    """Yield each of a host's commands, under the docstring of the module that defines it."""
    for name, overloads in api.functions.items():
        for function in overloads:
            signature, doc = _written(name, function), function.__doc__ or ""
            topic = sys.modules[function.__module__].__doc__ or ""
            yield topic, Symbol(name, "function", signature=signature, doc=doc)


def _written(name: str, function: Callable[..., object]) -> str:
    """Spell a call for a script's author, who has no use for Python's types."""
    words = []
    for parameter in inspect.signature(function).parameters.values():
        word, default = parameter.name, parameter.default
        if parameter.kind is parameter.VAR_POSITIONAL:
            word += "..."
        elif default is None:
            word = f"[{word}]"
        elif default is not parameter.empty:
            word = f"[{word} = {json.dumps(int(default) if type(default) is bool else default)}]"
        words.append(word)
    return f"{name}({', '.join(words)})"


def _page(title: str, introduction: str, listed: Iterable[tuple[str, Symbol]]) -> str:
    # Neighbours with one description, such as aliases, share a row.
    topics: dict[str, list[tuple[str, list[str]]]] = {}
    for topic, symbol in listed:
        if not symbol.doc:
            raise ValueError(f"`{symbol.name}` has no docstring")
        rows = topics.setdefault(topic, [])
        if not rows or rows[-1][0] != symbol.doc:
            rows.append((symbol.doc, []))
        rows[-1][1].extend(symbol.signature.split("; "))
    lines = ["<!-- Written by generate.py. Edit the docstrings, and run it. -->", ""]
    lines += [f"# {title}", "", introduction]
    for topic, rows in topics.items():
        heading, _, notes = " ".join(topic.split()).partition(". ")
        lines += ["", f"## {heading.removesuffix('.')}", *(["", notes] if notes else [])]
        lines += ["", "| Name | Meaning |", "|---|---|"]
        for doc, forms in rows:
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
