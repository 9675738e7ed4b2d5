"""`tercet run`."""

import gc
import io
import os
import sys
from functools import partial
from typing import Literal, TextIO

import click

from tercet.cli import Setting, hosts, options
from tercet.cli.ending import Ending
from tercet.cli.stage import WorldOptions
from tercet.embed.engine import Engine, Failure
from tercet.embed.program import Program
from tercet.errors import InternalError, LimitError, RunError, UsageError
from tercet.interop.api import Api
from tercet.loading.compiling import choose_language
from tercet.loading.folders import Folder
from tercet.source.text import printable

# What a shell reports for a program that wrote to a pipe with no reader.
_BROKEN_PIPE = 128 + 13
_MAX_REMEMBERED = 1000


@click.command("run")
@options.file_argument
@click.argument("arguments", nargs=-1, metavar="[-- ARGUMENTS]")
@options.lang_option
@click.option("--entry", metavar="NAME", help="The function to run, in place of the usual one.")
@options.backend_option(
    help="auto moves to machine code after 5 ms; native starts there; python never does."
)
@options.virtual_time_option
@click.option("--frames", type=click.IntRange(0), metavar="N", help="Stop after N frames.")
@click.option(
    "--for", "seconds", type=options.Seconds(0), help="Stop when the clock has moved this far."
)
@options.timeout_option(help="Fail after computing this long without a wait.")
@options.memory_option(help="Fail on holding more than this.")
@options.seed_option
@options.encoding_option
@options.files_option(help="Let the script read and write this folder.")
@click.option(
    "--screenshot",
    type=click.Path(dir_okay=False),
    metavar="PNG",
    help="Save a game's last frame.",
)
@click.option("--watch", is_flag=True, help="Reload a game's scripts and images when saved.")
@options.world_option(help="The offline world for an Ultima macro. It implies --virtual-time.")
@click.option("--trace", is_flag=True, help="Show what an Ultima macro does, on standard error.")
@click.option(
    "--trace-file",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Write that trace to a file instead.",
)
@options.api_option
@click.option("--profile", is_flag=True, help="Afterwards, list where the time went.")
@click.option(
    "--record",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Record the run, for `tercet replay` or the debugger.",
)
@click.pass_context
def command(
    ctx: click.Context,
    *,
    file: str,
    arguments: tuple[str, ...],
    lang: str | None,
    entry: str | None,
    backend: Literal["auto", "python", "native"],
    virtual_time: bool,
    frames: int | None,
    seconds: float | None,
    timeout: float | None,
    memory: int,
    seed: int | None,
    encoding: str | None,
    files: str | None,
    screenshot: str | None,
    watch: bool,
    world: str | None,
    trace: bool,
    trace_file: str | None,
    api: Api | None,
    profile: bool,
    record: str | None,
) -> None:
    """Run the script in FILE.

    It may read its own folder. What it writes goes to NAME.data beside it, unless --files grants
    a folder outright.

    \b
    tercet run game.auk --watch
    tercet run game.auk --virtual-time --frames 600 --seed 1 --screenshot last.png
    tercet run mining.sc --world mine.toml --for 3600 --trace
    tercet run report.scs -- --top 5 < orders.json
    tercet run stranger.scs --timeout 5 --memory 128

    Exit status: 0 done, 1 a run-time error, 2 bad usage, 3 a load error, 4 a limit.
    """
    setting = ctx.ensure_object(Setting)
    outcome = Outcome(strict=setting.testing)
    with options.loading(file):
        home = os.path.dirname(os.path.realpath(file))
        data = os.path.join(home, f"{os.path.splitext(os.path.basename(file))[0]}.data")
        lang = choose_language(lang, file).name
        engine = Engine(
            api,
            limits=options.limits(timeout, memory),
            seed=options.seed_for(seed, lang, virtual=virtual_time or bool(world)),
            output=StandardOutput(),
            backend=backend,
            files=Folder(files, hidden=True, quota=None) if files else Folder(home, overlay=data),
            clock="virtual" if virtual_time or world else "real",
            on_failure=outcome.hear,
            arguments=arguments,
            input=_standard_input(),
            verify=setting.testing,
        )
        if setting.attach is not None:
            setting.attach(engine)
        ending = Ending(engine, file, record)
        includes = Folder(home, writable=False)
        compile_path = partial(engine.compile_file, lang=lang, encoding=encoding, includes=includes)
        ultima = WorldOptions(world, trace, trace_file)
        stage = hosts.stage_for(
            lang, engine, compile_path, file, screenshot=screenshot, watch=watch, world=ultima
        )
        program = stage.compile()
    if setting.own_process:
        gc.freeze()
        gc.enable()
    if program.warnings:
        from tercet.cli.rendering import show_diagnostics

        show_diagnostics(program.warnings)
    sampler = engine.sampler_for(program) if profile else None
    if seconds is not None:
        stage.at_end = partial(ending.show_tasks, f"The run ended after {seconds:g} s")
    with engine:
        try:
            with ending.watching(own_process=setting.own_process):
                stage.run(program, entry, frames, seconds)
        except RunError as error:
            outcome.show(error, program)
        except UsageError as error:
            raise click.UsageError(printable(str(error))) from None
        if sampler is not None:
            from tercet.cli.rendering import show_profile

            show_profile(engine.code_of(program).profile(), sampler.stop())
    if setting.own_process and api is None:
        # Nothing is left to save, and Python's own exit would free every object, and wait for LLVM.
        sys.stdout.flush()
        sys.stderr.flush()
        if compiler := sys.modules.get("tercet.machine.compiler"):
            compiler.finish_what_outlasts_exit()
        os._exit(outcome.status)
    ctx.exit(outcome.status)


def _standard_input() -> TextIO | None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict", newline=None)
    return sys.stdin


class Outcome:
    """Shows each error as it happens, and keeps the exit status."""

    def __init__(self, *, strict: bool) -> None:
        self.status = 0
        self._strict = strict
        self._shown: set[str] = set()

    def hear(self, failure: Failure) -> None:
        self.show(failure.error, failure.script.program)
        if not failure.survived:
            failure.script.stop()

    def show(self, error: RunError, program: Program) -> None:
        from tercet.cli.rendering import show_error

        if self._strict and isinstance(error, InternalError):
            raise error.__cause__ or error
        limit = isinstance(error, LimitError)
        self.status = max(self.status, options.LIMIT_ERROR if limit else options.RUN_TIME_ERROR)
        # An error that `update` survives comes again on every frame.
        if str(error) not in self._shown:
            if len(self._shown) < _MAX_REMEMBERED:
                self._shown.add(str(error))
            show_error(error, program.name)


class StandardOutput:
    def write(self, text: str) -> None:
        try:
            sys.stdout.write(text)
            if not text.endswith("\n"):
                sys.stdout.flush()
        except OSError as error:
            # Python flushes once more as it exits, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                sys.exit(_BROKEN_PIPE)
            sys.exit(f"Cannot write the script's output: {error.strerror}")
