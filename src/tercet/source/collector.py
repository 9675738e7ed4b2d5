"""Keeps Python's cycle collector out of the way of a compiler."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 50_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """A compiler makes little garbage, and looking for it takes half of a long file's time."""
    # Of two threads here, only the one that found it on turns it on again.
    was_on = gc.isenabled()
    try:
        gc.disable()
        yield
    finally:
        if was_on:
            try:
                # Python would go through so many once for each generation, and then the whole heap.
                made = gc.get_count()[0]
                if made > _MANY_OBJECTS and made > sys.getallocatedblocks() // 4:
                    gc.collect()
            finally:
                gc.enable()
