"""`tercet check`."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import click

from tercet.cli import hosts, options
from tercet.cli.rendering import show_diagnostics
from tercet.errors import UsageError
from tercet.interop.api import Api
from tercet.languages import SUFFIXES, language_named
from tercet.loading.compiling import choose_language
from tercet.source.diagnostics import Diagnostic
from tercet.source.text import Span, printable
from tercet.tools.check.batch import Batch
from tercet.tools.check.files import script_files
from tercet.tools.check.program import Setup

_WARNINGS = 1
_BAD_USAGE = 2
_SECONDS_BEFORE_PROGRESS = 0.5


def setups(api: Api | None) -> Callable[[str], Setup]:
    """Return what gives a language, by its name, with its own host and `api`."""

    @cache
    def setup(name: str) -> Setup:
        both = hosts.default_api(name, api)
        return Setup.of(language_named(name), both, embedded=api is not None)

    return setup


@click.command("check")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=options.ScriptPath(exists=True)
)
@options.lang_option
@click.option(
    "--format", "form", type=click.Choice(("text", "json")), default="text", help="How to report."
)
@click.option("--fix", is_flag=True, help="Apply the fixes that have only one sensible reading.")
@click.option("--strict", is_flag=True, help="Exit with status 1 if there are warnings.")
@options.encoding_option
@options.api_option
@click.pass_context
def command(
    ctx: click.Context,
    *,
    paths: tuple[str, ...],
    lang: str | None,
    form: str,
    fix: bool,
    strict: bool,
    encoding: str | None,
    api: Api | None,
) -> None:
    """Find mistakes in scripts, or in folders of them. Nothing is run.

    \b
    tercet check game.auk
    tercet check macros --fix
    tercet check mods --api game.scripting:api --format json

    To silence a warning, put `tercet: ignore[its-name]` in a comment on its line or above it.

    Exit status: 0 no errors, 1 warnings under --strict, 2 bad usage, 3 errors.
    """
    setup = setups(api)
    batch = Batch(lambda path: setup(choose_language(lang, path).name), encoding)
    try:
        files = scripts_in(paths)
        for file in with_progress(files, "Checking"):
            batch.check(file)
        if fix:
            batch.fix()
    except UsageError as error:
        raise click.UsageError(printable(str(error))) from None
    findings = batch.findings()
    errors = sum(found.severity == "error" for found in findings)
    if form == "json":
        click.echo(json.dumps([_record(found) for found in findings], indent=2))
    else:
        show_diagnostics(findings)
    for refusal in batch.refusals.values():
        click.echo(printable(refusal), err=True)
    if form == "text":
        click.echo(_summary(len(files), findings, errors, batch.fixed if fix else None), err=True)
    if errors:
        ctx.exit(options.LOAD_ERROR)
    ctx.exit(_BAD_USAGE if batch.refusals else _WARNINGS if strict and findings else 0)


def scripts_in(paths: Sequence[str]) -> list[str]:
    try:
        files = script_files(paths)
    except OSError as error:
        raise UsageError(f"Cannot read `{error.filename}`: {error.strerror}") from None
    if not files:
        raise UsageError(f"There are no scripts there: no name ends in {', '.join(SUFFIXES)}")
    return files


def with_progress(files: Sequence[str], doing: str) -> Iterator[str]:
    """Yield each file, under a bar once the run has turned out to be a long one."""
    deadline = time.monotonic() + _SECONDS_BEFORE_PROGRESS
    for done, file in enumerate(files):
        if time.monotonic() > deadline and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            console = Console(stderr=True)
            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            with Progress(*columns, console=console, transient=True) as bar:
                # Ctrl-C ends the process at once, and would leave the cursor hidden.
                console.show_cursor()
                task = bar.add_task(doing, total=len(files), completed=done)
                for later in files[done:]:
                    yield later
                    bar.advance(task)
            return
        yield file


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _summary(files: int, findings: Sequence[Diagnostic], errors: int, fixed: int | None) -> str:
    found = f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}"
    text = f"Checked {counted(files, 'file')}: {found if findings else 'nothing to report'}."
    if fixed is not None:
        return f"{text} Fixed {fixed:,}."
    fixable = sum(each.fix is not None and each.fix.safe for each in findings)
    return f"{text} --fix would mend {fixable:,}." if fixable else text


def _record(found: Diagnostic) -> dict[str, Any]:
    code, message, span, fix, severity = found
    record = {**_place(span), "severity": severity, "code": code, "message": message, "fix": None}
    if fix is not None:
        edit = fix.span and {**_place(fix.span), "replacement": fix.replacement}
        record["fix"] = {"message": fix.message, "safe": fix.safe, "edit": edit}
    return record


def _place(span: Span) -> dict[str, Any]:
    end_line, end_column = span.source.position(span.end)
    start = {"file": span.source.name, "line": span.line, "column": span.column}
    return {**start, "end_line": end_line, "end_column": end_column}
