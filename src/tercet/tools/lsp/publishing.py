"""Keeps the client's diagnostics up to date, and offers their fixes."""

import asyncio
from collections import defaultdict
from functools import cache

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from tercet.source.diagnostics import Diagnostic
from tercet.source.text import Span, clip, printable
from tercet.tools.lsp.positions import Positions
from tercet.tools.lsp.workspace import Document, Workspace

# Keys that came in a burst, or during a check, are answered together.
_BURST_SECONDS = 0.01
_PAUSE_SECONDS = 0.5
_MAX_MESSAGE = 2000
_FADED = ("unused-name", "unreachable-code")


class Publisher:
    def __init__(self, server: LanguageServer, workspace: Workspace) -> None:
        self.positions = Positions()
        self._server = server
        self._workspace = workspace
        self._sent: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._timer: asyncio.TimerHandle | None = None

    def soon(self) -> None:
        self._later(_BURST_SECONDS, quick=True)

    def _later(self, seconds: float, *, quick: bool) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._publish, quick)

    def _publish(self, quick: bool) -> None:
        """A quick answer is confirmed by a full check once the typing pauses."""
        documents = self._workspace.documents
        uri_of = cache(self._workspace.uri_of)
        by_uri: defaultdict[str, dict[tuple[str, int], Diagnostic]] = defaultdict(dict)
        for document in documents.values():
            for found in self._workspace.findings(document, quick=quick):
                if uri := uri_of(found.span.source):
                    by_uri[uri][found.code, found.span.start] = found
        for uri in {*documents, *by_uri, *self._sent}:
            version = documents[uri].version if uri in documents else None
            diagnostics = [_converted(found, self.positions) for found in by_uri[uri].values()]
            if self._sent.get(uri) != (version, diagnostics):
                params = types.PublishDiagnosticsParams(uri, diagnostics, version)
                self._server.text_document_publish_diagnostics(params)
            self._sent[uri] = version, diagnostics
            if not diagnostics and uri not in documents:
                del self._sent[uri]
        if quick:
            self._later(_PAUSE_SECONDS, quick=False)


def _converted(found: Diagnostic, positions: Positions) -> types.Diagnostic:
    lines = [found.message, *([found.fix.message] if found.fix else [])]
    error = found.severity == "error"
    return types.Diagnostic(
        positions.range(found.span),
        "\n".join(printable(clip(line, _MAX_MESSAGE)) for line in lines),
        severity=types.DiagnosticSeverity.Error if error else types.DiagnosticSeverity.Warning,
        code=found.code,
        source="tercet",
        tags=[types.DiagnosticTag.Unnecessary] if found.code in _FADED else None,
    )


def quick_fixes(
    workspace: Workspace, document: Document, asked: types.Range, positions: Positions
) -> list[types.CodeAction]:
    """Return the fixes of the findings on these lines."""
    actions: dict[tuple[str, int], types.CodeAction] = {}
    for found in workspace.findings(document):
        fix, place = found.fix, found.span
        if fix is None or fix.span is None or workspace.name_of(place.source) != document.name:
            continue
        diagnostic = _converted(found, positions)
        first, last = diagnostic.range.start.line, diagnostic.range.end.line
        if first <= asked.end.line and asked.start.line <= last:
            actions[found.code, place.start] = types.CodeAction(
                printable(clip(fix.message, _MAX_MESSAGE)),
                kind=types.CodeActionKind.QuickFix,
                diagnostics=[diagnostic],
                is_preferred=fix.safe,
                edit=replacing(workspace, [fix.span], fix.replacement, positions),
            )
    return list(actions.values())


def replacing(
    workspace: Workspace, spans: list[Span], text: str, positions: Positions
) -> types.WorkspaceEdit:
    uri_of = cache(workspace.uri_of)
    changes: dict[str, list[types.TextEdit]] = {}
    for span in spans:
        if uri := uri_of(span.source):
            changes.setdefault(uri, []).append(types.TextEdit(positions.range(span), text))
    return types.WorkspaceEdit(changes)
