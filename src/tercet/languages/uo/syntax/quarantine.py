"""Keeps a fault in one part of a file from stopping the whole."""

from tercet.source.diagnostics import Abandoned, Diagnostic, Fix, Report
from tercet.source.text import Span


class Draft(Report):
    """Keeps diagnostics back until `publish`, for text that may yet be read another way."""

    def __init__(self, outer: Report) -> None:
        super().__init__()
        self._outer = outer

    def publish(self) -> None:
        for diagnostic in self.diagnostics:
            self._outer.add(diagnostic)

    def abandon(self, code: str, message: str, span: Span, fix: Fix | None = None) -> Abandoned:
        return self._outer.abandon(code, message, span, fix)


class Quarantine(Report):
    """Passes on the first error as a warning that ends with `consequence`, and drops the rest."""

    def __init__(self, outer: Report, consequence: str) -> None:
        super().__init__()
        self._outer = outer
        self._consequence = consequence
        self.fault: Diagnostic | None = None

    @classmethod
    def of_procedure(cls, outer: Report, name: Span) -> "Quarantine":
        return cls(outer, f"`{name.text[:60]}` will fail if it is called")

    def add(self, diagnostic: Diagnostic) -> None:
        if diagnostic.severity != "error":
            self._outer.add(diagnostic)
        elif self.fault is None:
            self.fault = diagnostic
            message = f"{diagnostic.message}, so {self._consequence}"
            self._outer.add(diagnostic._replace(message=message, severity="warning"))

    def abandon(self, code: str, message: str, span: Span, fix: Fix | None = None) -> Abandoned:
        return self._outer.abandon(code, message, span, fix)
