"""What the client has said that it can take. What it leaves out, it cannot."""

from typing import Any, NamedTuple, TypeVar

from lsprotocol import types

K = TypeVar("K", types.CompletionItemKind, types.SymbolKind)

# Every client knows the kinds of the protocol's first version, which go up to this number.
_FIRST_KINDS = 18


class Kinds(NamedTuple):
    any_kind: bool = False
    """A client that lists its kinds promises to cope with others too."""

    def choose(self, kind: K, otherwise: K) -> K:
        return kind if self.any_kind or kind.value <= _FIRST_KINDS else otherwise


class Abilities(NamedTuple):
    markdown: bool = False
    diagnostic_tags: bool = False
    diagnostic_versions: bool = False
    code_actions: bool = False
    preferred_actions: bool = False
    label_offsets: bool = False
    nested_symbols: bool = False
    completion_kinds: Kinds = Kinds()
    outline_kinds: Kinds = Kinds()
    search_kinds: Kinds = Kinds()
    most_folds: int | None = None
    watches_files: bool = False


def abilities_of(client: types.ClientCapabilities) -> Abilities:
    def said(path: str, root: Any = client.text_document) -> Any:
        for name in path.split("."):
            root = root and getattr(root, name)
        return root

    tags = said("publish_diagnostics.tag_support.value_set") or ()
    return Abilities(
        markdown=types.MarkupKind.Markdown in (said("hover.content_format") or ()),
        diagnostic_tags=types.DiagnosticTag.Unnecessary in tags,
        diagnostic_versions=bool(said("publish_diagnostics.version_support")),
        code_actions=bool(said("code_action.code_action_literal_support")),
        preferred_actions=bool(said("code_action.is_preferred_support")),
        label_offsets=bool(
            said("signature_help.signature_information.parameter_information.label_offset_support")
        ),
        nested_symbols=bool(said("document_symbol.hierarchical_document_symbol_support")),
        completion_kinds=Kinds(bool(said("completion.completion_item_kind.value_set"))),
        outline_kinds=Kinds(bool(said("document_symbol.symbol_kind.value_set"))),
        search_kinds=Kinds(bool(said("symbol.symbol_kind.value_set", client.workspace))),
        most_folds=said("folding_range.range_limit"),
        watches_files=bool(said("did_change_watched_files.dynamic_registration", client.workspace)),
    )
