"""How a log tells what the host has asked of a task. The values come in an entry of their own."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from tercet.embed import errands
from tercet.embed.program import Origin
from tercet.embed.recording.values import Token, count, raw_tokens, read_raw, text
from tercet.interop import invoking, waits
from tercet.interop.signatures import NOT_DONE
from tercet.runtime.requests import Deferred, Outcome, then
from tercet.runtime.stored import require
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.instance import ScriptInstance

if TYPE_CHECKING:
    from tercet.embed.script import Script


def origin_tokens(origin: Origin) -> list[Any]:
    included = [each for path, pair in origin.included for each in (path, *pair)]
    return [*origin[:4], len(origin.included), *included]


def read_origin(token: Token) -> Origin:
    language, name, source, place = text(token), text(token), text(token), token()
    require(place is None or type(place) is str)
    included = [(text(token), (text(token), text(token))) for _ in range(count(token))]
    return Origin(language, name, source, place, tuple(included))


def call_again(fiber: Fiber, name: str) -> Outcome:
    """Do as an `Entry` does, which takes its values before it looks at the function."""
    args = fiber.instance.marshaller.give_all(fiber, ())
    return then(Deferred(fiber.instance.driver.find(name), args), invoking.take_result)


def _join(fiber: Fiber) -> Outcome:
    """Wait as for a task of another script's."""
    fuel = fiber.fuel
    request = fiber.instance.block(fiber, NOT_DONE)
    fiber.fuel = fuel
    return request


_WRITERS: dict[Any, Callable[..., list[Any]]] = {
    invoking.invoke_by_name: lambda name, *_: ["call", name],
    call_again: lambda name: ["again", name],
    invoking.invoke_callback: lambda callback, _: ["callback", callback.id],
    errands.call_once_loaded: lambda loading, name, *_: ["later", loading is not None, name],
    errands.main: lambda loading, entry, echo: ["main", loading is not None, entry, bool(echo)],
    errands.event: lambda name, _: ["event", name],
    errands.post: lambda name, _: ["post", name],
    errands.load: lambda _: ["load"],
    errands.reload: lambda code: ["reload", *origin_tokens(code.origin)],
    errands.close: lambda: ["close"],
    errands.read_global: lambda key: ["read", key],
    errands.write_global: lambda key, _: ["write", key],
    waits.begin: lambda wait: ["wait", *raw_tokens(wait)],
    ScriptInstance.next_frame: lambda: ["frame"],
    ScriptInstance.join: lambda _: ["join"],
}


def errand_tokens(function: Callable[..., Any], args: Sequence[Any]) -> list[Any] | None:
    """Give `None` for one that only Tercet's own tools ask for."""
    writer = _WRITERS.get(getattr(function, "__func__", function))
    return None if writer is None else writer(*args)


def read_errand(token: Token, script: "Script", callbacks: dict[int, Any]) -> tuple[Any, ...]:
    """Return the function and its arguments."""
    engine, instance = script.engine, script._instance

    def loading() -> Fiber | None:
        return script._loading if token() else None

    def code() -> Any:
        origin = read_origin(token)
        require(origin.language == instance.language.name)
        program = engine.program_from(origin, engine.limits.source, reloading=True)
        return engine.use(program, reloading=True)

    readers: dict[str, Callable[[], tuple[Any, ...]]] = {
        "call": lambda: (invoking.invoke_by_name, text(token), ()),
        "again": lambda: (call_again, text(token)),
        "callback": lambda: (invoking.invoke_callback, callbacks[token()], ()),
        "later": lambda: (errands.call_once_loaded, loading(), text(token), ()),
        "main": lambda: (errands.main, loading(), token(), token()),
        "event": lambda: (errands.event, text(token), ()),
        "post": lambda: (errands.post, text(token), ()),
        "load": lambda: (errands.load, script.variables),
        "reload": lambda: (errands.reload, code()),
        "close": lambda: (errands.close,),
        "read": lambda: (errands.read_global, text(token)),
        "write": lambda: (errands.write_global, text(token), None),
        "wait": lambda: (waits.begin, read_raw(token)),
        "frame": lambda: (instance.next_frame,),
        "join": lambda: (_join,),
    }
    return readers[token()]()
