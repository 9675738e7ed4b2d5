"""The bridge to asyncio: scripts that wait for coroutines, and coroutines that wait for scripts."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import perf_counter
from typing import Any

from tercet.embed.current import awaited_by
from tercet.embed.driving import advance, next_moment
from tercet.embed.jobs import BLOCKED, DONE, Job
from tercet.embed.scheduler import Scheduler
from tercet.runtime.errors import Cancelled
from tercet.scheduler.clock import TICKS

# How long scripts compute before the event loop has its turn.
_SHARE_SECONDS = 0.001


def bridge_of(scheduler: Scheduler) -> "Bridge":
    if scheduler.bridge is None:
        scheduler.bridge = Bridge(scheduler)
    return scheduler.bridge


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


class Bridge:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self.awaiting: dict[Job, asyncio.Task[Any]] = {}
        """The jobs that wait for a coroutine."""
        self._awaited: dict[asyncio.Future[None], Job] = {}
        self._pump: asyncio.Task[None] | None = None
        self._news: asyncio.Future[None] | None = None
        self._own_loop: asyncio.AbstractEventLoop | None = None
        """Where coroutines run for a host that has no event loop."""

    # A script waits

    def wait_in_script(self, job: Job, call: Callable[[], Awaitable[Any]]) -> Any:
        resident = job.instance
        resident.before_waiting(job)
        loop = _running_loop() or self._own_loop
        if loop is None:
            loop = self._own_loop = asyncio.new_event_loop()

        async def run() -> Any:
            awaited_by.set(resident)
            return await call()

        future = self.awaiting[job] = loop.create_task(run())
        future.add_done_callback(lambda _: self._unblock_if_done(job))
        try:
            resident.wait(job, BLOCKED)
        finally:
            del self.awaiting[job]
            if not loop.is_closed():
                future.cancel()
        if future.cancelled():
            raise Cancelled
        return future.result()

    def _unblock_if_done(self, job: Job) -> None:
        future = self.awaiting.get(job)
        if future is not None and future.done():
            self._scheduler.unblock(job)

    def wait(self, seconds: float) -> bool:
        """Run the engine's own loop until there is news. Return False if it has nothing to run."""
        loop = self._own_loop
        if loop is None or _running_loop() is not None or not asyncio.all_tasks(loop):
            return False
        loop.run_until_complete(self._await_news(seconds))
        # A coroutine that ended in the loop's last turn has not had its callback.
        for job in self.awaiting:
            self._unblock_if_done(job)
        return True

    # The host waits

    async def wait_in_host(self, job: Job) -> Any:
        scheduler, loop = self._scheduler, asyncio.get_running_loop()
        if job.status != DONE:
            ended = loop.create_future()
            job.watchers += (lambda: _settle(ended), self.nudge)
            job.budget.claimed = True
            job.budget.hurried = scheduler.clock.virtual and not scheduler.stepped
            self._awaited[ended] = job
            if self._pump is None or self._pump.done() or self._pump.get_loop() is not loop:
                self._pump = loop.create_task(self._drive())
            self.nudge()
            try:
                await ended
            finally:
                del self._awaited[ended]
                job.budget.claimed = job.budget.hurried = False
                scheduler.cancel(job)
                self.nudge()
        return job.outcome()

    async def _drive(self) -> None:
        """Run the engine, a little at a time, for as long as some coroutine awaits a job."""
        scheduler, clock = self._scheduler, self._scheduler.clock
        try:
            while self._awaited:
                scheduler.serve(perf_counter() + _SHARE_SECONDS)
                moment = next_moment(scheduler)
                if scheduler.ring:
                    await asyncio.sleep(0)
                elif moment is not None and self._may_jump():
                    advance(scheduler, moment)
                    await asyncio.sleep(0)
                elif moment is not None and not clock.virtual:
                    await self._await_news((moment - clock.ticks()) / TICKS)
                else:
                    await self._await_news(None)
                if not (clock.virtual and scheduler.stepped):
                    advance(scheduler, 0)
        except Exception as error:
            for ended in self._awaited:
                if not ended.done():
                    ended.set_exception(error)

    def _may_jump(self) -> bool:
        return not self._scheduler.stepped and any(
            job.budget.hurried and job.status != DONE and job not in self.awaiting
            for job in self._awaited.values()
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
        loop, self._own_loop = self._own_loop, None
        if loop is None or loop.is_running():
            return
        if _running_loop() is None and (left := asyncio.all_tasks(loop)):
            loop.run_until_complete(asyncio.wait(left, timeout=1))
        loop.close()


def _settle(future: asyncio.Future[None]) -> None:
    if not future.done() and not future.get_loop().is_closed():
        future.set_result(None)
