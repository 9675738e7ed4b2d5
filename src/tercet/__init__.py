"""Tercet: a scripting engine that Python programs embed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tercet.embed.callback import Callback
    from tercet.embed.changes import Changes
    from tercet.embed.current import (
        charge,
        current_frame,
        current_script,
        next_frame,
        sleep,
        text_of,
    )
    from tercet.embed.engine import Engine, Failure, Report, run
    from tercet.embed.program import Program
    from tercet.embed.script import Script, Usage
    from tercet.embed.task import Task
    from tercet.errors import (
        Error,
        FatalError,
        Frame,
        InternalError,
        LimitError,
        LoadError,
        RunError,
        SaveError,
        ScriptError,
        StoppedError,
        UsageError,
    )
    from tercet.interop.api import Api
    from tercet.interop.waits import Wait
    from tercet.loading.folders import Folder
    from tercet.scheduler.limits import Limits
    from tercet.source.diagnostics import Diagnostic, Fix
    from tercet.tools.check.text import check

__all__ = [
    "Api", "Callback", "Changes", "Diagnostic", "Engine", "Error", "Failure", "FatalError", "Fix",
    "Folder", "Frame", "InternalError", "LimitError", "Limits", "LoadError", "Program", "Report",
    "RunError", "SaveError", "Script", "ScriptError", "StoppedError", "Task", "Usage",
    "UsageError", "Wait", "charge", "check", "current_frame", "current_script", "next_frame",
    "run", "sleep", "text_of",
]  # fmt: skip

# Each name is imported when it is first used, so that importing one layer loads none above it.
_HOMES = {
    "interop.api": ("Api",),
    "interop.waits": ("Wait",),
    "embed.callback": ("Callback",),
    "embed.current": (
        "charge",
        "current_frame",
        "current_script",
        "next_frame",
        "sleep",
        "text_of",
    ),
    "embed.engine": ("Engine", "Failure", "Report", "run"),
    "loading.folders": ("Folder",),
    "scheduler.limits": ("Limits",),
    "embed.program": ("Program",),
    "embed.script": ("Script", "Usage"),
    "embed.changes": ("Changes",),
    "tools.check.text": ("check",),
    "embed.task": ("Task",),
    "source.diagnostics": ("Diagnostic", "Fix"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = next((home for home, names in _HOMES.items() if name in names), "errors")
        value = globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
