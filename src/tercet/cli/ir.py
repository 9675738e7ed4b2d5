"""`tercet ir`."""

import os

import click

from tercet.cli import hosts, options
from tercet.embed.engine import Engine
from tercet.interop.api import Api
from tercet.ir.printer import print_module
from tercet.loading.compiling import choose_language
from tercet.loading.folders import Folder
from tercet.passes import prepare
from tercet.scheduler.limits import Limits
from tercet.source.size import COMMAND_LIMIT


@click.command("ir")
@options.file_argument
@options.lang_option
@options.encoding_option
@options.api_option
@click.option("--raw", is_flag=True, help="Show it as it was lowered, before the passes.")
def command(file: str, lang: str | None, encoding: str | None, api: Api | None, raw: bool) -> None:
    """Print the IR of the script in FILE, as the machine gets it. Nothing is run.

    \b
    tercet ir game.auk
    tercet ir macro.bas --raw
    """
    with options.loading(file):
        home = Folder(os.path.dirname(os.path.realpath(file)), writable=False)
        api = hosts.default_api(choose_language(lang, file).name, api)
        engine = Engine(api, limits=Limits(source=COMMAND_LIMIT), backend="python", files=home)
        module = engine.code_of(engine.compile_file(file, lang, encoding=encoding)).module
    if not raw:
        module.functions = [*map(prepare, module.functions)]
    click.echo(print_module(module), nl=False)
