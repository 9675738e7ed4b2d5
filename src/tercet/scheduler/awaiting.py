"""The bridge to asyncio: scripts that wait for coroutines, and coroutines that wait for scripts."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from time import perf_counter
from typing import Any

from tercet.runtime.errors import Cancelled
from tercet.runtime.requests import Continuation, Deferred, Outcome
from tercet.scheduler.blocking import advance, next_moment
from tercet.scheduler.clock import TICKS
from tercet.scheduler.fiber import DONE, NEVER, UNBOUNDED, Fiber
from tercet.scheduler.instance import awaited_by
from tercet.scheduler.loop import Scheduler

# How long scripts compute before the event loop has its turn.
_SHARE_SECONDS = 0.001
# A host that has stepped the engine within this time is still making the frames itself.
_STEPPING_SECONDS = 1.0


def bridge_of(scheduler: Scheduler) -> "Bridge":
    if scheduler.bridge is None:
        scheduler.bridge = Bridge(scheduler)
        scheduler.end_with_owner()
    return scheduler.bridge


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


class Bridge:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self.awaiting: dict[Fiber, asyncio.Task[Any]] = {}
        """The fibers that wait for a coroutine."""
        self._awaited: dict[asyncio.Future[None], Fiber] = {}
        self._servers: list[asyncio.Future[None]] = []
        self._pump: asyncio.Task[None] | None = None
        self._news: asyncio.Future[None] | None = None
        self._own_loop: asyncio.AbstractEventLoop | None = None
        """Where coroutines run for a host that has no event loop."""

    # A script waits

    def wait_in_script(self, fiber: Fiber, awaitable: Awaitable[Any], name: str) -> Outcome:
        """Return the request to wait for a coroutine of the host's function `name`."""
        instance = fiber.instance
        loop = _running_loop() or self._own_loop
        if loop is None:
            loop = self._own_loop = asyncio.new_event_loop()

        async def run() -> Any:
            awaited_by.set(instance)
            return await awaitable

        future = self.awaiting[fiber] = loop.create_task(run())
        future.add_done_callback(lambda _: self._scheduler.unblock(fiber))
        if asyncio.iscoroutine(awaitable):  # Python warns of one that is cancelled unstarted.
            future.add_done_callback(lambda _: awaitable.close())
        waiting = Deferred(instance.block, future)
        return Continuation(waiting, (future, name), _result_of, cleanup=self._forget)

    def _forget(self, fiber: Fiber, future: asyncio.Task[Any], _: str) -> None:
        self.awaiting.pop(fiber, None)
        if not future.get_loop().is_closed():
            future.cancel()

    def wait(self, seconds: float) -> bool:
        """Run the engine's own loop until there is news. Return False if it has nothing to run."""
        loop = self._own_loop
        if loop is None or _running_loop() is not None or not asyncio.all_tasks(loop):
            return False
        loop.run_until_complete(self._await_news(seconds))
        # A coroutine that ended in the loop's last turn has not had its callback.
        for fiber in self.awaiting:
            self._scheduler.unblock(fiber)
        return True

    # The host waits

    async def wait_in_host(self, fiber: Fiber) -> Any:
        scheduler, loop = self._scheduler, asyncio.get_running_loop()
        if fiber.status != DONE:
            ended = loop.create_future()
            fiber.watchers += (lambda: _settle(ended), self.nudge)
            fiber.budget.claimed = True
            fiber.budget.hurried = scheduler.clock.virtual and scheduler.stepped_at is None
            self._awaited[ended] = fiber
            try:
                await self._pump_until(ended)
            finally:
                del self._awaited[ended]
                fiber.budget.claimed = fiber.budget.hurried = False
                if fiber.status != DONE:
                    scheduler.enter(scheduler.cancel, fiber)
                self.nudge()
        return fiber.outcome()

    async def serve(self) -> None:
        """Run the engine until this is cancelled, or the engine is closed."""
        ended = asyncio.get_running_loop().create_future()
        self._servers.append(ended)
        try:
            await self._pump_until(ended)
        finally:
            self._servers.remove(ended)
            self.nudge()

    async def _pump_until(self, ended: "asyncio.Future[None]") -> None:
        loop, clock = ended.get_loop(), self._scheduler.clock
        if self._pump is None or self._pump.done() or self._pump.get_loop() is not loop:
            self._pump = loop.create_task(self._drive())
        self.nudge()
        try:
            clock.follow(ended)
            await ended
        finally:
            clock.release(ended)

    @property
    def _wanted(self) -> bool:
        return bool(self._awaited or self._servers)

    async def _drive(self) -> None:
        """Run the engine, a little at a time, for as long as some coroutine awaits a fiber."""
        try:
            while self._wanted:
                await self._round()
        except Exception as error:
            for ended in (*self._awaited, *self._servers):
                if not ended.done():
                    ended.set_exception(error)

    async def _round(self) -> None:
        scheduler, clock = self._scheduler, self._scheduler.clock
        scheduler.enter(scheduler.serve, perf_counter() + _SHARE_SECONDS)
        stepping = self._stepping_seconds()
        moment = next_moment(scheduler, frames=not stepping)
        if scheduler.ring:
            await asyncio.sleep(0)
        elif moment is not None and self._may_jump():
            scheduler.enter(advance, scheduler, moment)
            await asyncio.sleep(0)
        elif self._wanted and clock.virtual:
            await self._await_news(None)
        elif self._wanted:
            seconds = NEVER if moment is None else (moment - clock.ticks()) / TICKS
            await self._await_news(min(seconds, stepping or _STEPPING_SECONDS))
        if self._wanted and not (clock.virtual and scheduler.stepped_at is not None):
            scheduler.enter(advance, scheduler, 0, 0 if self._stepping_seconds() else UNBOUNDED)

    def _stepping_seconds(self) -> float:
        """Return for how much longer frames are left to the host's own calls of `step`."""
        stepped_at = self._scheduler.stepped_at
        if stepped_at is None:
            return 0.0
        return max(stepped_at + _STEPPING_SECONDS - perf_counter(), 0.0)

    def _may_jump(self) -> bool:
        if self._servers and not self.awaiting:
            return self._scheduler.clock.virtual and self._scheduler.stepped_at is None
        return self._scheduler.stepped_at is None and any(
            fiber.budget.hurried and fiber.status != DONE and fiber not in self.awaiting
            for fiber in self._awaited.values()
        )

    async def _await_news(self, seconds: float | None) -> None:
        loop = asyncio.get_running_loop()
        news = self._news = loop.create_future()
        if self._scheduler.stops:
            seconds = 0
        timer = None if seconds is None else loop.call_later(seconds, _settle, news)
        try:
            await news
        finally:
            if timer is not None:
                timer.cancel()

    def nudge(self) -> None:
        if self._news is not None:
            _settle(self._news)

    def nudge_from_afar(self) -> None:
        news = self._news
        if news is not None:
            with suppress(RuntimeError):  # Its loop is closed.
                news.get_loop().call_soon_threadsafe(_settle, news)

    def close(self) -> None:
        for ended in self._servers:
            _settle(ended)
        loop, self._own_loop = self._own_loop, None
        if loop is None or loop.is_running():
            return
        if _running_loop() is None and (left := asyncio.all_tasks(loop)):
            loop.run_until_complete(asyncio.wait(left, timeout=1))
        loop.close()


def _result_of(fiber: Fiber, _: None, future: asyncio.Task[Any], name: str) -> Any:
    if (tape := fiber.instance.tape) is not None:
        return tape.answer(fiber, _outcome_of, (fiber, future, name))
    return _outcome_of(fiber, future, name)


def _outcome_of(fiber: Fiber, future: asyncio.Task[Any], name: str) -> Any:
    if future.cancelled():
        raise Cancelled
    if isinstance(error := future.exception(), Exception):
        raise fiber.instance.host_failure(error, name)
    return future.result()


def _settle(future: asyncio.Future[None]) -> None:
    if not future.done() and not future.get_loop().is_closed():
        future.set_result(None)
