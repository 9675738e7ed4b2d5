"""`tercet replay`."""

import click

from tercet.cli import Setting, options
from tercet.cli.run import Outcome, StandardOutput
from tercet.embed.engine import Failure
from tercet.embed.history import History
from tercet.errors import SaveError
from tercet.machine.tiers import Backend


@click.command("replay")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@options.backend_option(help="As for `tercet run`.")
@options.timeout_option(help="Fail after computing this long in one task.")
@options.memory_option(help="Fail on holding more than this.")
@click.pass_context
def command(
    ctx: click.Context, *, file: str, backend: Backend, timeout: float | None, memory: int
) -> None:
    """Run a recorded script again, with no host. It prints and fails as it did then.

    \b
    tercet run macro.bas --record bug.tercet
    tercet replay bug.tercet

    Exit status: as for `tercet run`, and 3 if FILE cannot be replayed.
    """
    outcome = Outcome(strict=ctx.ensure_object(Setting).testing)

    def hear(failure: Failure) -> None:
        outcome.show(failure.error, failure.script.program)

    try:
        with options.loading(file), open(file, "rb") as stream:
            history = History.from_bytes(stream.read())
        limits, output = options.limits(timeout, memory), StandardOutput()
        with history.engine(
            limits=limits, output=output, backend=backend, on_failure=hear
        ) as engine:
            for was_cut in history.replay(engine):
                if was_cut:
                    click.echo("note: Part of the run is missing from the recording here", err=True)
    except SaveError as error:
        click.echo(f"error: {error}", err=True)
        ctx.exit(options.LOAD_ERROR)
    ctx.exit(outcome.status)
