"""Runs a program while moving it from engine to engine, and tier to tier, by saves.

For a long run: `python -m tests.saving.moving FIRST COUNT`. With no arguments it runs the
benchmarks' real programs.
"""

import io
import random
import sys
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import tercet
from tercet.embed import errands
from tercet.scheduler import calling
from tercet.scheduler.fiber import NEVER, UNBOUNDED
from tests.harness import AT_ONCE, LOOP_ALONE, compiled
from tests.machine.differential import LANGUAGES, LIMITS, always_late, generate

TIERS = [("python", None), ("native", LOOP_ALONE), ("auto", AT_ONCE._replace(compilations=2))]
PRINTING = {".bas": "", ".auk": "Console(Work())\n", ".scs": "Show.Line(Work());"}


def _load_one_step(script):
    """`load` would run a top level to its first wait, with no chance to save."""
    instance = script._instance
    fiber = script._loading = calling.new_fiber(instance, errands.load, (script.variables,))
    instance.scheduler.turn(fiber, NEVER, 0)
    instance.scheduler.put_back(fiber)


class Journey:
    def __init__(self, program, api=None, limits=LIMITS, entry=None, clock="virtual", **variables):
        self.output, self.errors, self.saves = io.StringIO(), [], []
        self.api, self.limits, self.clock, self.variables = api, limits, clock, variables
        self.engine = self.new_engine(TIERS[0])
        with patch.object(tercet.Script, "_load", _load_one_step):
            self.script = self.engine.load(program, **variables)
        self.script.start_main(entry, echo=True)

    def new_engine(self, tier):
        return tercet.Engine(
            self.api,
            backend=tier[0],
            pace=tier[1],
            clock=self.clock,
            seed=1,
            limits=self.limits,
            output=self.output,
            on_failure=lambda failure: self.errors.append(failure.error),
        )

    def move(self, tier):
        self.saves.append(self.script.save())
        old, self.engine = self.engine, self.new_engine(tier)
        self.script = self.engine.restore(self.saves[-1], **self.variables)
        self.engine._scheduler.clock.frame_seconds = old._scheduler.clock.frame_seconds
        old._scheduler.enter(old._shut_down)

    def finish(self, dice=None, *, moves=12, gap=UNBOUNDED, frames=40, tiers=TIERS):
        """A frame begins only when every task waits, so that pauses change nothing."""
        while self.script.running and frames:
            scheduler = self.engine._scheduler
            moving = dice is not None and len(self.saves) < moves
            steps = dice.randint(1, gap) if moving else UNBOUNDED
            if scheduler.ring:
                scheduler.enter(scheduler.serve, NEVER, steps)
            else:
                frames -= 1
                self.engine.step(max(self.script.due or 0, 1 / 60), budget_steps=1)
            if moving:
                self.move(dice.choice(tiers))
        for error in self.errors:
            if isinstance(error, tercet.InternalError):
                raise error.__cause__
        errors = [(str(e), [(f.function, str(f.span)) for f in e.frames]) for e in self.errors]
        return self.output.getvalue(), errors, self.script.steps


def stayed_and_moved(program, seed, moves=12, tiers=TIERS, frames=40, **options):
    stayed, dice = Journey(program, **options).finish(frames=frames), random.Random(seed)
    journey = Journey(program, **options)
    gap = max(2 * stayed[2] // moves, 2)
    return stayed, journey.finish(dice, moves=moves, gap=gap, tiers=tiers, frames=frames)


def generated(seed, tiers=TIERS):
    language = LANGUAGES[seed % len(LANGUAGES)]
    program = compiled(generate(language, seed), language)
    with always_late() if seed % 5 == 0 else nullcontext():
        return stayed_and_moved(program, seed, tiers=tiers)


def main(first, how_many):
    failures = 0
    for seed in range(first, first + how_many):
        # LLVM takes most of the time, so only some get to the optimiser.
        stayed, moved = generated(seed, TIERS if seed % 16 == 0 else TIERS[:2])
        if stayed != moved:
            failures += 1
            print(f"seed {seed}:\n{str(stayed)[-300:]}\n{str(moved)[-300:]}", flush=True)
    print(f"{how_many - failures} passed, {failures} failed")
    return failures > 0


def real_program(path, limits):
    text = path.read_text(encoding="utf-8") + PRINTING[path.suffix]
    program = tercet.Engine().compile(text, name=path.name)
    entry = "Work" if path.suffix == ".bas" else None
    return stayed_and_moved(program, 1, frames=10**6, limits=limits, entry=entry)


def real_programs():
    paths, failures = sorted(Path(__file__).parents[2].glob("benchmarks/programs/*.[!l]*")), 0
    limits = tercet.Limits(seconds=None)
    for path in paths:
        stayed, moved = real_program(path, limits)
        print(path.name, stayed, "" if stayed == moved else f"but {moved}", flush=True)
        failures += stayed != moved
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])) if sys.argv[1:] else real_programs())
