"""What the commands share: their options, their exit statuses, and the reading of `--api`."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from tercet.embed.engine import BACKENDS
from tercet.errors import LoadError, UsageError
from tercet.interop.api import Api
from tercet.languages import NAMES, SUFFIXES
from tercet.scheduler.limits import Limits
from tercet.source.size import COMMAND_LIMIT
from tercet.source.text import printable

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

RUN_TIME_ERROR = 1
LOAD_ERROR = 3
LIMIT_ERROR = 4


class Seconds(click.FloatRange):
    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        if not math.isfinite(seconds):
            self.fail(f"{value} is not a number of seconds.", param, ctx)
        return seconds


class ScriptPath(click.Path):
    """A path that a shell completes with scripts and folders alone."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list["CompletionItem"]:
        from glob import escape, glob

        from click.shell_completion import CompletionItem

        paths = sorted(glob(f"{escape(incomplete)}*"))
        folders = [path + os.sep for path in paths if os.path.isdir(path)]
        scripts = [path for path in paths if os.path.splitext(path)[1].lower() in SUFFIXES]
        found = [*scripts, *folders]
        # Only the shell can go into a folder, expand `~` or quote a name.
        if not scripts or not all(map(_is_plain, found)):
            return [CompletionItem(incomplete, "dir" if folders and not scripts else "file")]
        return [CompletionItem(path) for path in found]


def _is_plain(path: str) -> bool:
    return all(character.isalnum() or character in "._-/" for character in path)


def _load_api(ctx: click.Context, param: click.Parameter, value: str | None) -> Api | None:
    # Completing a word in a shell must import nothing.
    if value is None or ctx.resilient_parsing:
        return None
    # As `python -m` would, but last, so that a file here cannot stand in for a library.
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    return import_api(value)


def import_api(value: str) -> Api:
    module, _, name = value.rpartition(":")
    if not module or not name:
        raise click.BadParameter("Write it as MODULE:NAME, as in game.scripting:api")
    try:
        api = getattr(import_module(module), name)
    except Exception as error:
        raise click.BadParameter(f"{type(error).__name__}: {error}") from None
    if not isinstance(api, Api):
        raise click.BadParameter(f"`{name}` is a {type(api).__name__}, not a tercet.Api")
    return api


file_argument = click.argument("file", type=ScriptPath(exists=True, dir_okay=False))
lang_option = click.option(
    "--lang", type=click.Choice(NAMES), help="The language, if the suffix does not tell."
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="The file's encoding, if it is not to be detected."
)
api_option = click.option(
    "--api",
    metavar="MODULE:NAME",
    callback=_load_api,
    help="Import a tercet.Api, and offer it to the script.",
)
virtual_time_option = click.option(
    "--virtual-time", is_flag=True, help="Make every wait pass at once."
)
seed_option = click.option("--seed", type=int, metavar="N", help="Make random numbers repeat.")

# Each command gives these its own `help`.
backend_option = partial(click.option, "--backend", type=click.Choice(BACKENDS), default="auto")
timeout_option = partial(click.option, "--timeout", type=Seconds(0, min_open=True))
memory_option = partial(
    click.option,
    "--memory",
    type=click.IntRange(1, 1 << 30),
    default=1024,
    metavar="MIB",
    show_default=True,
)
files_option = partial(
    click.option, "--files", type=click.Path(exists=True, file_okay=False), metavar="DIR"
)
world_option = partial(
    click.option, "--world", type=click.Path(exists=True, dir_okay=False), metavar="TOML"
)


@contextmanager
def loading(file: str) -> Iterator[None]:
    """Turn what can go wrong before a script runs into a message and an exit status."""
    try:
        yield
    except LoadError as error:
        from tercet.cli.rendering import show_diagnostics

        show_diagnostics(error.diagnostics)
        raise click.exceptions.Exit(LOAD_ERROR) from None
    except UsageError as error:
        raise click.UsageError(printable(str(error))) from None
    except OSError as error:
        raise click.UsageError(printable(f"Cannot read `{file}`: {error.strerror}")) from None


def seed_for(seed: int | None, language: str, *, virtual: bool) -> int | None:
    """A run on the virtual clock repeats exactly, and so needs a seed."""
    if seed is None and virtual:
        return 1 if language == "aukimi" else 0
    return seed


def limits(timeout: float | None, memory: int) -> Limits:
    return Limits(seconds=timeout, memory=memory << 20, output=None, source=COMMAND_LIMIT)
