"""The protocol's requests, each handed to the module that answers it."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from tercet.languages import SUFFIXES, language_named
from tercet.source.symbols import Reference, Symbol
from tercet.source.text import Span
from tercet.tools.check.program import Checked
from tercet.tools.formatting import UnformattableError, format_edits
from tercet.tools.lsp import assistance, renaming, views
from tercet.tools.lsp.abilities import Abilities, abilities_of
from tercet.tools.lsp.completion import completions
from tercet.tools.lsp.includes import included_files
from tercet.tools.lsp.names import Names, occurrences
from tercet.tools.lsp.positions import Positions
from tercet.tools.lsp.protocol import Protocol
from tercet.tools.lsp.publishing import Publisher, replacing
from tercet.tools.lsp.workspace import Document, Workspace

_REQUEST_FAILED = -32803
_MAX_SYMBOLS = 1000
_START = types.Range(types.Position(0, 0), types.Position(0, 0))


class Server(LanguageServer):
    def __init__(self, files: Workspace) -> None:
        # A whole text costs little to send, and leaves the client no way to get out of step.
        sync = types.TextDocumentSyncKind.Full
        super().__init__("tercet", version("tercet"), sync, protocol_cls=Protocol)
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)
        self.files = files
        self.publisher = Publisher(self, files)
        for method, options, handler in _FEATURES:
            self.feature(method, options)(handler)

    def report_server_error(self, error: Exception, source: Any) -> None:
        """A refusal is an answer, which the client shows by itself."""
        if not isinstance(error, JsonRpcException):
            super().report_server_error(error, source)

    @property
    def positions(self) -> Positions:
        return self.publisher.positions

    @property
    def abilities(self) -> Abilities:
        return self.publisher.abilities

    @property
    def exit_status(self) -> int:
        """1 if the session has ended without `shutdown`."""
        assert isinstance(self.protocol, Protocol)
        return self.protocol.exit_status

    def programs(self, uri: str) -> list[Checked]:
        document = self.files.documents.get(uri)
        return self.files.programs(document) if document else []

    def programs_with(self, uri: str, symbol: Symbol) -> list[Checked]:
        """Return the document's programs, and the others that include the symbol's own file."""
        programs = self.programs(uri)
        if symbol.span is None or (home := self.files.uri_of(symbol.span.source)) is None:
            return programs
        language = self.files.documents[uri].language
        document = self.files.documents.get(home) or Document(home, language, "", 0)
        return list(dict.fromkeys([*programs, *self.files.programs(document)]))

    def names(self, uri: str) -> Names | None:
        for program in self.programs(uri):
            document = self.files.documents[uri]
            sources = {program.source, *(each.span.source for each in occurrences(program))}
            alike = (each for each in sources if self.files.name_of(each) == document.name)
            return Names(program, next(alike, document.source))
        return None

    def cursor(self, uri: str, position: types.Position) -> tuple[Names, int] | None:
        names = self.names(uri)
        return (names, self.positions.offset(names.source, position)) if names else None

    def reference(self, uri: str, position: types.Position) -> Reference | None:
        cursor = self.cursor(uri, position)
        return cursor[0].at(cursor[1]) if cursor else None

    def location(self, span: Span | None) -> types.Location | None:
        uri = self.files.uri_of(span.source) if span else None
        return types.Location(uri, self.positions.range(span)) if span and uri else None


def _is_no_refusal(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


_Handler = Callable[..., object]
_FEATURES: list[tuple[str, object, _Handler]] = []


def _feature(method: str, options: object = None) -> Callable[[_Handler], _Handler]:
    """pygls hands the server to a function whose first parameter is called `ls`."""

    def add(handler: _Handler) -> _Handler:
        _FEATURES.append((method, options, handler))
        return handler

    return add


@_feature(types.INITIALIZE)
def _initialize(ls: Server, params: types.InitializeParams) -> None:
    encoding = types.PositionEncodingKind(ls.workspace.position_encoding or "utf-16")
    ls.publisher.positions = Positions(encoding.value)
    ls.publisher.abilities = abilities_of(params.capabilities)
    roots = [folder.uri for folder in params.workspace_folders or ()] or [ls.workspace.root_uri]
    for root in filter(None, roots):
        ls.files.add_folder(root)


@_feature(types.INITIALIZED)
def _watch_files(ls: Server, params: types.InitializedParams) -> None:
    if ls.abilities.watches_files:
        suffixes = [suffix[1:] for suffix in SUFFIXES]
        pattern = "**/*.{" + ",".join([*suffixes, *map(str.upper, suffixes)]) + "}"
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(pattern)])
        watching = types.Registration("scripts", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        ls.client_register_capability(types.RegistrationParams([watching]))


@_feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _folders_changed(ls: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    for folder in params.event.removed:
        ls.files.remove_folder(folder.uri)
    for folder in params.event.added:
        ls.files.add_folder(folder.uri)
    ls.files.forget()
    ls.publisher.soon()


@_feature(types.TEXT_DOCUMENT_DID_OPEN)
def _open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    ls.files.open(item.uri, item.language_id, item.text, item.version)
    ls.publisher.soon()


@_feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    for change in params.content_changes[-1:]:
        ls.files.change(params.text_document.uri, change.text, params.text_document.version)
    ls.publisher.soon()


@_feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.files.close(params.text_document.uri)
    ls.publisher.soon()


@_feature(types.TEXT_DOCUMENT_DID_SAVE)
def _save(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    ls.files.forget()
    ls.publisher.soon()


@_feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _disk_changed(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    ls.files.forget()
    ls.publisher.soon()


@_feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def _code_action(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction] | None:
    document = ls.files.documents.get(params.text_document.uri)
    only = params.context.only
    wanted = only is None or any(kind in ("", types.CodeActionKind.QuickFix) for kind in only)
    if document is None or not wanted or not ls.abilities.code_actions:
        return None
    return ls.publisher.quick_fixes(document, params.range)


@_feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([".", '"', "/"]))
def _completion(ls: Server, params: types.CompletionParams) -> list[types.CompletionItem] | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    trigger = params.context.trigger_character if params.context else None
    kinds = ls.abilities.completion_kinds
    return completions(*cursor, trigger, ls.positions, kinds) if cursor else None


@_feature(types.TEXT_DOCUMENT_HOVER)
def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    return (
        assistance.hover(*cursor, ls.positions, markdown=ls.abilities.markdown) if cursor else None
    )


@_feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","]))
def _signature(ls: Server, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    offsets = ls.abilities.label_offsets
    return assistance.signature_help(*cursor, ls.positions, offsets=offsets) if cursor else None


@_feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(ls: Server, params: types.DefinitionParams) -> types.Location | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    if cursor is None:
        return None
    names, offset = cursor
    for path, file in included_files(names):
        if path.line == names.source.position(offset)[0] and (uri := ls.files.uri_for(file)):
            return types.Location(uri, _START)
    meaning = names.meaning(offset)
    return ls.location(meaning[1].span) if meaning else None


@_feature(types.TEXT_DOCUMENT_DOCUMENT_LINK)
def _links(ls: Server, params: types.DocumentLinkParams) -> list[types.DocumentLink] | None:
    names = ls.names(params.text_document.uri)
    if names is None:
        return None
    return [
        types.DocumentLink(ls.positions.range(path), ls.files.uri_for(file))
        for path, file in included_files(names)
    ]


@_feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def _highlights(
    ls: Server, params: types.DocumentHighlightParams
) -> list[types.DocumentHighlight] | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    if cursor is None or (wanted := cursor[0].at(cursor[1])) is None:
        return None
    read, write = types.DocumentHighlightKind.Read, types.DocumentHighlightKind.Write
    return [
        types.DocumentHighlight(ls.positions.range(span), write if writes else read)
        for span, _, writes in renaming.uses(ls.files, [cursor[0].program], wanted.symbol)
        if span.source is cursor[0].source
    ]


@_feature(types.TEXT_DOCUMENT_REFERENCES)
def _references(ls: Server, params: types.ReferenceParams) -> list[types.Location] | None:
    uri = params.text_document.uri
    reference = ls.reference(uri, params.position)
    if reference is None:
        return None
    programs = ls.programs_with(uri, reference.symbol)
    return [
        location
        for span, symbol, _ in renaming.uses(ls.files, programs, reference.symbol)
        if params.context.include_declaration or span is not symbol.span
        if (location := ls.location(span))
    ]


@_feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(ls: Server, params: types.PrepareRenameParams) -> types.Range | None:
    reference = ls.reference(params.text_document.uri, params.position)
    if reference is None:
        return None
    with _refusing():
        renaming.require_own(reference.symbol, ls.files)
    return ls.positions.range(reference.span)


@_feature(types.TEXT_DOCUMENT_RENAME, types.RenameOptions(prepare_provider=True))
def _rename(ls: Server, params: types.RenameParams) -> types.WorkspaceEdit | None:
    uri = params.text_document.uri
    reference = ls.reference(uri, params.position)
    if reference is None:
        return None
    with _refusing():
        programs = ls.programs_with(uri, reference.symbol)
        spans = renaming.renamed(ls.files, programs, reference.symbol, params.new_name)
    return replacing(ls.files, spans, params.new_name, ls.positions)


@_feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(
    ls: Server, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
    uri, kinds = params.text_document.uri, ls.abilities.outline_kinds
    names = ls.names(uri)
    if names is None or ls.abilities.nested_symbols:
        return views.outline(names, ls.positions, kinds) if names else None
    return [
        views.listed(symbol, types.Location(uri, ls.positions.range(span)), kinds)
        for symbol, span in views.landmarks(names.program).items()
        if span.source is names.source
    ]


@_feature(types.WORKSPACE_SYMBOL)
def _search(ls: Server, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    """A name matches if it has the query's letters in their order."""
    letters = "".join(f"[^{each}]*+{each}" for each in map(re.escape, params.query.lower()))
    found = [
        (symbol, span)
        for program in ls.files.everything()
        for symbol, span in views.landmarks(program).items()
        if span.source is program.source and re.match(letters, symbol.name.lower())
    ]
    found.sort(key=lambda pair: params.query.lower() not in pair[0].name.lower())
    return [
        views.listed(symbol, location, ls.abilities.search_kinds)
        for symbol, span in found[:_MAX_SYMBOLS]
        if (location := ls.location(span))
    ]


@_feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
def _folds(ls: Server, params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
    names = ls.names(params.text_document.uri)
    return views.folds(names)[: ls.abilities.most_folds] if names else None


@_feature(types.TEXT_DOCUMENT_FORMATTING)
def _format(ls: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    """Editors ask on saving, so a file that cannot be parsed is no error: its diagnostics tell."""
    document = ls.files.documents.get(params.text_document.uri)
    if document is None:
        return None
    source = document.source
    try:
        edits = format_edits(source, language_named(document.language))
    except UnformattableError:
        return None
    return [
        types.TextEdit(
            ls.positions.range(Span(source, start, end)), text.replace("\n", document.line_end)
        )
        for start, end, text in edits
    ]


@_feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, views.LEGEND)
def _colours(ls: Server, params: types.SemanticTokensParams) -> types.SemanticTokens | None:
    names = ls.names(params.text_document.uri)
    return views.semantic_tokens(names, ls.positions) if names else None


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except renaming.RenameError as error:
        raise JsonRpcException(str(error), _REQUEST_FAILED) from None
