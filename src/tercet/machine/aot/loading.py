"""Decides when the engine's own functions are worth loading as machine code, and loads them."""

import warnings
from collections.abc import Generator, Iterable
from functools import partial

from tercet.machine import compiler, prebuilt
from tercet.machine.cache import Part

_ENGINE = ("tercet.runtime", "tercet.machine", "tercet.scheduler", "tercet.interop", "tercet.embed")
# Loading takes about as long as so many crossings save.
_CROSSINGS_BEFORE_LOADING = 1000
_CROSSINGS_PER_OFFER = 32
_NEVER = 1 << 29

_installed: dict[str, bool] = {}
"""Whether the cache holds each part that is in use."""


class CompiledEngine:
    """The engine's own compiled functions, with those of one language."""

    __slots__ = ("_job", "_package", "_slots", "_support", "patience")

    def __init__(self, package: str, support: dict[str, int], slots: type) -> None:
        self._package = package
        self._support = support
        self._slots = slots
        self._job: compiler.Job[bool] | None = None
        self.patience: int = _CROSSINGS_BEFORE_LOADING
        """How many more times Python is to enter the native loop before it calls `obtain`."""

    def obtain(self, *, wait: bool = False) -> bool:
        """Return whether they are in use, and in the cache. Nothing needs to wait for them."""
        job = self._job = self._job or compiler.Job(self._load())
        if wait:
            job.wait()
        if not job.done():
            self.patience = _CROSSINGS_PER_OFFER
            job.offer_the_gil()
            return False
        self.patience = _NEVER
        if job.failure is not None:
            warnings.warn(f"Tercet's calls and waits stay slower: {job.failure!r}", stacklevel=1)
        return job.failure is None and job.result

    def _load(self) -> Generator[None, None, bool]:
        from tercet.machine.aot.installing import install

        language = self._package.rpartition(".")[2]
        for name, packages in (("engine", _ENGINE), (f"{language}-engine", (self._package,))):
            if name not in _installed:
                makers = dict.fromkeys((*_ENGINE, *packages))
                parts, stored = yield from prebuilt.obtain(name, makers, partial(_build, packages))
                install(parts, self._support, self._slots)
                _installed[name] = stored
        return all(_installed.values())


def _build(packages: Iterable[str]) -> Generator[None, None, list[Part]]:
    from tercet.machine.aot import building

    return building.build(building.marked_in(packages))
