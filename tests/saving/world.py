"""The host that the stored saves were made with. Add to it, but change nothing."""

import asyncio
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import tercet


@dataclass
class Player:
    name: str
    bag: list[int] = field(default_factory=lambda: [1, 2])
    secret: str = "swordfish"

    def greet(self, warmly: bool) -> str:
        return f"{self.name} {'waves' if warmly else 'nods'}"


player = cache(Player)
api = tercet.Api()
api.expose(
    Player, read=["name"], write=["bag"], call=["greet"], save=lambda p: p.name, restore=player
)
api.declare("me", Player, default=Player("nobody"))
kept = []


@api.function
def Find(name: str) -> Player:
    return player(name)


@api.function
def Keep(handler: Callable[[], int]) -> None:
    kept[:] = [*kept[-9:], handler]


@api.function
def Approval(ticket: str) -> tercet.Wait[bool]:
    return tercet.Wait(signal=ticket, seconds=0.3, default=False)


@api.function
def Rest(seconds: float) -> tercet.Wait[None]:
    return tercet.Wait(seconds=seconds)


@api.function
def Frames(count: int) -> tercet.Wait[None]:
    return tercet.Wait(frames=count)


@api.function
async def Post(url: str) -> str:
    await asyncio.sleep(0)
    return f"posted {url}"


@api.function(repeatable=True)
async def Get(url: str, tries: int | None = None) -> str:
    await asyncio.sleep(0)
    return f"got {url}"


def play_out(data, backend="python", limits=None, frames=200):
    """Restore a save, do all that a host might, and return what it printed and its errors."""
    player.cache_clear()
    output, errors = io.StringIO(), []
    with tercet.Engine(
        api,
        backend=backend[0] if isinstance(backend, tuple) else backend,
        pace=backend[1] if isinstance(backend, tuple) else None,
        clock="virtual",
        limits=limits,
        output=output,
        on_failure=lambda failure: errors.append(failure.error.message),
    ) as engine:
        script = engine.restore(data, me=player("Ada"))
        for callback in script.callbacks.values():
            callback.start()
        for name in script.signals:
            script.signal(name, True)
        while script.running and (frames := frames - 1):
            engine.step(max(script.due or 0, 1 / 60))
    return [output.getvalue(), errors]
