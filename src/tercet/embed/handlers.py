"""Which fast paths the native loop gets a handler for, in each language."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from tercet.interop.api import Api
from tercet.ir import ops
from tercet.languages.contract import HOSTS_MEMBER, Language
from tercet.loading import compiling
from tercet.loading.folders import NoFolder
from tercet.machine.tiers import Handlers
from tercet.runtime.host import Host
from tercet.runtime.primitive import DECLARED, AnyPrimitive
from tercet.source.text import Source

_by_package: dict[str, Handlers] = {}


def handlers_for(language: Language) -> Handlers:
    """The dialects of a language share theirs."""
    package = type(language).__module__.rpartition(".")[0]
    return _by_package.setdefault(
        package, Handlers(package, partial(_primitives, language, package))
    )


def _primitives(language: Language, package: str) -> Iterator[AnyPrimitive]:
    """Yield those that the language declares, and a specimen of each that is made on demand."""
    reader = compiling.folder_reader(NoFolder())
    host = Host({}, {}, frozenset({language.fold(HOSTS_MEMBER)}))
    for text in language.specimens():
        done = compiling.compile_source(Source("specimen", text), language, host, reader)
        assert done.module is not None and not done.failed, done.diagnostics
        for function in done.module.functions:
            found = (op for block in function.blocks for op in block.ops)
            yield from (op.primitive for op in found if isinstance(op, ops.Apply))
    deque(language.library(), 0)  # Some of it may be declared only when it is asked for.
    homes = (package, "tercet.runtime", "tercet.library")
    yield from (each for each in [*DECLARED] if each.function.__module__.startswith(homes))
    yield from _conversions(language)


def _conversions(language: Language) -> Iterator[AnyPrimitive]:
    from tercet.interop.binding import bind

    def plain(a: int = 0, b: float = 0.0, c: str = "", d: bool = True, e: bool = False) -> None: ...
    def mixed(a: int | str, b: int | None, c: str | None, d: Any = None) -> None: ...

    api = Api()
    api.function(plain)
    api.function(mixed)
    for number, result in enumerate((int, float, str, bool, Any)):
        api.function(_giving(result), name=f"give{number}")
    for function in bind(api, language).host.functions.values():
        yield function.result
        yield from (parameter.convert for parameter in function.parameters)


def _giving(result: object) -> Callable[[], None]:
    def give() -> None: ...

    give.__annotations__["return"] = result
    return give
