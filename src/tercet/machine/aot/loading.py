"""Decides when the engine's own functions are worth loading as machine code, and loads them."""

import warnings
from collections.abc import Generator

from tercet.machine import cache, compiler, llvm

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
                path = cache.path_for(name, makers, llvm.version())
                parts, stored = cache.read(path), True
                if parts is None:
                    from tercet.machine.aot import building

                    parts = yield from building.build(building.marked_in(packages))
                    stored = cache.can_store(path) and cache.store(path, parts)
                install(parts, self._support, self._slots)
                _installed[name] = stored
        return all(_installed.values())
