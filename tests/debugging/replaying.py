"""Records programs under a host that pre-empts and interferes, and replays them.

For a long run: `python -m tests.debugging.replaying FIRST COUNT`.
"""

import io
import random
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import tercet
from tercet.embed.history import History
from tercet.embed.recording import recorder
from tests.harness import compiled
from tests.machine.differential import LANGUAGES, LIMITS, always_late, generate
from tests.saving.moving import TIERS, Journey


def described(errors):
    for error in errors:
        if isinstance(error, tercet.InternalError):
            raise error.__cause__
    return [(str(e), [(f.function, str(f.span)) for f in e.frames]) for e in errors]


def replayed(path, tier=TIERS[0], traps=False, limits=None, gaps=False):
    """Return the output and the errors. With `traps`, it runs on the code of a debugger."""
    output, errors = io.StringIO(), []
    history = History.from_bytes(Path(path).read_bytes())
    with history.engine(
        limits=limits or tercet.Limits(seconds=None),
        output=output,
        backend=tier[0],
        pace=tier[1],
        on_failure=lambda failure: errors.append(failure.error),
    ) as engine:
        if traps:
            engine.debug(id)
        assert not any([*history.replay(engine)]) or gaps
    return output.getvalue(), errors


def recorded_and_replayed(seed, path, tiers=TIERS):
    """The recording begins at a random step, and has many chapters."""
    language, dice = LANGUAGES[seed % len(LANGUAGES)], random.Random(seed)
    journey = Journey(compiled(generate(language, seed), language), limits=LIMITS)
    journey.move(dice.choice(tiers))
    engine, script = journey.engine, journey.script
    engine.step(0, budget_steps=dice.choice((1, 50, 2000)))
    with (
        always_late() if seed % 5 == 0 else nullcontext(),
        patch.object(recorder, "_REST_PER_SAVE", 0),
        script.record(path) as recording,
    ):
        printed, failed = journey.output.tell(), len(journey.errors)
        for _ in range(30):
            recording._recorder._due |= dice.random() < 0.2
            engine.step(max(script.due or 0, 1 / 60), budget_steps=dice.choice((30, 900, 20_000)))
            if dice.random() < 0.3:
                script.raise_event("Nothing")
                script.start_main() if dice.random() < 0.1 else None
    live = journey.output.getvalue()[printed:], described(journey.errors[failed:])
    output, errors = replayed(path, dice.choice(tiers), traps=seed % 2)
    engine._scheduler.enter(engine._shut_down)
    return live, (output, described(errors))


def main(first, how_many):
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + how_many):
            try:
                tiers = TIERS if seed % 7 == 0 else TIERS[:2]
                live, again = recorded_and_replayed(seed, Path(folder, "tape"), tiers)
            except Exception as error:
                live, again = "", f"{error!r} from {error.__cause__!r}"
            if live != again:
                failures += 1
                print(f"seed {seed}:\n{str(live)[-200:]}\n{str(again)[-200:]}", flush=True)
    print(f"{how_many - failures} passed, {failures} failed")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
