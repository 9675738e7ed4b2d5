"""`tercet repl`."""

import io
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal

import click

from tercet.cli import Setting, options
from tercet.cli.hosts import ULTIMA, default_api, with_assertions
from tercet.cli.rendering import show_diagnostics, show_error
from tercet.cli.run import StandardOutput
from tercet.cli.stage import combine
from tercet.embed.engine import Engine
from tercet.errors import InternalError, LimitError, RunError, StoppedError
from tercet.interop.api import Api
from tercet.languages import NAMES
from tercet.loading.folders import Folder
from tercet.source.diagnostics import Diagnostic
from tercet.tools.repl.loop import converse, entries_of
from tercet.tools.repl.session import Session

if TYPE_CHECKING:
    from tercet.hosts.ultima import World

# What a shell reports for a program that Ctrl-C ended.
_INTERRUPTED = 128 + 2


@click.command("repl")
@click.argument("language", type=click.Choice(NAMES), metavar="LANGUAGE", required=False)
@click.option("--lang", type=click.Choice(NAMES), help="The language, as an option.")
@options.backend_option(help="As for `tercet run`.")
@options.virtual_time_option
@options.timeout_option(help="Fail an entry that computes this long without a wait.")
@options.memory_option(help="Fail an entry on holding more than this.")
@options.seed_option
@options.files_option(
    help="Let entries read and write this folder. Without it they may read the current one."
)
@options.world_option(help="The offline world for `UO.` commands. It implies --virtual-time.")
@click.option("--trace", is_flag=True, help="Show what `UO.` commands do, on standard error.")
@options.api_option
@click.pass_context
def command(
    ctx: click.Context,
    *,
    language: str | None,
    lang: str | None,
    backend: Literal["auto", "python", "native"],
    virtual_time: bool,
    timeout: float | None,
    memory: int,
    seed: int | None,
    files: str | None,
    world: str | None,
    trace: bool,
    api: Api | None,
) -> None:
    """Try a language at a prompt.

    LANGUAGE is uo, injection, aukimi or scscript. Variables, functions and types last from one
    entry to the next, and the value of an expression is shown. Tab completes, Ctrl-C stops an
    entry, and Ctrl-D leaves. `help NAME` tells what a name is.

    \b
    tercet repl aukimi
    tercet repl injection --world mine.toml --trace
    echo 'Math.Sqrt(2)' | tercet repl scscript

    With piped input, the exit status is that of the first error, as for `tercet run`.
    """
    name = language or lang
    if name is None or lang not in (None, name):
        ctx.fail(f"Name one language, as in `tercet repl aukimi`: {', '.join(NAMES)}.")
    if (world or trace) and name not in ULTIMA:
        ctx.fail(f"--world and --trace are for uo and injection, not for {name}")
    interactive = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
    screen = _Screen(ctx, interactive=interactive)
    with options.loading(os.curdir):
        engine = Engine(
            api if name in ULTIMA else default_api(name, api),
            limits=options.limits(timeout, memory),
            seed=options.seed_for(seed, name, virtual=virtual_time or bool(world)),
            output=screen,
            backend=backend,
            files=Folder(files, hidden=True, quota=None) if files else Folder(".", writable=False),
            clock="virtual" if virtual_time or world else "real",
            on_failure=lambda failure: screen.error(failure.error),
            verify=ctx.ensure_object(Setting).testing,
        )
        if name in ULTIMA:
            tracer = _enter_world(engine, name, world, trace=trace).trace
            screen.after_entry = tracer.flush if tracer else None
        session = Session(engine, name, screen.value)
    if interactive:
        from tercet.tools.repl.terminal import typed_entries

        # Between entries there is nothing to stop, and one press too many must not end the session.
        signal.signal(signal.SIGINT, lambda *_: None)
        click.echo("Tab completes, Ctrl-C stops an entry, Ctrl-D leaves. For more, enter `help`.")
        history = os.path.join(click.get_app_dir("tercet"), f"{name}.history")
        entries = typed_entries(session, history)
    else:
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8-sig")
        entries = entries_of(sys.stdin or (), session)
    with engine:
        try:
            converse(
                session, screen.between(entries), screen.diagnostics, screen.error, screen.value
            )
        except UnicodeDecodeError:
            ctx.fail("The input is not UTF-8. `tercet run FILE` reads other encodings.")
    ctx.exit(0 if interactive else screen.status)


def _enter_world(engine: Engine, language: str, file: str | None, *, trace: bool) -> "World":
    from tercet.cli.simulating import trace_to_stderr, ultima_for
    from tercet.hosts.ultima import read_world

    ultima = ultima_for(language)
    engine.api = combine(ultima.api, with_assertions(engine.api))
    plan = None if file is None else read_world(file)
    return ultima.enter(engine, plan, trace=trace_to_stderr if trace else None)


class _Screen(StandardOutput):
    """Shows output and errors, and keeps the exit status."""

    def __init__(self, ctx: click.Context, *, interactive: bool) -> None:
        self.status = 0
        self.after_entry: Callable[[], object] | None = None
        self._ctx = ctx
        self._interactive = interactive
        self._in_line = False
        self._shown: set[str] = set()

    def write(self, text: str) -> None:
        super().write(text)
        self._in_line = not text.endswith("\n") if text else self._in_line

    def value(self, text: str) -> None:
        self.write("\n" * self._in_line + text + "\n")

    def between(self, entries: Iterable[str]) -> Iterator[str]:
        for text in entries:
            yield text
            self._shown.clear()
            self._end_line()
            if self.after_entry is not None:
                self.after_entry()

    def diagnostics(self, found: Sequence[Diagnostic]) -> None:
        if found:
            self._end_line()
            show_diagnostics(found)
        if any(each.severity == "error" for each in found):
            self.status = self.status or options.LOAD_ERROR

    def error(self, error: RunError) -> None:
        if isinstance(error, InternalError) and self._ctx.ensure_object(Setting).testing:
            raise error.__cause__ or error
        if isinstance(error, StoppedError):
            # The terminal has echoed `^C`.
            self._in_line = True
            self._end_line()
            click.echo("Stopped.", err=True)
            if not self._interactive:
                self._ctx.exit(_INTERRUPTED)
            return
        limit = isinstance(error, LimitError)
        self.status = self.status or (options.LIMIT_ERROR if limit else options.RUN_TIME_ERROR)
        # An error that `update` survives comes again on every frame.
        if str(error) not in self._shown:
            self._shown.add(str(error))
            self._end_line()
            show_error(error, "<prompt>")

    def _end_line(self) -> None:
        if self._interactive and self._in_line:
            self.write("\n")
