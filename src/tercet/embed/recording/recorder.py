"""Writes down all that comes to one script from outside, and keeps the latest of it."""

from collections import deque
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

from tercet.embed.recording import entries, values
from tercet.embed.recording.entries import VALUE, Chapter, Follower, TapedFolder, Track
from tercet.embed.recording.errands import call_again, errand_tokens, origin_tokens
from tercet.embed.saving import tasks
from tercet.embed.saving.script import snapshot
from tercet.errors import SaveError, UsageError
from tercet.interop.invoking import Entry
from tercet.interop.signatures import is_plain
from tercet.ir.ops import Charge
from tercet.machine.stack import Stack
from tercet.runtime.errors import Exit, Fault, Unwind
from tercet.runtime.requests import Deferred
from tercet.scheduler.fiber import NEVER, PREEMPTED, Fiber
from tercet.scheduler.inspection import frame_of, frames_in

if TYPE_CHECKING:
    from tercet.embed.script import Script

T = TypeVar("T")

_BATCH = 4096
"""About so many tokens, or characters, are packed at once."""
_MAX_FRAMES = 200
"""A deeper stack is not noted, and an error in a replay then has its own."""
_SMALL = frozenset({type(None), bool, float})
_SURE = object()
"""Among a track's open crossings, one whose end is always noted. Any other is its key."""
# Saving may take a twentieth of the time, and so may failing to.
_REST_PER_SAVE = 20


class Recorder(Follower):
    replaying = False

    def __init__(self, script: "Script", size: int, seconds: float = NEVER) -> None:
        """It keeps `size` bytes, beside two saves. A chapter ends after `seconds` of computing."""
        super().__init__()
        self._instance = instance = script._instance
        if instance.tape is not None:
            raise UsageError("The script is being recorded already")
        self._size, self._seconds = size, seconds
        self.chapters: deque[Chapter] = deque()
        self._tokens: list[Any] = []
        self._room = _BATCH
        """How many tokens may gather. Long values lower it."""
        self._lent: list[Any] = []
        self._paused: Track | None = None
        """One that was pre-empted, which matters only if another runs before it goes on."""
        self._at_poll = self._due = False
        self.lost = False
        """Whether what happens now is in no chapter."""
        self._waking: BaseException | None = None
        self._not_before = self._began = 0.0
        if instance.closed:
            raise UsageError("The script is closed")
        if script._begun:
            tasks.settle(instance)
            self._open_chapter(snapshot(script, recorded=True))
        else:
            self._open_chapter(b"")
            seed = instance.seed and instance.seed % 2**64
            self._tokens += (*origin_tokens(script.program.origin), seed, instance.started)
        instance.marshaller.use_tape(self)
        self._files, instance.files = instance.files, TapedFolder(self, instance.files)

    def detach(self) -> None:
        self.before_turn(None)
        self._note_pause()
        self.flush()
        self.lost = True
        self._instance.marshaller.use_tape(None)
        self._instance.files = self._files

    # Chapters

    def _open_chapter(self, save: bytes) -> None:
        self.chapters.append(chapter := Chapter(save))
        self.chapter, self.lost, self._due, self._paused = chapter, False, False, None
        self._began, self._before = self._instance.seconds, self._before + self.progress
        tracks = [self.tracks.get(each) or self.add_track(each) for each in self._instance.fibers]
        for track in tracks:
            track.base = track.fiber.steps
        self._tokens[:] = (self.count, *(track.number for track in tracks))
        self._tokens += (each for track in self.running for each in (entries.TURN, track.number))

    def begin_chapter(self) -> bool:
        """Do so if the script can be saved. A task that is running must be making a request."""
        instance, running = self._instance, [track.fiber for track in self.running]
        others = (each for each in instance.fibers if each not in running)
        if len(running) > 1 or any(track.open for track in self.tracks.values()):
            return False
        began = perf_counter()
        try:
            instance.tape = None
            if (script := instance.script()) is None or any(map(tasks.is_unsettled, others)):
                return False
            save = snapshot(script, recorded=True)
        except SaveError:
            return False
        finally:
            instance.tape, seconds = self, perf_counter() - began
            self._not_before = began + _REST_PER_SAVE * seconds
            instance.scheduler.excused += seconds
        self.flush()
        self._open_chapter(save)
        return True

    def _turn_the_page(self, task: Fiber) -> None:
        old, lost, steps = self.chapter, self.lost, self.tracks[task].steps
        self.flush()
        if self.begin_chapter() and not lost:
            old.add([entries.PAUSE, steps])

    def break_off(self) -> None:
        """Note nothing more until a new chapter can begin."""
        self.flush()
        self.lost = self._due = True
        self._not_before = 0.0

    def _cut(self) -> None:
        lost = self.lost
        self.break_off()
        if not lost:
            self.chapter.add([entries.CUT])

    def flush(self) -> None:
        chapter, chapters = self.chapter, self.chapters
        if self._tokens and not self.lost:
            chapter.add(self._tokens)
            if chapter.size > self._size // 2 and len(chapter.parts) > 1:
                chapter.size -= len(chapter.parts.pop())
                chapter.add([entries.CUT])
                self.lost, self._not_before = True, 0.0
        self._tokens.clear()
        self._room = min(_BATCH, self._size // 128)
        self._due |= self.lost or chapter.size > self._size // 4
        while len(chapters) > 2 and sum(it.size + len(it.save) for it in chapters) > self._size:
            chapters.popleft()
        if self._due and self.running and perf_counter() >= self._not_before:
            self.running[-1].fiber.limit_fuel(-1)

    def _add(self, *tokens: Any) -> None:
        self._tokens += tokens
        self._room -= sum([len(each) // 8 for each in tokens if type(each) in (str, bytes)])
        if len(self._tokens) > self._room:
            self.flush()

    def poll(self, task: Any, request: Any) -> Any:
        self._at_poll = request is not None
        if request is None and self.watcher is not None:
            request = self.watcher.poll(task)
        if request is None and (self._due or self._instance.seconds - self._began > self._seconds):
            return Deferred(self._turn_the_page) if perf_counter() >= self._not_before else None
        return request

    # Crossings

    def call(self, task: Any, function: Callable[..., Any], args: Sequence[Any]) -> Any:
        instance = self._instance
        if instance.copies is not None or instance.limits.host_calls:
            instance.before_host_call(task)
        return self.answer(task, function, args)

    def answer(
        self,
        task: Any,
        work: Callable[..., Any],
        args: Sequence[Any],
        encode: Callable[[Any], list[Any]] = values.raw_tokens,
    ) -> Any:
        track = self.running[-1]
        steps = task.granted - task.fuel
        track.open.append(_SURE)
        try:
            result = work(*args)
        except BaseException as error:
            self._fail(track, error)
            raise
        del track.open[-1]
        cls, tokens = type(result), self._tokens
        if steps != task.granted - task.fuel:
            self._add(entries.RESULT, track.steps, *encode(result))
        elif cls in _SMALL or (cls is int and -(2**62) < result < 2**62):
            tokens += (VALUE, result)
            if len(tokens) > self._room:
                self.flush()
        elif cls is str:
            self._add(VALUE, result)
        else:
            self._add(entries.RESULT, track.steps, *encode(result))
        return result

    def _fail(self, track: Track, error: BaseException) -> None:
        self._mark(track)
        del track.open[-1]
        self._add(entries.FAILED, track.steps, *values.error_tokens(error, track.error))

    def _mark(self, track: Track) -> None:
        """Something is to be noted within the task's innermost crossing, if it is in one."""
        if track.open and type(key := track.open[-1]) is str:
            track.open[-1] = _SURE
            self._add(entries.MARK, key)

    def _is_outside(self) -> bool:
        """Whether the host's own code is running, whose doings are no news to the script."""
        return not self.running or self.running[-1].crossing

    def read(self, work: Callable[..., T], *args: Any) -> T:
        if self._is_outside():
            return work(*args)
        result: T = self.answer(self.running[-1].fiber, work, args, values.reading_tokens)
        return result

    def time(self, seconds: float) -> float:
        running, tokens = self.running, self._tokens
        if running and not ((open_ := running[-1].open) and open_[-1] is not None):
            tokens += (VALUE, seconds)
            if len(tokens) > self._room:
                self.flush()
        return seconds

    def tell(self, task: Any, work: Callable[..., object], *args: Any) -> None:
        self.answer(task, work, args, lambda _: [None])

    def give(self, task: Any, work: Callable[..., T], *args: Any, plain: bool = False) -> T:
        if self._is_outside():
            return work(*args)
        track = self.running[-1]
        track.open.append("plain" if plain else _SURE)
        try:
            result = work(*args)
        except BaseException as error:
            self._fail(track, error)
            raise
        if track.open.pop() is _SURE:
            tokens = [result] if is_plain(result) else values.value_tokens(task, result)
            self._add(entries.RESULT, track.steps, *tokens)
        return result

    def take(self, task: Any, key: str, value: Any, work: Callable[..., T], *args: Any) -> T:
        if self._is_outside():
            return work(*args)
        track, steps = self.running[-1], task.steps
        outer, self._lent = self._lent, []
        track.open.append(key)
        try:
            result = work(*args)
        except BaseException as error:
            self._fail(track, error)
            raise
        finally:
            lent, self._lent = self._lent, outer
        if lent or task.steps != steps or track.open[-1] is _SURE:
            self._mark(track)
            paths = [(each.id, values.path_to(task, each.value, value)) for each in lent]
            found = [(number, len(path), *path) for number, path in paths if path is not None]
            self._due |= len(found) < len(paths)
            self._add(entries.RESULT, track.steps, len(found), *(n for it in found for n in it))
        del track.open[-1]
        return result

    def lent(self, task: Any, callback: Any) -> None:
        if self.running and self.running[-1].crossing and len(self._lent) < _BATCH:
            self._lent.append(callback)
        else:
            self._due = True

    # Turns

    def before_turn(self, task: Any) -> None:
        while (track := self._paused) and track.fiber is not task and not self._is_placed(track):
            # A replay could not stop in just that place, so it first goes on to where one can.
            tasks.give_least_turn(track.fiber)

    def _is_placed(self, track: Track) -> bool:
        return self._at_poll or track.crossing

    def _note_pause(self) -> None:
        track, self._paused = self._paused, None
        if track is None:
            return
        if track.crossing:
            self._mark(track)
            self._add(entries.PARK)
        elif self._at_poll:
            self._add(entries.PAUSE, track.steps)
        else:
            self._cut()

    def begin_turn(self, task: Any) -> None:
        track, self._waking = self.tracks.get(task), task.pending
        if track is not None and track is self._paused:
            self._paused = self._waking = None
        elif track is None and task.pending is not None:
            # It is cancelled before it has begun, so the script never hears of it.
            track = Track(task, 0)
            track.open.append(_SURE)
        else:
            self._note_pause()
            if self.running:
                self._mark(self.running[-1])
            if track is None:
                track, first = self.add_track(task), task.frames[0]
                errand = (call_again, [first.name]) if type(first) is Entry else None
                self._note_errand(entries.NEW, *errand or (first.function, first.args))
            else:
                self._tokens += (entries.TURN, track.number)
        self.running.append(track)
        self._at_poll = self._at_poll and not track.number
        if len(self._tokens) > self._room:
            self.flush()
        elif self._due and perf_counter() >= self._not_before:
            task.limit_fuel(-1)

    def _note_errand(self, entry: int, errand: Any, args: Sequence[Any], *before: Any) -> None:
        tokens = errand_tokens(errand, args)
        self._cut() if tokens is None else self._add(entry, *before, *tokens)

    def end_turn(self, task: Any) -> None:
        if not self.running or self.running[-1].fiber is not task:
            return
        track = self.running.pop()
        if not task.frames:
            self.tracks.pop(task, None)
            if task.failure is not None and not isinstance(task.failure, Unwind):
                self._cut()
        elif task.status == PREEMPTED:
            self._paused = track
            if self.running:
                self.before_turn(None)
                self._note_pause()

    def enter(self, task: Any, errand: Callable[..., Any], args: Sequence[Any]) -> None:
        self._mark(track := self.tracks[task])
        self._note_errand(entries.ENTER, errand, args, track.steps)
        super().enter(task, errand, args)

    def end_line(self) -> None:
        self._add(entries.LINE)

    def thrown(self, task: Any, error: Any, floor: int, *, caught: bool) -> None:
        if (track := self.tracks.get(task)) is None:
            return
        if not isinstance(error, Fault | Exit):
            self._note_strike(track, error, floor)
        if self.watcher is not None:
            self.watcher.thrown(task, error, caught)

    def _note_strike(self, track: Track, error: Unwind, floor: int) -> None:
        frames, timing, stack = track.fiber.frames[floor:], entries.BETWEEN_POLLS, list[Any]()
        if error is self._waking:
            timing = entries.ON_WAKING
        elif frames and isinstance(frames[-1], Stack) and _is_polling(frames[-1]):
            timing = entries.AT_POLL
        else:
            # A replay runs a little further, so what the script holds must be saved anew.
            self._due, self._not_before = True, 0.0
            stack = [*map(frame_of, frames_in(frames, 0 if floor else _MAX_FRAMES))]
            stack *= len(stack) < _MAX_FRAMES
        places = (each for name, at in stack for each in (name, at.source.name, at.start, at.end))
        self._add(
            entries.STRIKE, track.steps, timing, *values.error_tokens(error), len(stack), *places
        )


def _is_polling(stack: Stack) -> bool:
    body, index, _ = stack.activations(1)[-1]
    return type(body.instructions[index].op) is Charge
