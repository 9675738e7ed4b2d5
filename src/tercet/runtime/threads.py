"""The operating system's threads, also in a process that gevent has patched."""

import sys
from types import ModuleType
from typing import Any


def unpatched(module: ModuleType, name: str) -> Any:
    monkey = sys.modules.get("gevent.monkey")
    return getattr(module, name) if monkey is None else monkey.get_original(module.__name__, name)
