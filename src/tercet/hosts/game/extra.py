"""pygame is an extra, which is imported only when something needs it."""

import os
from importlib import import_module

import tercet


def require_pygame(purpose: str) -> None:
    # The greeting would land in the script's output, and SDL would make Ctrl-C a mere event.
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    try:
        import_module("pygame")
    except ImportError:
        raise tercet.UsageError(
            f"{purpose} needs pygame-ce, the `game` extra. To install it, run"
            ' `pip install ".[game]"` in the folder of Tercet\'s source'
        ) from None
