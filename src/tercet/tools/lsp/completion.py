"""What may be typed at the cursor."""

import re
from collections.abc import Iterable

from lsprotocol import types

from tercet.source.symbols import Symbol, SymbolKind
from tercet.source.text import Span
from tercet.tools.lsp.abilities import Kinds
from tercet.tools.lsp.includes import path_choices
from tercet.tools.lsp.names import Names
from tercet.tools.lsp.positions import Positions

_Kind = types.CompletionItemKind
_KINDS: dict[SymbolKind, types.CompletionItemKind] = {
    "function": _Kind.Function, "method": _Kind.Method, "variable": _Kind.Variable,
    "constant": _Kind.Constant, "parameter": _Kind.Variable, "type": _Kind.Class,
    "field": _Kind.Field, "module": _Kind.Module, "label": _Kind.Reference, "event": _Kind.Event,
}  # fmt: skip
_BEFORE_A_TYPE = re.compile(r"(?i)(?<![\w.])(as|new)\s+\Z")
_BEFORE_A_HEADER = re.compile(r"(?i)\s*(?:public\s+)?(?:function|procedure|sub)\s+")


def completions(
    names: Names, offset: int, trigger: str | None, positions: Positions, kinds: Kinds
) -> list[types.CompletionItem]:
    """`trigger` is the character that made the editor ask, if the user did not."""

    def item(label: str, kind: types.CompletionItemKind, span: Span) -> types.CompletionItem:
        edit = types.TextEdit(positions.range(span), label)
        return types.CompletionItem(label, kind=kinds.choose(kind, _Kind.Value), text_edit=edit)

    if paths := path_choices(names, offset):
        part, choices = paths
        return [item(each, _Kind.Folder if "/" in each else _Kind.File, part) for each in choices]
    owners, word = names.path(offset)
    if trigger not in (None, ".") or names.in_prose(offset):
        return []
    if (owners[0] if owners else word.text)[:1].isdigit():
        return []
    before = names.source.text[word.start - word.column + 1 : word.start]
    keywords: Iterable[str] = ()
    header = _BEFORE_A_HEADER.fullmatch(before)
    if header:
        found = _missing_hooks(names, word)
    elif (wanted := _BEFORE_A_TYPE.search(before)) and (found := names.types(offset, wanted[1])):
        pass
    else:
        found = names.candidates(owners, word.start)
        keywords = () if owners else names.language.keywords()
    items = []
    for name, symbol in found.items():
        # To a language that declares by use, the half-typed word is a variable already.
        if symbol.span and symbol.span.source is word.source and symbol.span.start == word.start:
            continue
        made = item(name, _KINDS[symbol.kind], word)
        made.detail, made.documentation = symbol.signature or None, symbol.doc or None
        made.sort_text = f"{0 if symbol.scope else 1 if symbol.span else 2}{name.lower()}"
        if header and not names.source.text.startswith("(", offset):
            made.text_edit = types.TextEdit(positions.range(word), symbol.signature)
        items.append(made)
    return items + [
        types.CompletionItem(keyword, kind=_Kind.Keyword, sort_text=f"2{keyword.lower()}")
        for keyword in dict.fromkeys(keywords)
        if keyword not in found
    ]


def _missing_hooks(names: Names, word: Span) -> dict[str, Symbol]:
    fold = names.language.fold
    declared = {
        fold(symbol.name)
        for symbol in names.program.index.symbols
        if symbol.kind == "function" and symbol.span and symbol.span.start != word.start
    }
    hooks = list(names.language.hooks())
    taken = {hook.parent or hook for hook in hooks if fold(hook.name) in declared}
    return {hook.name: hook for hook in hooks if hook.parent is None and hook not in taken}
