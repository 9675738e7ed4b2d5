"""`tercet debug`."""

import io
import os
import re
import sys
from collections.abc import Iterator
from typing import Any, NoReturn

import click

from tercet.cli import Setting, options, run
from tercet.embed.engine import Failure
from tercet.embed.history import History
from tercet.embed.recording.player import Player
from tercet.errors import SaveError
from tercet.source.text import printable
from tercet.tools.debug.adapter import Adapter
from tercet.tools.debug.protocol import Connection, Message
from tercet.tools.debug.travel import Travel

_MAX_REASON = 2000


@click.command("debug")
def command() -> None:
    """Serve an editor by the Debug Adapter Protocol, on standard input and output.

    It launches `program`, with the options of `tercet run` in camel case, or a `recording`.
    An editor starts it as:

    \b
    tercet debug
    """
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Neither a script nor a host's library may touch the editor's streams.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    adapter = Adapter(Connection(incoming, outgoing), _leave)
    launch = adapter.await_launch()
    errors = _Forwarded(adapter.connection, "stderr")
    sys.stdout, sys.stderr = _Forwarded(adapter.connection, "stdout"), errors
    try:
        if folder := launch.get("cwd"):
            os.chdir(folder)
        status = (_replay if launch.get("recording") else _run)(adapter, launch)
    except click.ClickException as error:
        status = error.exit_code
        errors.write(f"{error.format_message()}\n")
    except (SaveError, OSError, TypeError, ValueError) as error:
        status = options.LOAD_ERROR
        errors.write(f"{printable(str(error))}\n")
    adapter.finish(status, errors.start.strip() or "The program has nothing to run")


def _leave() -> NoReturn:
    os._exit(0)


class _Forwarded(io.TextIOBase):
    def __init__(self, connection: Connection, category: str) -> None:
        self._connection, self._category = connection, category
        self.start = ""

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError("It takes only text")
        self.start += text[: _MAX_REASON - len(self.start)]
        if text:
            self._connection.event("output", category=self._category, output=text)
        return len(text)


def _run(adapter: Adapter, launch: Message) -> int:
    if not launch.get("program"):
        raise click.UsageError("The launch configuration needs a `program` or a `recording`")
    setting = Setting(attach=lambda engine: adapter.debugger.attach(engine, adapter.start))
    words = [*_options(launch), "--", str(launch["program"]), *map(str, launch.get("args", ()))]
    return int(run.command.main(words, "tercet run", obj=setting, standalone_mode=False) or 0)


def _options(launch: Message) -> Iterator[str]:
    for option in run.command.params:
        flag = option.opts[0]
        name = re.sub(r"-(\w)", lambda match: match[1].upper(), flag.removeprefix("--"))
        value: Any = launch.get(name) if isinstance(option, click.Option) else None
        if value is True:
            yield flag
        elif value is not None and value is not False and value != "":
            yield f"{flag}={value}"


def _replay(adapter: Adapter, launch: Message) -> int:
    with open(os.fspath(launch["recording"]), "rb") as stream:
        history = History.from_bytes(stream.read())
    outcome = run.Outcome(strict=False)

    def tell(news: str | Failure) -> None:
        if isinstance(news, str):
            sys.stdout.write(news)
        else:
            outcome.show(news.error, news.script.program)

    adapter.sources.recorded = True
    if program := launch.get("program"):
        adapter.sources.know(program)
    limits = options.limits(None, int(launch.get("memory", 1024)))
    travel = Travel(adapter.debugger, history, tell, limits=limits)
    # Opening it compiles its program, and so breakpoints can be placed.
    Player(travel.engine, history.host, next(iter(history.chapters)), False).close()
    adapter.start()
    travel.play()
    return outcome.status
