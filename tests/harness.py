"""Runs scripts in process, for the tests: through the command, or straight on an engine.

A .cases file sits in a folder named after its language, and holds cases like this one:

    === a sentence naming the rule
    <program>
    --- file lib/Other.bas              a further file, saved beside the program
    <text>
    --- args --frames 3                 further arguments for `tercet run`
    --- output                          the exact standard output
    <text>
    --- runtime error at line 4: text   or `load error`, or `limit error`

Every part after the program is optional, and so are `at line N` and `: text` (words that standard
error must hold). A case with no error part must exit 0.
"""

import contextlib
import io
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import click

import tercet
from tercet import cli
from tercet.embed.handlers import handlers_for
from tercet.languages import language_named
from tercet.machine.pace import Pace
from tercet.machine.python import handlers

# Most loops in tests are short, and their fast paths should be tested too.
handlers.RUNS_BEFORE_FAST_PATH = 2

BACKENDS = ["python", "native"]
LOOP_ALONE = Pace(compilations=0)
AT_ONCE = Pace(0, 0, 0, samples=1, waits=True, python_steps=0)
"""Move up a tier at the first poll, and wait for the compiler."""
SUFFIXES = {"uo": ".bas", "injection": ".sc", "aukimi": ".auk", "scscript": ".scs"}
_STATUSES = {"runtime": 1, "load": 3, "limit": 4}
_ERROR_PART = re.compile(r"(runtime|load|limit) error(?: at line (\d+))?(?:: (.+))?")


class Result(NamedTuple):
    output: str
    error: tercet.Error | None
    """The first: a `LoadError`, or one at run time, survived or not."""
    steps: int

    @property
    def summary(self):
        """All that must be the same in every tier and at every slice size."""
        frames = [(frame.function, str(frame.span)) for frame in getattr(self.error, "frames", ())]
        return self.output, type(self.error).__name__, str(self.error), frames, self.steps


def compiled(source, lang):
    return tercet.Engine(verify=True).compile(source, lang, f"main{SUFFIXES[lang]}")


def run(
    source,
    lang,
    backend="python",
    *,
    entry=None,
    frames=None,
    seconds=None,
    slice_steps=None,
    seed=1,
    variables=None,
    **options,
):
    """Run a text or a `Program` on a virtual clock, as the command would. `options` are `Engine`'s.

    A fault in Tercet itself is raised as the exception that it was.
    """
    output, errors = io.StringIO(), []

    def hear(failure):
        errors.append(failure.error)
        if not failure.survived:
            failure.script.stop()

    engine = tercet.Engine(
        backend=backend,
        output=output,
        seed=seed,
        on_failure=hear,
        verify=True,
        slice_steps=slice_steps,
        **{"clock": "virtual", **options},
    )
    with engine:
        try:
            program = source
            if isinstance(source, str):
                program = engine.compile(source, lang, f"main{SUFFIXES[lang]}")
            engine.load(program, **variables or {}).start_main(entry, echo=True)
            engine.run(frames=frames, seconds=seconds)
        except (tercet.LoadError, tercet.RunError) as error:
            errors.append(error)
    for error in errors:
        if isinstance(error, tercet.InternalError):
            raise error.__cause__
    return Result(output.getvalue(), errors[0] if errors else None, engine.steps)


class Done(NamedTuple):
    status: int
    stdout: str
    stderr: str


def command(*args, folder="."):
    """Run `tercet` with `args` in `folder`, with the IR verified. No exception is hidden."""
    stdout, stderr = io.StringIO(), io.StringIO()
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(stdout),
        contextlib.redirect_stderr(stderr),
    ):
        try:
            status = cli.tercet.main(
                [str(arg) for arg in args],
                "tercet",
                standalone_mode=False,
                obj=cli.Setting(testing=True),
            )
        except click.ClickException as error:
            error.show()
            status = error.exit_code
    return Done(status or 0, stdout.getvalue(), stderr.getvalue())


@dataclass
class Case:
    path: Path
    title: str
    main: str
    files: dict[str, str]
    args: list[str] = field(default_factory=list)
    output: str | None = None
    status: int = 0
    in_stderr: list[str] = field(default_factory=list)

    def __str__(self):
        return f"{self.path.parent.name}/{self.path.stem}: {self.title}"

    def check(self, backend, folder):
        for name, text in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        # A case's own --timeout comes later, and wins. This one turns a hang into a failure.
        options = ["--virtual-time", "--backend", backend, "--timeout", "30", *self.args]
        done = command("run", *options, self.main, folder=folder)
        told = f"\n--- stdout\n{done.stdout[:2000]}\n--- stderr\n{done.stderr[:2000]}"
        assert done.status == self.status, f"exit {done.status}, not {self.status}{told}"
        if self.output is not None:
            assert done.stdout.rstrip("\n") == self.output, f"wanted\n{self.output[:2000]}{told}"
        for words in self.in_stderr:
            assert words in done.stderr, f"no {words!r} in stderr{told}"


def read_cases(path):
    main = "main.agc" if path.parent.name == "agk" else f"main{SUFFIXES[path.parent.name]}"
    cases = []
    for block in re.split(r"^=== ", path.read_text(encoding="utf-8"), flags=re.M)[1:]:
        title, _, body = block.partition("\n")
        program, *parts = re.split(r"^--- ", body, flags=re.M)
        case = Case(path, title, main, {main: program})
        for part in parts:
            header, _, text = part.partition("\n")
            if header == "output":
                case.output = text.rstrip("\n")
            elif header.startswith("file "):
                case.files[header.removeprefix("file ")] = text
            elif header.startswith("args "):
                case.args = shlex.split(header.removeprefix("args "))
            elif error := _ERROR_PART.fullmatch(header):
                kind, line, words = error.groups()
                case.status = _STATUSES[kind]
                case.in_stderr = [s for s in (line and f"{main}:{line}:", words) if s]
            else:
                raise ValueError(f"{case}: unknown part {header!r}")
        if case.output is None and case.status == 0:
            raise ValueError(f"{case}: expects nothing")
        cases.append(case)
    return cases


def compile_the_engine(language="scscript"):
    """Have the engine's own marked functions run as machine code, as they do in any busy host."""
    handlers = handlers_for(language_named(language))
    handlers.obtain(wait=True)
    assert handlers.engine.obtain(wait=True)
    return handlers
