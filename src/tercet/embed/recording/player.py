"""Runs a script again as a log tells, with no host."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from tercet.embed.recording import entries, values
from tercet.embed.recording.entries import Chapter, Follower, TapedFolder, Track
from tercet.embed.recording.errands import read_errand, read_origin
from tercet.embed.recording.values import count, text
from tercet.embed.saving import envelope
from tercet.embed.saving.script import UNREADABLE, restore
from tercet.errors import Error, Frame, SaveError
from tercet.interop.outline import StandIn
from tercet.runtime.errors import Cancelled, Exit, Fault, Unwind
from tercet.runtime.requests import SUSPEND, Deferred
from tercet.runtime.stored import require
from tercet.scheduler import calling
from tercet.scheduler.fiber import DONE, PREEMPTED, UNBOUNDED, Fiber
from tercet.scheduler.inspection import onlooker
from tercet.source.text import Span

if TYPE_CHECKING:
    from tercet.embed.engine import Engine
    from tercet.embed.script import Script

T = TypeVar("T")

ASTRAY = "The script has not done what the recording says. It is damaged, or of another Tercet"
_END = -1
_EVENTS = (entries.TURN, entries.NEW, entries.LINE)


class Over(BaseException):
    """Leaves a replay. It is no `Exception`, so the engine lets it through."""


class _Astray(Over):
    pass


class _Strike(NamedTuple):
    timing: int
    error: Unwind
    frames: list[tuple[str, str, int, int]]


class Player(Follower):
    """Plays one chapter, in an engine that has the `Api` of its `StandIn`."""

    replaying = True

    def __init__(self, engine: "Engine", host: StandIn, chapter: Chapter, with_traps: bool) -> None:
        """`with_traps` tells that it was recorded under a debugger."""
        super().__init__()
        self.chapter, self._host = chapter, host
        self._token = envelope.tokens_in(b"".join(chapter.parts)).__next__
        self._next, self._operand = _END, 0
        self._strike: _Strike | None = None
        self._struck: _Strike | None = None
        self._closed = False
        self.was_cut = False
        """Whether what came after the chapter is lost."""
        self.alarm: tuple[int, Callable[[], object]] | None = None
        """Some `progress`, and what to call at the first poll past it."""
        host.objects.clear()
        try:
            self.script = self._begin(engine, with_traps)
        except (*UNREADABLE, Error) as error:
            if isinstance(error, SaveError):
                raise
            raise SaveError(ASTRAY) from error
        self._instance = instance = self.script._instance
        self._by_number = {track.number: track for track in self.tracks.values()}
        self._callbacks = {each.id: each for each in instance.marshaller.callbacks()}
        instance.output.unfinished, self._before = "", instance.steps
        instance.marshaller.use_tape(self)
        instance.files = TapedFolder(self, instance.files)

    def _begin(self, engine: "Engine", with_traps: bool) -> "Script":
        token, limits, save = self._token, engine.limits, self.chapter.save
        self.count = count(token)
        new_script = partial(engine.new_script, limits, {})
        if save:
            script = restore(engine, save, 0, limits, new_script, True, with_traps)
            self.tracks = {each: Track(each, count(token)) for each in script._instance.fibers}
            return script
        program = engine.program_from(read_origin(token), limits.source, reloading=False)
        script = new_script(program, engine.use(program))
        seed, started = token(), token()
        require((seed is None or type(seed) is int) and type(started) is float)
        script._instance.seed, script._instance.started = seed, started
        return script

    def play(self) -> None:
        """Play it to its end, or raise `SaveError`. Any `Over` from a debugger passes through."""
        try:
            self._advance()
            while self._next in _EVENTS:
                self._instance.scheduler.enter(self._event)
            self._expect(_END)
        except _Astray as error:
            raise SaveError(ASTRAY) from error.__cause__
        except Over as error:
            if type(error) is not Over:
                raise
        finally:
            self.close()

    def close(self) -> None:
        self._closed = True
        self._instance.tape = None
        self.script.engine.forget(self._instance)

    # Reading

    def _advance(self) -> None:
        """Read the start of the next entry."""
        token = self._token
        try:
            try:
                self._next = count(token)
            except StopIteration:
                self._next = _END
            if self._next == entries.MARK:
                self._key = text(token)
            elif self._next in (entries.TURN, entries.PAUSE, entries.STRIKE):
                self._operand = count(token)
            if self._next == entries.STRIKE:
                timing, error = count(token), values.read_error(token)
                require(isinstance(error, Unwind) and not isinstance(error, Fault))
                places = [
                    (text(token), text(token), count(token), count(token))
                    for _ in range(count(token))
                ]
                self._strike = _Strike(timing, error, places)  # type: ignore[arg-type]
        except UNREADABLE as error:
            raise _Astray from error
        self._aim()

    def _expect(self, entry: int) -> None:
        if self._closed:
            raise Cancelled
        if self._next != entry:
            self.was_cut = self._next == entries.CUT
            raise Over if self._next in (_END, entries.CUT) else _Astray

    def _aim(self) -> None:
        """Have the running task poll where the log, or the alarm, has something for it."""
        if not self.running:
            return
        track, steps = self.running[-1], UNBOUNDED
        if self._next in (entries.PAUSE, entries.STRIKE):
            steps = self._operand - 1
        if self.alarm is not None:
            steps = min(steps, track.steps + self.alarm[0] - self.progress)
        track.fiber.mark = min(track.base + steps, track.fiber.limit_mark)
        track.fiber.limit_fuel(max(track.fiber.mark - track.fiber.steps, -1))

    # What the host did

    def _event(self) -> None:
        instance = self._instance
        if self._next == entries.LINE:
            instance.output.write(onlooker(instance), "\n")
            self._advance()
            return
        try:
            if self._next == entries.NEW:
                function, *args = read_errand(self._token, self.script, self._callbacks)
                self.spawned(fiber := calling.new_fiber(instance, function, tuple(args)))
                self._next, self._operand = entries.TURN, self.count
                if function.__name__ == "load":
                    self.script._loading = fiber
            fiber = self._by_number[self._operand].fiber
            require(not fiber.active and fiber.status != DONE)
        except (*UNREADABLE, Error) as error:
            raise _Astray from error
        instance.ready.clear()
        instance.scheduler.timetable.remove(fiber)
        instance.scheduler.turn(fiber)

    def spawned(self, task: Any) -> None:
        track = self.add_track(task)
        self._by_number[track.number] = track

    def before_turn(self, task: Any) -> None:
        """Tasks that are cancelled together may have been so in another order."""
        while task.status != DONE and self._next == entries.TURN:
            if self._operand == self.tracks[task].number:
                return
            self._event()

    def begin_turn(self, task: Any) -> None:
        self._expect(entries.TURN)
        self.running.append(self.tracks[task])
        self._advance()
        self._ring()
        if self._strike_is(entries.ON_WAKING):
            task.pending = self._take_strike()

    def end_turn(self, task: Any) -> None:
        if not self.running or self.running[-1].fiber is not task:
            return
        track = self.running.pop()
        if task.frames or not isinstance(task.failure, Unwind | None):
            return
        del self.tracks[task]
        self._by_number.pop(track.number, None)
        if task.failure is not None and self._strike_is(entries.BETWEEN_POLLS):
            task.failure = self._take_strike()
        if (struck := self._struck) and struck.error is task.failure and struck.frames:
            struck.error.frames, struck.error.scene = self._frames(struck), None

    def _frames(self, strike: _Strike) -> list[Frame]:
        code: Any = self._instance.env.code
        blocks = (block for function in code.module.functions for block in function.blocks)
        sources = {op.span.source.name: op.span.source for block in blocks for op in block.ops}
        return [
            Frame(function, Span(sources[name], start, end))
            for function, name, start, end in strike.frames
            if name in sources and start <= end <= len(sources[name].text)
        ]

    def _strike_is(self, timing: int) -> bool:
        strike = self._strike
        return self._next == entries.STRIKE and strike is not None and strike.timing == timing

    def _take_strike(self) -> Unwind:
        strike = self._struck = self._strike
        assert strike is not None
        self._advance()
        return strike.error

    def _is_alarm_due(self) -> bool:
        return self.alarm is not None and self.progress > self.alarm[0]

    def _ring(self, _: object = None) -> None:
        if self.alarm is not None and self._is_alarm_due():
            call, self.alarm = self.alarm[1], None
            call()
            self._aim()

    def poll(self, task: Any, request: Any) -> Any:
        track = self.running[-1]
        steps = track.steps
        if self._next == entries.CUT:
            self._expect(_END)
        if self._next == entries.STRIKE and steps >= self._operand + (
            not self._strike_is(entries.AT_POLL)
        ):
            raise self._take_strike()
        if self._next == entries.PAUSE and steps >= self._operand:
            self._advance()
            task.status = PREEMPTED
            return SUSPEND
        self._aim()
        request = request or (self.watcher and self.watcher.poll(task))
        # As a request, it has the task leave optimised code, which has no traps.
        return request or (Deferred(self._ring) if self._is_alarm_due() else None)

    def thrown(self, task: Any, error: Any, floor: int, *, caught: bool) -> None:
        recorded = self._struck is not None and error is self._struck.error
        if not recorded and not isinstance(error, Fault | Exit):
            if self._next != entries.STRIKE:
                # A limit of the replay's own has struck, and the log knows nothing of it.
                self._next = _END
            else:
                strike = self._take_strike()
                error.message, error.hint = strike.message, strike.hint
        if self.watcher is not None:
            self.watcher.thrown(task, error, caught)

    def end_line(self) -> None:
        """The log tells when."""

    def lent(self, task: Any, callback: Any) -> None:
        """The log tells of each."""

    # Crossings

    def _cross(self, task: Fiber, read: Callable[[], Any]) -> Any:
        """Do what the host did in a crossing, and give or raise what it ended in."""
        track, token, steps = self.running[-1], self._token, task.steps
        while self._next > entries.FAILED or self._next == _END or self._closed:
            self._within_crossing(track)
        failure = result = None
        try:
            if self._next == entries.VALUE:
                result = values.read_raw(token)
            else:
                steps = track.base + count(token)
                if self._next == entries.FAILED:
                    failure = values.read_error(token, track.error)
                else:
                    result = read()
        except (*UNREADABLE, Error) as error:
            raise _Astray from error
        task.fuel = task.granted - steps
        self._advance()
        if failure is not None:
            raise failure
        return result

    def _within_crossing(self, track: Track) -> None:
        fiber = track.fiber
        if self._closed:
            raise Cancelled
        if self._next in _EVENTS:
            self._event()
        elif self._next == entries.STRIKE:
            raise self._take_strike()
        elif self._next == entries.PARK:
            self._advance()
            with suppress(Unwind):
                self._instance.pause_in_place(fiber)
        else:
            self._expect(entries.ENTER)
            try:
                fiber.fuel = fiber.granted - track.base - count(self._token)
                errand = read_errand(self._token, self.script, self._callbacks)
            except (*UNREADABLE, Error) as error:
                raise _Astray from error
            self._advance()
            with suppress(Unwind):
                calling.reenter(fiber, *errand)

    def _is_marked(self, task: Fiber, key: str) -> bool:
        if self._strike_is(entries.BETWEEN_POLLS) and self.tracks[task].steps >= self._operand:
            raise self._take_strike()
        if marked := self._next == entries.MARK and self._key == key:
            self._advance()
        return marked

    def call(self, task: Any, function: Callable[..., Any], args: Sequence[Any]) -> Any:
        self._instance.write_back(task, False)
        return self.answer(task, function, args)

    def answer(self, task: Any, work: Callable[..., Any], args: Sequence[Any]) -> Any:
        return self._cross(task, partial(values.read_raw, self._token))

    def read(self, work: Callable[..., T], *args: Any) -> T:
        result: T = self.answer(self.running[-1].fiber, work, args) if self.running else work(*args)
        return result

    def time(self, seconds: float) -> float:
        return self.read(float, seconds)

    def tell(self, task: Any, work: Callable[..., object], *args: Any) -> None:
        if self._next in (_END, entries.CUT, entries.STRIKE):
            self._cross(task, bool)
        work(*args)
        self.answer(task, work, args)

    def give(self, task: Any, work: Callable[..., T], *args: Any, plain: bool = False) -> T:
        if plain and not self._is_marked(task, "plain"):
            return work(*args)
        read = partial(values.read_value, self._token, task, self._host, self._callbacks)
        result: T = self._cross(task, read)
        return result

    def take(self, task: Any, key: str, value: Any, work: Callable[..., T], *args: Any) -> Any:
        if self._is_marked(task, key):
            self._cross(task, partial(self._lend, task, value))

    def _lend(self, task: Fiber, given: Any) -> None:
        token = self._token
        for _ in range(count(token)):
            number, value = count(token), given
            for _ in range(count(token)):
                value = values.members_of(task, value)[count(token)]
            if (callback := self._instance.marshaller.lend(task, value, None)) is not None:
                self._callbacks[number] = callback
