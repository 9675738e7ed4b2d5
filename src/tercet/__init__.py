"""Tercet: a scripting engine that Python programs embed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tercet.embed.api import Api
    from tercet.embed.callbacks import Callback
    from tercet.embed.current import charge, current_script, next_frame, sleep, text_of
    from tercet.embed.engine import Engine, Failure, Report, run
    from tercet.embed.errors import (
        Error,
        FatalError,
        Frame,
        InternalError,
        LimitError,
        LoadError,
        RunError,
        ScriptError,
        StoppedError,
        UsageError,
    )
    from tercet.embed.folders import Folder
    from tercet.embed.limits import Limits
    from tercet.embed.program import Program
    from tercet.embed.script import Script
    from tercet.embed.tasks import Task
    from tercet.source.diagnostics import Diagnostic, Fix

__all__ = [
    "Api", "Callback", "Diagnostic", "Engine", "Error", "Failure", "FatalError", "Fix", "Folder",
    "Frame", "InternalError", "LimitError", "Limits", "LoadError", "Program", "Report", "RunError",
    "Script", "ScriptError", "StoppedError", "Task", "UsageError", "charge", "current_script",
    "next_frame", "run", "sleep", "text_of",
]  # fmt: skip

# Each name is imported when it is first used, so that importing one layer loads none above it.
_HOMES = {
    "embed.api": ("Api",),
    "embed.callbacks": ("Callback",),
    "embed.current": ("charge", "current_script", "next_frame", "sleep", "text_of"),
    "embed.engine": ("Engine", "Failure", "Report", "run"),
    "embed.folders": ("Folder",),
    "embed.limits": ("Limits",),
    "embed.program": ("Program",),
    "embed.script": ("Script",),
    "embed.tasks": ("Task",),
    "source.diagnostics": ("Diagnostic", "Fix"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = next((home for home, names in _HOMES.items() if name in names), "embed.errors")
        value = globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
