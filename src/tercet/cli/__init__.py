"""The `tercet` command. Each subcommand is a module here, imported only when it is asked for."""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple, TextIO

import click

COMMANDS = ("run", "check", "fmt", "test", "debug", "replay", "lsp", "repl", "ir", "warm")


class Setting(NamedTuple):
    """Where the command is running. It is the object of click's context."""

    own_process: bool = False
    testing: bool = False
    """Whether to verify the IR, and to let a fault in Tercet itself out as an exception."""
    attach: Callable[[Any], object] | None = None
    """A debugger's, which gets the engine of `tercet run` before anything is compiled."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and os.path.isfile(args[0]) and not ctx.resilient_parsing:
            ctx.fail(f"A command must come first. Try `tercet run {args[0]}`.")
        return super().resolve_command(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tercet", prog_name="tercet")
def tercet() -> None:
    """Run scripts in uo (.bas), injection (.sc), aukimi (.auk, .agc) and scscript (.scs).

    \b
    tercet run hello.auk
    tercet run macro.bas --entry Mine --virtual-time --for 3600
    """


def main() -> None:
    # Ending by the signal itself is immediate wherever the script is, and tells a shell the truth.
    # Nothing is lost by it: each line is written as it is printed, and files are replaced whole.
    # `run` first tells where the script stood.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)
    warnings.showwarning = _show_note
    if sys.argv[1:2] == ["run"]:
        # Collecting during imports takes a tenth of a short run. `run` turns it on again.
        gc.disable()
    tercet(prog_name="tercet", obj=Setting(own_process=True))


def _prepared(stream: TextIO | None) -> TextIO:
    if stream is None:
        return open(os.devnull, "w", encoding="utf-8")
    if isinstance(stream, io.TextIOWrapper):
        # ASCII is what a system says when nobody has set its locale.
        encoding = "utf-8" if stream.encoding == "ascii" else stream.encoding
        stream.reconfigure(encoding=encoding, errors="backslashreplace", line_buffering=True)
    return stream


def _show_note(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"note: {message}", err=True)
