"""`tercet lsp`."""

import os
import sys
from contextlib import redirect_stdout
from importlib.util import find_spec

import click

from tercet.cli import options


@click.command("lsp")
@options.lang_option
@click.option(
    "--api",
    metavar="MODULE:NAME",
    help="Import a tercet.Api, to know the host's names. The current folder is not searched.",
)
# Some clients add it to every command.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command(lang: str | None, api: str | None) -> None:
    """Serve an editor, over standard input and output. No script is run.

    \b
    tercet lsp
    tercet lsp --api game.scripting:api
    """
    # An editor starts the server in the workspace, and `python -m` puts that first on the path.
    if not sys.flags.safe_path and sys.path[0] in ("", os.getcwd()):
        del sys.path[0]
    if find_spec("pygls") is None:
        raise click.UsageError(
            "The language server needs pygls, the `lsp` extra. To install it, run"
            ' `pip install ".[lsp]"` in the folder of Tercet\'s source'
        )
    from tercet.cli.check import setups
    from tercet.tools.lsp.server import Server
    from tercet.tools.lsp.workspace import Workspace

    # Whatever a host's module prints must stay out of the protocol.
    wire = sys.stdout.buffer
    with redirect_stdout(sys.stderr):
        setup = setups(options.import_api(api) if api else None)
        server = Server(Workspace(setup, lang))
        server.start_io(stdout=wire)
    sys.exit(server.exit_status)
