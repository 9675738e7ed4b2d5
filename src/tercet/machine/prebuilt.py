"""Machine code that holds nothing of any script: read from the cache, or else built and kept."""

from collections.abc import Callable, Generator, Iterable

from tercet.machine import cache, compiler, llvm
from tercet.machine.cache import Part


def obtain(
    name: str, makers: Iterable[str], build: Callable[[], Generator[None, None, list[Part]]]
) -> Generator[None, None, tuple[list[Part], bool]]:
    """On the compiler's thread, get what the packages `makers` make, and whether it is now kept."""
    path = cache.path_for(name, makers, llvm.version())
    if (parts := cache.read(path)) is not None:
        return parts, True
    storable = cache.can_store(path)
    if storable:
        compiler.finish_before_exit()
    parts = yield from build()
    return parts, storable and cache.store(path, parts)
