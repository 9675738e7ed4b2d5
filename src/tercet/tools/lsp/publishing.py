"""Keeps the client's diagnostics up to date, and offers their fixes."""

import asyncio
from collections import defaultdict
from functools import cache

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from tercet.source.diagnostics import Diagnostic
from tercet.source.text import Span, clip, printable
from tercet.tools.check.confirming import confirmed_findings
from tercet.tools.lsp.abilities import Abilities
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
        self.abilities = Abilities()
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
        by_uri: defaultdict[str, dict[tuple[str, int], Diagnostic]] = defaultdict(dict)
        for document in documents.values():
            former = self._workspace.turn_to(document)
            uri_of = cache(self._workspace.uri_of)
            for found in self._workspace.findings(document, quick=quick):
                if uri := uri_of(found.span.source):
                    by_uri[uri][found.code, found.span.start] = found
            self._workspace.turn_to(former)
        for uri in {*documents, *by_uri, *self._sent}:
            version = documents[uri].version if uri in documents else None
            diagnostics = [self._converted(found) for found in by_uri[uri].values()]
            if self._sent.get(uri) != (version, diagnostics):
                told = version if self.abilities.diagnostic_versions else None
                params = types.PublishDiagnosticsParams(uri, diagnostics, told)
                self._server.text_document_publish_diagnostics(params)
            self._sent[uri] = version, diagnostics
            if not diagnostics and uri not in documents:
                del self._sent[uri]
        if quick:
            self._later(_PAUSE_SECONDS, quick=False)

    def _converted(self, found: Diagnostic) -> types.Diagnostic:
        lines = [found.message, *([found.fix.message] if found.fix else [])]
        error = found.severity == "error"
        faded = found.code in _FADED and self.abilities.diagnostic_tags
        return types.Diagnostic(
            self.positions.range(found.span),
            "\n".join(printable(clip(line, _MAX_MESSAGE)) for line in lines),
            severity=types.DiagnosticSeverity.Error if error else types.DiagnosticSeverity.Warning,
            code=found.code,
            source="tercet",
            tags=[types.DiagnosticTag.Unnecessary] if faded else None,
        )

    def quick_fixes(self, document: Document, asked: types.Range) -> list[types.CodeAction]:
        """Return the fixes of the findings on these lines."""
        workspace = self._workspace
        actions: dict[tuple[str, int], types.CodeAction] = {}

        def is_asked(found: Diagnostic) -> bool:
            source = found.span.source
            first, last = found.span.line - 1, source.position(found.span.end)[0] - 1
            near = first <= asked.end.line and asked.start.line <= last
            return near and workspace.name_of(source) == document.name

        for program in workspace.programs(document):
            # Editors ask at each move of the cursor, and confirming costs a compilation.
            if not any(map(is_asked, program.findings)):
                continue
            for found in filter(is_asked, confirmed_findings(program)):
                if (fix := found.fix) is not None and fix.span is not None:
                    actions[found.code, found.span.start] = types.CodeAction(
                        printable(clip(fix.message, _MAX_MESSAGE)),
                        kind=types.CodeActionKind.QuickFix,
                        diagnostics=[self._converted(found)],
                        is_preferred=fix.safe if self.abilities.preferred_actions else None,
                        edit=replacing(workspace, [fix.span], fix.replacement, self.positions),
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
