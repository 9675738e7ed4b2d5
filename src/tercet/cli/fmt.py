"""`tercet fmt`."""

import click

from tercet.cli import options
from tercet.cli.check import counted, scripts_in, with_progress
from tercet.cli.rendering import show_diagnostics
from tercet.errors import LoadError, UsageError
from tercet.languages.contract import Language
from tercet.loading.compiling import choose_language, read_source
from tercet.source.text import printable
from tercet.tools.check.fixing import UnfixableError, rewrite
from tercet.tools.formatting import UnformattableError, format_edits

_WOULD_CHANGE = 1
_BAD_USAGE = 2


@click.command("fmt")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=options.ScriptPath(exists=True)
)
@click.option("--check", is_flag=True, help="Change nothing, and name the files that would change.")
@options.lang_option
@options.encoding_option
@click.pass_context
def command(
    ctx: click.Context,
    *,
    paths: tuple[str, ...],
    check: bool,
    lang: str | None,
    encoding: str | None,
) -> None:
    """Give scripts, or folders of them, their language's layout.

    Only blanks and the letter case of keywords change. A file with a mistake of syntax is left
    alone.

    \b
    tercet fmt game.auk
    tercet fmt . --check

    Exit status: 0 done, 1 --check found work to do, 2 bad usage, 3 a file cannot be parsed.
    """
    with options.loading(paths[0]):
        languages = {file: choose_language(lang, file) for file in scripts_in(paths)}
    changed = refused = status = 0
    for file in with_progress(list(languages), "Formatting"):
        try:
            if _format(file, languages[file], encoding, check=check):
                changed += 1
                click.echo(printable(file))
            continue
        except (LoadError, UnformattableError) as error:
            show_diagnostics(error.diagnostics if isinstance(error, LoadError) else [error.reason])
            status = options.LOAD_ERROR
        except (OSError, UnfixableError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            click.echo(printable(f"Cannot format `{file}`: {reason}"), err=True)
            status = max(status, _BAD_USAGE)
        except UsageError as error:
            raise click.UsageError(printable(str(error))) from None
        refused += 1
    parts = [f"{counted(changed, 'file')} {'would be ' * check}formatted"]
    parts.append(f"{len(languages) - changed - refused:,} already in order")
    parts += [f"{refused:,} left alone"] * bool(refused)
    click.echo(f"{', '.join(parts)}.", err=True)
    ctx.exit(status or (_WOULD_CHANGE if check and changed else 0))


def _format(file: str, language: Language, encoding: str | None, *, check: bool) -> bool:
    """Return whether the file was out of order."""
    source = read_source(file, encoding)
    edits = format_edits(source, language)
    if edits and not check:
        rewrite(source, edits, encoding)
    return bool(edits)
