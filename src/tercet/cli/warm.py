"""`tercet warm`."""

import click

from tercet.embed.handlers import handlers_for
from tercet.languages import NAMES, language_named
from tercet.machine import cache


@click.command("warm")
def command() -> None:
    """Build the native loop for every language now, so that no script has to wait for it.

    It is kept in the user's cache folder, or in the one that TERCET_CACHE names. Run this where
    an image is built, with the Python that will run the scripts.

    \b
    tercet warm
    TERCET_CACHE=/opt/app/cache tercet warm
    """
    for name in NAMES:
        handlers = handlers_for(language_named(name))
        handlers.obtain(wait=True)
        if handlers.failure is not None:
            raise click.ClickException(f"The native loop cannot run here: {handlers.failure}")
        if not handlers.loop.stored or not handlers.engine.obtain(wait=True):
            raise click.ClickException(
                f"Cannot keep the native loop in {click.format_filename(cache.folder())}."
                f" Set {cache.VARIABLE} to a folder that you can write to, and others cannot"
            )
    click.echo(f"The native loop is ready in {click.format_filename(cache.folder())}")
