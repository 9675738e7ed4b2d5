"""`tercet test`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from os.path import basename, dirname, isfile, join, normpath, realpath, splitext
from time import perf_counter
from typing import Any, Literal, NamedTuple

import click

from tercet.cli import Setting, hosts, options, rendering, simulating
from tercet.cli.check import setups
from tercet.cli.stage import combine
from tercet.embed.engine import Engine
from tercet.errors import InternalError, LoadError, RunError, ScriptError, UsageError
from tercet.hosts.assertions import Unmet
from tercet.hosts.ultima import Plan, Ultima, read_world
from tercet.interop.api import Api
from tercet.loading.compiling import choose_language
from tercet.loading.folders import Folder
from tercet.loading.saving import replace_file
from tercet.scheduler.limits import Limits
from tercet.source.rendering import Line
from tercet.source.size import COMMAND_LIMIT
from tercet.source.text import printable
from tercet.tools.check.files import script_files
from tercet.tools.testing.finding import find_tests
from tercet.tools.testing.running import Conditions, Verdict, run_test

_FAILED = 1
_BAD_USAGE = 2
_WHOLE_FILE = "(the file)"


class _Choices(NamedTuple):
    lang: str | None
    pattern: str
    world: str | None
    trace: bool
    timeout: float
    seed: int
    backend: Literal["auto", "python", "native"]
    encoding: str | None
    api: Api | None


@click.command("test")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=options.ScriptPath(exists=True)
)
@options.lang_option
@click.option("-k", "pattern", default="", metavar="TEXT", help="Only tests with this in the name.")
@options.world_option(
    help="The Ultima world for every test, in place of the one beside each script."
)
@click.option("--trace", is_flag=True, help="Show what each Ultima macro does, on standard error.")
@options.timeout_option(
    default=Limits().seconds, show_default=True, help="Fail a test that computes for longer."
)
@click.option("--seed", type=int, default=0, metavar="N", help="For other random numbers.")
@options.backend_option(help="As for `tercet run`.")
@click.option(
    "--junit",
    type=click.Path(dir_okay=False),
    metavar="XML",
    help="Also write the results in JUnit's format.",
)
@options.encoding_option
@options.api_option
@click.pass_context
def command(
    ctx: click.Context, /, *, paths: tuple[str, ...], junit: str | None, **given: Any
) -> None:
    """Run each function whose name starts with Test, in scripts or in folders of them.

    Each gets a fresh script on a virtual clock. For mining.bas or mining.sc, the Ultima world is
    mining.toml, or that of a file which it includes, or else world.toml in the same folder.

    \b
    tercet test macros
    tercet test healing.sc -k poison --trace
    tercet test . --junit results.xml

    Exit status: 0 all passed, 1 a test failed, 2 bad usage or no tests, 3 a load error.
    """
    began = perf_counter()
    session = _Session(_Choices(**given), testing=ctx.ensure_object(Setting).testing)
    named = {normpath(path) for path in paths if isfile(path)}
    try:
        files = script_files(paths)
    except OSError as error:
        raise click.UsageError(_cannot("read", error.filename, error)) from None
    if junit is not None and realpath(junit) in map(realpath, files):
        raise click.UsageError(printable(f"The report would overwrite `{junit}`"))
    for file in files:
        session.test_file(file, named=file in named)
    if not session.verdicts:
        wanted = f" and holds `{given['pattern']}`" if given["pattern"] else ""
        message = f"There are no tests there: no function's name starts with `Test`{wanted}"
        raise click.UsageError(printable(message))
    _say([[], _summary(session.verdicts, perf_counter() - began)])
    if junit is not None:
        from tercet.tools.testing.junit import junit_xml

        try:
            replace_file(junit, junit_xml(session.verdicts))
        except OSError as error:
            raise click.UsageError(_cannot("write", junit, error)) from None
    ctx.exit(session.status)


class _Session:
    def __init__(self, choices: _Choices, *, testing: bool) -> None:
        self.verdicts: list[Verdict] = []
        self.status = 0
        self._choices = choices
        self._testing = testing
        self._setup = setups(choices.api)
        self._ultima = cache(self._new_ultima)

    def test_file(self, file: str, *, named: bool) -> None:
        """A file that cannot be tested is reported, and the others still run."""
        try:
            self._test(file, named)
        except LoadError as error:
            lines = [line for each in error.diagnostics for line in each.lines()]
            self._refuse(file, str(error), lines, options.LOAD_ERROR)
        except UsageError as error:
            self._refuse(file, str(error), [[(str(error), "")]], _BAD_USAGE)
        except OSError as error:
            if isinstance(error, BrokenPipeError):
                raise
            message = _cannot("use", error.filename or file, error)
            self._refuse(file, message, [[(message, "")]], _BAD_USAGE)

    def _test(self, file: str, named: bool) -> None:
        choices = self._choices
        language = choose_language(choices.lang, file).name
        found = find_tests(file, self._setup(language), choices.encoding, named=named)
        names = [name for name in found.tests if choices.pattern.casefold() in name.casefold()]
        if not names:
            return
        plan = None
        if language in hosts.ULTIMA:
            world = choices.world or _world_for(file, found.includes)
            plan = read_world(world) if world else None
            told = world or f"the default one, as there is no {basename(splitext(file)[0])}.toml"
            _say([[("world  ", "dim"), (f"{file}: ", "dim"), (told, "")]])
        attach = partial(self._attach, language, plan)
        with Engine(limits=Limits(source=COMMAND_LIMIT), clock="virtual") as engine, attach(engine):
            includes = Folder(dirname(realpath(file)), writable=False)
            program = engine.compile_file(
                file, language, encoding=choices.encoding, includes=includes
            )
        limits = Limits(seconds=choices.timeout, source=COMMAND_LIMIT)
        conditions = Conditions(limits, choices.seed, choices.backend, attach, self._testing)
        for name in names:
            if choices.trace and language in hosts.ULTIMA:
                simulating.trace_to_stderr(printable(f"{file}: {name}"))
            self._report(run_test(program, name, conditions))

    def _new_ultima(self, language: str) -> tuple[Ultima, Api]:
        ultima = simulating.ultima_for(language)
        return ultima, combine(ultima.api, hosts.with_assertions(self._choices.api))

    @contextmanager
    def _attach(self, language: str, plan: Plan | None, engine: Engine) -> Iterator[Any]:
        if language == "aukimi":
            yield hosts.rehearsal(engine, self._choices.api)
            return
        if language not in hosts.ULTIMA:
            engine.api = hosts.default_api(language, self._choices.api)
            yield None
            return
        ultima, engine.api = self._ultima(language)
        trace = simulating.trace_to_stderr if self._choices.trace else None
        world = ultima.enter(engine, plan, trace=trace)
        yield None
        world.close()

    def _report(self, verdict: Verdict) -> None:
        file, name, error, output, _ = verdict
        self.verdicts.append(verdict)
        if error is None:
            _say([[("ok     ", "green"), (f"{file}: ", "dim"), (name, "")]])
            return
        if self._testing and isinstance(error, InternalError):
            raise error.__cause__ or error
        self.status = max(self.status, _FAILED)
        lines = list(_explanation(error, file))
        if output:
            lines += [[("  It printed:", "dim")], *([(f"    {line}", "")] for line in output)]
        _say([[("FAILED ", "bold red"), (f"{file}: ", "dim"), (name, "bold")], *lines, []])

    def _refuse(self, file: str, message: str, lines: list[Line], status: int) -> None:
        self.verdicts.append(Verdict(file, _WHOLE_FILE, ScriptError(message), [], 0))
        self.status = max(self.status, status)
        _say([[("ERROR  ", "bold red"), (file, "bold")], *lines, []])


def _world_for(file: str, includes: list[str]) -> str | None:
    """A script's namesake comes before its folder's world, and a test before what it includes."""
    scripts = (file, *includes)
    namesakes = (f"{splitext(script)[0]}.toml" for script in scripts)
    shared = (join(dirname(script), "world.toml") for script in scripts)
    return next(filter(isfile, (*namesakes, *shared)), None)


def _explanation(error: RunError, file: str) -> Iterator[Line]:
    unmet = error.__cause__
    if not isinstance(unmet, Unmet):
        yield from error.lines(file)
        return
    yield from ScriptError(unmet.title, "", error.frames).lines(file)
    for label, value in unmet.details.items():
        yield [(f"  {label + ':':9} ", "bold"), (value, "")]


def _summary(verdicts: Sequence[Verdict], seconds: float) -> Line:
    refused = sum(verdict.name == _WHOLE_FILE for verdict in verdicts)
    failed = sum(verdict.error is not None for verdict in verdicts) - refused
    text = f"{len(verdicts) - failed - refused:,} passed, {failed:,} failed"
    if refused:
        text += f", {refused:,} file{'s' * (refused != 1)} could not be tested"
    return [(text, "bold red" if failed or refused else "bold green"), (f" ({seconds:.1f} s)", "")]


def _cannot(verb: str, path: str, error: OSError) -> str:
    return printable(f"Cannot {verb} `{path}`: {error.strerror}")


def _say(lines: list[Line]) -> None:
    rendering.show_lines(lines, sys.stdout)
