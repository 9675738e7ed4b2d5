"""The engines that run the workloads. Each imports its library only when it is used."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, Literal

from benchmarks.workloads import Workload

Run = Callable[[int], Any]
Load = Callable[[], Run]
"""Compiles and loads a workload, and returns its `Run`. Imports and reading are already done."""


def _tercet(backend: Literal["auto", "python", "native"], workload: Workload) -> Load:
    import tercet
    from tercet.languages import language_named

    language_named(workload.language)
    source = workload.source(workload.language)
    # The Python loop can need more than the default five seconds for a workload at its full size.
    limits = tercet.Limits(seconds=None) if backend == "python" else None
    engine = tercet.Engine(backend=backend, limits=limits, clock="virtual")
    return lambda: partial(engine.load(engine.compile(source, workload.language)).call, "Run")


def _lua(module: str, workload: Workload) -> Load:
    runtime, source = import_module(module).LuaRuntime(), workload.source("lua")

    def load() -> Any:
        runtime.execute(source)
        return runtime.globals().Run

    return load


def _quickjs(workload: Workload) -> Load:
    context, source = import_module("quickjs").Context(), workload.source("javascript")

    def load() -> Any:
        context.eval(source)
        return context.get("Run")

    return load


def _python(workload: Workload) -> Load:
    source = workload.source("python")

    def load() -> Any:
        names: dict[str, Any] = {"__name__": workload.name}
        exec(source, names)
        return names["Run"]

    return load


ENGINES: dict[str, Callable[[Workload], Load]] = {
    "tercet": partial(_tercet, "auto"),
    "tercet-python": partial(_tercet, "python"),
    "tercet-native": partial(_tercet, "native"),
    "lua": partial(_lua, "lupa.lua54"),
    "luajit": partial(_lua, "lupa.luajit21"),
    "quickjs": _quickjs,
    "python": _python,
}
TITLES = {
    "tercet": "Tercet",
    "tercet-python": "Tercet, Python back end",
    "tercet-native": "Tercet, native back end",
    "lua": "Lua 5.4",
    "luajit": "LuaJIT",
    "quickjs": "QuickJS",
    "python": "Python",
}
