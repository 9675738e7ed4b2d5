"""Plays a game frame by frame: runs its scripts, and raises the events of its entities."""

from collections.abc import Callable
from time import perf_counter, sleep
from typing import Any

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.entities import Entity
from tercet.hosts.game.game import Game
from tercet.hosts.game.outlet import Outlet
from tercet.hosts.game.scene import Sketch

# On a real clock a script that takes more than this is paused, so that the window can answer.
_TURN_STEPS = 4_000_000
_BUSY_SECONDS = 0.05


class Director:
    """Runs one main script, and those that it attaches, in an engine that has `game.api`.

    With no `outlet` nothing is shown or heard. `compile_file` makes each attached script's program.
    """

    def __init__(
        self,
        game: Game,
        engine: tercet.Engine,
        outlet: Outlet | None = None,
        compile_file: Callable[[str], tercet.Program] | None = None,
    ) -> None:
        self._compile = compile_file or self._compile_like_main
        self.game = game
        self.engine = engine
        self.outlet = outlet
        self.main: tercet.Script | None = None
        self.programs: dict[str, tercet.Program | None] = {}
        """What has been attached, by the path of its file. `None` did not compile."""
        self.failures: list[tercet.Failure] = []
        """The errors that ended the game."""
        self.last_survived: tercet.Failure | None = None
        """The latest error that did not end it."""
        self._main_loop: tercet.Task | None = None
        self._stop_at = float("inf")
        self._events_began = 0.0
        self._animated_to = engine.now
        engine.share_frame_rate()

    @property
    def over(self) -> bool:
        """Whether the game has ended, failed or been closed, or has nothing left to do."""
        cast = self.game.cast
        return self._cut_short() or not (self.engine.running or cast.messages or cast.arrivals)

    def _cut_short(self) -> bool:
        return (
            bool(self.failures)
            or self.main is None
            or self.main.exited
            or (self._main_loop is not None and self._main_loop.done)
            or (self.outlet is not None and self.outlet.closed)
        )

    def start(self, program: tercet.Program, entry: str | None = None) -> None:
        """Load the main script, and play the frame in which it sets the game up."""
        if program.name.lower().endswith(".agc"):
            self.game.follow_appgamekit()
        self.main = self.game.cast.main.script = self.engine.load(program)
        task = self.main.start_main(entry, echo=True)
        self._settle(self.engine.run(frames=0))
        # A top level that waits is the game's own loop, and the game ends with it.
        self._main_loop = None if task.done else task
        self._end_frame([], sketched=True)
        self.game.audio.now = self.engine.now
        self._animated_to = self.engine.now

    def play(
        self,
        *,
        frames: int | None = None,
        seconds: float | None = None,
        on_frame: Callable[[], object] | None = None,
    ) -> None:
        """Play at the engine's frame rate until the game is over, or for `frames` or `seconds`.

        `on_frame` is called before each frame.
        """
        engine = self.engine
        last_frame = float("inf") if frames is None else engine.frame + frames
        self._stop_at = float("inf") if seconds is None else engine.now + seconds
        endless = engine.clock != "real" and frames is None and seconds is None
        began = due = perf_counter()
        while not self.over and engine.frame < last_frame:
            period = 1 / engine.frame_rate
            if engine.now + period > self._stop_at + 1e-9:
                break
            if endless:
                self._check_time(
                    began, "Frames pass at once unless the clock is real: give it `--frames`"
                )
            elif engine.clock == "real":
                # Counting from when a frame was due keeps the rate steady, and a late frame is
                # not made up for with a rush.
                due = max(due + period, perf_counter())
                sleep(max(due - perf_counter(), 0))
            if on_frame is not None:
                on_frame()
            self.frame()

    def frame(self) -> None:
        """Play one frame at once."""
        engine, game = self.engine, self.game
        if self.outlet is not None:
            self.outlet.listen(game)
        while game.queued_inputs:
            game.queued_inputs.pop(0)()
        game.scene.widgets.respond(game.controls, game.scene.screen)
        game.audio.advance_to(engine.now + (engine.clock != "real") / engine.frame_rate)
        budget = None if engine.clock != "real" else _TURN_STEPS * len(engine.scripts)
        report = engine.step(1 / engine.frame_rate, budget_steps=budget)
        seconds, self._animated_to = engine.now - self._animated_to, engine.now
        self._settle(report)
        # While every script sleeps, or has just ended, the last drawing stays on the screen.
        idle = not report.steps or self._cut_short()
        self._end_frame(game.scene.animate(seconds), sketched=not idle)

    def rehearse(self, program: tercet.Program, name: str) -> None:
        """Start the game, and play until a function of its main script ends or an error comes."""
        began = perf_counter()
        self.start(program)
        assert self.main is not None
        if self.failures:
            return
        task = self.main.start(name)
        self._settle(self.engine.run(frames=0))
        while not (task.done or self.failures):
            self._check_time(began, "A test must come to an end")
            self.frame()

    def replace(self, path: str, program: tercet.Program) -> list[tercet.Script]:
        """Give a file's future scripts a new program. Return the present ones, to reload."""
        scripts = [each for each in self.engine.scripts if each.name == program.name]
        if path in self.programs:
            self.programs[path] = program
        return scripts

    def finish(self) -> None:
        """Close the scripts, and then save the files that they left open, unless one failed."""
        for script in reversed(self.engine.scripts):
            script.close()
        saves = self.game.saves
        for number in [] if self.failures else list(saves.files):
            saves.close(number)

    # The end of a frame

    def _end_frame(self, animations: list[tuple[int, str]], sketched: bool) -> None:
        game, cast = self.game, self.game.cast
        self._events_began = perf_counter()
        self._start_scripts()
        for number, event in animations:
            entity = cast.entities.get(number)
            if number in game.scene.sprites and not (entity and entity.deleted):
                owner = entity if entity and entity.scripted else cast.main
                self._tell(owner, "onAnimationEvent", event, number)
        self._raise_contacts()
        self._start_scripts()
        for receiver, text, data, sender in cast.take_messages():
            if not receiver.deleted:
                self._tell(receiver, "onMessage", text, data, sender)
        self._remove_deleted()
        game.controls.end_frame()
        if sketched or game.scene.draft.marks or game.scene.draft.printed:
            game.scene.sketch, game.scene.draft = game.scene.draft, Sketch()
        if self.outlet is not None and not self.failures:
            self.outlet.present(game)

    def _raise_contacts(self) -> None:
        for contact in self.game.cast.contacts():
            sides = (contact.one, contact.other), (contact.other, contact.one)
            # The second side hears of it even if the first side's handler deletes it.
            for entity, other in [side for side in sides if not side[0].deleted]:
                self._tell(entity, contact.event, other)

    def _start_scripts(self) -> None:
        cast, engine = self.game.cast, self.engine
        while cast.arrivals and not self._cut_short():
            entity, path = cast.arrivals.pop(0)
            if entity.deleted:
                continue
            program, whole = self._program(path), engine.limits
            cast.starting, engine.limits = entity, self._share(whole)
            try:
                entity.script = engine.load(program)
            finally:
                cast.starting, engine.limits = None, whole
            cast.owners[entity.script] = entity
            self._check_events()

    def _program(self, path: str) -> tercet.Program:
        if path not in self.programs and len(self.programs) >= limits.MAX_PROGRAMS:
            raise limits.exceeded(limits.MAX_PROGRAMS, "different files attached")
        program = self.programs.setdefault(path, None)
        if program is None:
            program = self.programs[path] = self._compile(path)
        return program

    def _compile_like_main(self, path: str) -> tercet.Program:
        assert self.main is not None
        language, home = self.main.program.language, self.game.library.home
        return self.engine.compile_file(path, language, includes=home)

    def _share(self, whole: tercet.Limits) -> tercet.Limits:
        """All the attached scripts together get as much memory as the main one."""
        most, share = limits.MAX_SCRIPTS, None
        if whole.memory is not None:
            share = max(whole.memory // most, limits.LEAST_SCRIPT_BYTES)
            most = min(whole.memory // share, most)
        if len(self.engine.scripts) > most:
            hint = "Call `DeleteSprite` on entities that are done with"
            raise limits.exceeded(most, "attached scripts", hint)
        return whole._replace(memory=share)

    def _remove_deleted(self) -> None:
        """Those that `onDestroy` deletes in its turn wait for the next frame."""
        cast = self.game.cast
        departures, cast.departures = cast.departures, []
        for entity in departures:
            if entity.script is not None and entity.script is not self.main:
                entity.script.close()
                self._check_events()
            cast.forget(entity)

    def _tell(self, entity: Entity, event: str, *args: Any) -> None:
        script = entity.script
        if script is None or script.exited or self._cut_short():
            return
        task = script.raise_event(event, *args)
        if not task.done or task.error is not None:
            self._settle(self._go_on())
        self._check_events()

    # Running scripts

    def _go_on(self) -> tercet.Report:
        real = self.engine.clock == "real"
        return self.engine.run(frames=0, seconds=_BUSY_SECONDS if real else None)

    def _settle(self, report: tercet.Report) -> None:
        """Run on, within this frame, until every script waits."""
        while True:
            for failure in report.failures:
                if failure.survived:
                    self.last_survived = failure
                else:
                    self.failures.append(failure)
            if not report.busy or self._cut_short() or self.engine.now > self._stop_at:
                return
            if self.outlet is not None:
                self.outlet.listen(self.game)
            report = self._go_on()

    def _check_events(self) -> None:
        """Each handler has a time limit of its own, but there may be thousands in a frame."""
        self._check_time(self._events_began, "Do less in the events of one frame")

    def _check_time(self, began: float, hint: str) -> None:
        most = self.engine.limits.seconds
        if most is not None and perf_counter() - began > most:
            error = tercet.LimitError(f"The game ran past its time limit of {most:g} s", hint)
            error.limit = "seconds"
            raise error
