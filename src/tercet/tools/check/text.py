"""The checker for a host."""

from collections.abc import Mapping

from tercet.interop.api import Api
from tercet.loading import compiling
from tercet.loading.folders import NoFolder
from tercet.source.diagnostics import Diagnostic
from tercet.source.size import DEFAULT_LIMIT
from tercet.source.text import Source
from tercet.tools.check.confirming import confirmed_findings
from tercet.tools.check.program import Checked, Setup


def check(
    text: str,
    lang: str | None = None,
    *,
    name: str = "<script>",
    api: Api | None = None,
    modules: Mapping[str, str] | None = None,
) -> list[Diagnostic]:
    """Return the errors and warnings that `tercet check` would show. Nothing is run or read."""
    source, language = (
        Source(name, compiling.checked_text(text)),
        compiling.choose_language(lang, name),
    )
    reader = compiling.with_modules(modules, compiling.folder_reader(NoFolder()))
    setup = Setup.of(language, api, embedded=True)
    return confirmed_findings(Checked(source, setup, reader, DEFAULT_LIMIT))
