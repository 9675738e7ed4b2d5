"""The protocol's requests, each handed to the module that answers it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version

from lsprotocol import types
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from tercet.source.symbols import Reference, Symbol
from tercet.source.text import Span
from tercet.tools.check.program import Checked
from tercet.tools.lsp import assistance, renaming, views
from tercet.tools.lsp.names import Names, occurrences
from tercet.tools.lsp.positions import Positions
from tercet.tools.lsp.publishing import Publisher, quick_fixes, replacing
from tercet.tools.lsp.workspace import Document, Workspace

_REQUEST_FAILED = -32803


class Server(LanguageServer):
    def __init__(self, files: Workspace) -> None:
        # A whole text costs little to send, and leaves the client no way to get out of step.
        super().__init__("tercet", version("tercet"), types.TextDocumentSyncKind.Full)
        self.files = files
        self.publisher = Publisher(self, files)
        self.markdown = False
        for method, options, handler in _FEATURES:
            self.feature(method, options)(handler)

    @property
    def positions(self) -> Positions:
        return self.publisher.positions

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
    roots = [params.root_uri, *(folder.uri for folder in params.workspace_folders or ())]
    paths = (uris.to_fs_path(root) for root in roots if root)
    ls.files.folders = [os.path.realpath(path) for path in paths if path]
    documents = params.capabilities.text_document
    formats = documents.hover.content_format if documents and documents.hover else None
    ls.markdown = types.MarkupKind.Markdown in (formats or ())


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
    return quick_fixes(ls.files, document, params.range, ls.positions) if document else None


@_feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["."]))
def _completion(ls: Server, params: types.CompletionParams) -> list[types.CompletionItem] | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    return assistance.completions(*cursor, ls.positions) if cursor else None


@_feature(types.TEXT_DOCUMENT_HOVER)
def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    return assistance.hover(*cursor, ls.positions, markdown=ls.markdown) if cursor else None


@_feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","]))
def _signature(ls: Server, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    return assistance.signature_help(*cursor, ls.positions) if cursor else None


@_feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(ls: Server, params: types.DefinitionParams) -> types.Location | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    meaning = cursor[0].meaning(cursor[1]) if cursor else None
    return ls.location(meaning[1].span) if meaning else None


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
def _outline(ls: Server, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol] | None:
    names = ls.names(params.text_document.uri)
    return views.outline(names, ls.positions) if names else None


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
