"""The syntax of one file, judged without the files that it includes or the host that it needs."""

from tercet.languages.contract import Context, Includes, Language
from tercet.runtime.host import Host
from tercet.source.diagnostics import Abandoned, Diagnostic, Report
from tercet.source.recursion import TooDeepError, with_frames
from tercet.source.size import COMMAND_LIMIT, Size, TooLargeError
from tercet.source.text import Source, Span


class _EmptyFiles(Includes):
    def open(self, path: str, beside: Source) -> Source:
        return Source(path, "")


def syntax_mistakes(source: Source, language: Language) -> list[Diagnostic]:
    """Return them in order. One that the language forgives is a warning."""
    report = Report()
    context = Context(source, Host({}, {}), _EmptyFiles(), report, Size(COMMAND_LIMIT))
    try:
        with_frames(language.parse, context)
    except Abandoned:
        pass
    except (TooDeepError, TooLargeError):
        message = "The program is too large, or nested too deeply"
        return [Diagnostic("source-too-long", message, Span(source, 0, 0))]
    return sorted(report.diagnostics, key=lambda found: found.span.start)
