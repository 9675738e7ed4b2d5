"""Going back. An earlier moment is reached by restoring a save and replaying up to it.

Traps are slow, so a replay runs at full speed until it is near its goal, and arms them only for
that last **window** of steps. If it has run past the goal even so, it tries a wider one.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from tercet.embed.engine import Failure
from tercet.embed.history import History
from tercet.embed.recording.entries import Chapter
from tercet.embed.recording.files import preamble
from tercet.embed.recording.player import Over, Player
from tercet.embed.recording.recorder import Recorder
from tercet.embed.script import Script
from tercet.errors import SaveError
from tercet.ir.statements import Statement
from tercet.runtime.errors import Unwind
from tercet.scheduler.fiber import Fiber
from tercet.tools.debug.stops import BACKWARD, Moment, Move, Stepping, Stop, calls_of

if TYPE_CHECKING:
    from tercet.tools.debug.control import Debugger

_FIRST_WINDOW = 2000
_WIDENING = 16


class _Reached(Over):
    """A replay has come to the end of what is wanted of its chapter."""


class _Missed(Over):
    pass


class _Arrived(Over):
    def __init__(self, move: Move | None) -> None:
        self.move = move


class _Turned(Over):
    """The user has asked for a move that needs another replay."""

    def __init__(self, search: "_Search", origin: Moment | None) -> None:
        self.search, self.origin = search, origin


class _Search:
    """Which earlier moment a move leads to: the last that `fits`."""

    def __init__(self, debugger: "Debugger", stop: Stop, move: Move) -> None:
        self.move, self.moment = move, stop.moment
        self._debugger = debugger
        calls = calls_of(stop.fiber) if stop.fiber is not None else []
        self._functions = {call.activation.body.routine.key for call in calls}
        first = len(calls) == 1 and stop.statement is not None and not stop.statement.number
        self._anywhere = first or not calls or stop.moment is None
        self.by_window = move.command == "stepBack"

    def wants(self, statement: Statement) -> bool:
        if self.by_window:
            return self._anywhere or statement.function.key in self._functions
        point = self._debugger.breakpoints.at.get(statement)
        return point is not None and not point.message

    def fits(self, task: Fiber, statement: Statement, moment: Moment) -> bool:
        if not self.wants(statement):
            return False
        if not self.by_window:
            return self._debugger.holds(self._debugger.breakpoints.at[statement], task)
        origin = self.moment
        if self._anywhere or origin is None:
            return True
        return moment.task == origin.task and moment.room >= origin.room


class Travel:
    """The past of one script."""

    def __init__(
        self,
        debugger: "Debugger",
        history: History,
        tell: Callable[[str | Failure], object] | None = None,
        **options: Any,
    ) -> None:
        """`tell` takes output and failures, the first time that each is replayed."""
        self._debugger, self._history, self._tell = debugger, history, tell
        self.engine = history.engine(output=self, on_failure=self.write, **options)
        self.engine.debug(debugger.add_code)
        self._present: Stop | None = None
        self._player: Player | None = None
        self._told: dict[Chapter, int] = {}
        self._written = 0
        self._goal: Moment | None = None
        self._near = False
        """Whether the window is open."""
        self._search: _Search | None = None
        self._found: Moment | None = None
        self._includes_goal = False
        """Whether the goal itself may be found. It may if it ends an earlier chapter."""
        self._reason = ""
        self._unseen_move: Move | None = None

    @classmethod
    def of_live(cls, debugger: "Debugger", script: Script, recorder: Recorder) -> "Travel":
        history = History(preamble(script), recorder.chapters)
        limits = script._instance.limits._replace(seconds=None, steps=None, output=None)
        return cls(debugger, history, limits=limits, backend=script.engine.backend)

    def write(self, news: str | Failure) -> None:
        assert self._player is not None
        chapter = self._player.chapter
        self._written += not self._debugger.evaluator.busy
        is_new = self._written > self._told.get(chapter, 0)
        if self._tell is not None and (is_new or self._debugger.evaluator.busy):
            self._told[chapter] = max(self._written, self._told.get(chapter, 0))
            self._tell(news)

    # Whole journeys

    def play(self) -> None:
        """Debug a recording from its start, or raise `SaveError`."""
        self._journey(None, None)

    def back_from(self, present: Stop, move: Move) -> Move | None:
        """Return once the user is in the present again, with any move that goes on from there."""
        self._present = present
        try:
            return self._journey(_Search(self._debugger, present, move), present.moment)
        except SaveError as error:
            code: Any = present.instance.env.code
            self._debugger.editor.log(f"Cannot go back: {error}", code.module.functions[0].span)
            return None
        finally:
            self._debugger.stepping = None

    def _journey(self, search: _Search | None, origin: Moment | None) -> Move | None:
        debugger = self._debugger
        debugger.travel = self
        try:
            while True:
                try:
                    self._forward(self._goal_of(search, origin) if search else None)
                    return None
                except _Turned as turn:
                    search, origin = turn.search, turn.origin
        except _Arrived as arrival:
            return arrival.move
        finally:
            debugger.travel = None

    def _goal_of(self, search: _Search, origin: Moment | None) -> Moment | None:
        self._debugger.stepping, self._unseen_move = None, None
        if search.move.command not in BACKWARD:
            self._unseen_move = search.move
            return origin
        chapters = [*self._history.chapters]
        if origin is not None:
            kept = origin.chapter in chapters
            del chapters[chapters.index(origin.chapter) + 1 if kept else 0 :]
        for chapter in reversed(chapters):
            here = origin is not None and origin.chapter is chapter
            if found := self._scan(chapter, origin if here else None, search):
                self._reason = "step" if search.by_window else "breakpoint"
                return found
        self._debugger.stepping = Stepping("stepIn", None, "entry")
        return None

    def _scan(self, chapter: Chapter, before: Moment | None, search: _Search) -> Moment | None:
        """Return the last moment that fits, of those in `chapter` that come `before` one."""
        goal = before or chapter.end
        try:
            self._search, self._found = search, None
            if goal is not None:
                end = goal.progress
            else:
                end = self._replay(chapter, None, None)
                if not search.by_window:
                    return self._found
            self._includes_goal, window = before is None, _FIRST_WINDOW
            while True:
                self._found, missed = None, False
                try:
                    self._replay(chapter, goal, end - window)
                except _Missed:
                    missed = True
                done = self._found is not None or not search.by_window
                if (done and not missed) or window > end:
                    return self._found
                window *= _WIDENING
        finally:
            self._search = None

    def _forward(self, goal: Moment | None) -> None:
        chapters, window = [*self._history.chapters], _FIRST_WINDOW
        first = 0 if goal is None else chapters.index(goal.chapter)
        while goal is not None:
            try:
                self._replay(goal.chapter, goal, goal.progress - window)
                first += 1
                break
            except _Missed:
                if window > goal.progress:
                    raise SaveError("That moment has not come again in the replay") from None
                window *= _WIDENING
        for chapter in chapters[first:]:
            self._replay(chapter, None, None)

    def _replay(self, chapter: Chapter, goal: Moment | None, window_from: int | None) -> int:
        """Return the chapter's progress at the end."""
        history = self._history
        player = self._player = Player(self.engine, history.host, chapter, history.with_traps)
        player.watcher, self._goal, self._written = self._debugger, goal, 0
        self._near = window_from is not None and window_from <= 0
        if window_from is not None and not self._near:
            player.alarm = window_from, self._open_window
        self._debugger.arm()
        with suppress(_Reached):
            player.play()
            if self._goal is not None:
                raise _Missed
        return player.progress

    def _open_window(self) -> None:
        self._near = True
        self._debugger.arm()

    # What the replay runs into

    def _ends(self) -> list[Moment]:
        assert self._player is not None
        present = self._present.moment if self._present else None
        return [each for each in (self._player.chapter.end, present) if each is not None]

    def wants(self, statement: Statement) -> bool:
        search, goal = self._search, self._goal
        if goal is not None and self._near and statement.key == goal.statement:
            return True
        if search is not None:
            return search.wants(statement) and (self._near or not search.by_window)
        if goal is not None:
            return False
        ends = (end.statement for end in self._ends())
        return self._debugger.wants(statement) or statement.key in ends

    def poll(self) -> None:
        assert self._player is not None
        if self._goal is not None and self._player.progress > self._goal.progress:
            raise _Missed
        if self._search is None and self._goal is None:
            chapter, progress = self._player.chapter, self._player.progress
            for end in self._ends():
                if end.chapter is chapter and progress > end.progress:
                    self._pass(end, None)

    def reached(self, task: Fiber, statement: Statement) -> None:
        moment, search, debugger = Moment.of(task, statement), self._search, self._debugger
        at_goal = moment.is_at(self._goal)
        if search is not None:
            if (self._includes_goal or not at_goal) and search.fits(task, statement, moment):
                self._found = moment
            if at_goal:
                raise _Reached
        elif at_goal:
            point = debugger.breakpoints.at.get(statement) if self._reason != "step" else None
            stop = Stop(self._reason, task.instance, task, moment, statement)
            stop.breakpoint = point.id if point else None
            self._stop(stop)
        elif self._goal is None:
            self._go_forward(moment, lambda: debugger.stop_for(task, statement), statement)

    def thrown(self, task: Fiber, error: Unwind, caught: bool) -> None:
        moment = Moment.of(task, None)
        if not moment.is_at(self._goal):
            if self._goal is None and self._search is None:
                find = self._debugger.stop_for_error
                self._go_forward(moment, lambda: find(task, error, caught), None)
        elif self._search is not None:
            raise _Reached
        else:
            self._stop(Stop("exception", task.instance, task, moment, error=error, caught=caught))

    def _go_forward(
        self, moment: Moment, find_stop: Callable[[], Stop | None], statement: Statement | None
    ) -> None:
        if self._present is not None and moment.is_at(self._present.moment):
            self._pass(moment, statement)
        if stop := find_stop():
            self._stop(stop)
        elif moment.is_at(moment.chapter.end):
            raise _Reached

    def _pass(self, end: Moment, statement: Statement | None) -> None:
        """Leave the chapter, or the past."""
        present, debugger = self._present, self._debugger
        if present is None or not end.is_at(present.moment):
            raise _Reached
        point = debugger.breakpoints.at.get(statement) if statement else None
        if debugger.stepping is not None and present.error is None:
            present.reason, present.breakpoint = "step", None
        elif point is not None and not point.message and not point.condition:
            present.reason, present.breakpoint = "breakpoint", point.id
        elif present.error is None and (point is None or present.reason != "breakpoint"):
            raise _Arrived(Move("continue"))
        raise _Arrived(None)

    def _stop(self, stop: Stop) -> None:
        move, self._unseen_move, self._goal = self._unseen_move, None, None
        move = move or self._debugger.show(stop)
        # What the user has run here never happened, so the moment is first reached afresh.
        if move.command in BACKWARD or stop.changed:
            raise _Turned(_Search(self._debugger, stop, Move(move.command)), stop.moment)
        self._debugger.follow(stop, move)
        if stop.moment is not None and stop.moment.is_at(stop.moment.chapter.end):
            raise _Reached
