"""One step of a workflow: from a save to the next save. It runs wherever it is called."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import tercet

LIMITS = tercet.Limits(seconds=2, memory=16 << 20, output=100_000)

api = tercet.Api()
api.declare("step", str, default="start", doc="Names this step, also when it is done again.")
api.declare("outbox", str, default="", doc="The file that stands for a mail server.")


@api.function
def Send(to: str, text: str) -> tercet.Wait[None]:
    """Send a message. It ends the step, so that no earlier message is ever sent again."""
    variables = tercet.current_script().variables
    if not variables["outbox"]:
        raise tercet.ScriptError("Messages are sent from `Run`, and not from the top level")
    with open(variables["outbox"], "a", encoding="utf-8") as outbox:
        print(variables["step"], repr(f"{to}: {text}"), file=outbox)
    return tercet.Wait(frames=1)


@api.function
def Rest(seconds: float) -> tercet.Wait[None]:
    return tercet.Wait(seconds=seconds)


@api.function
def Approval(name: str, seconds: float) -> tercet.Wait[bool]:
    """Wait for the signal of this name. It gives false if none comes in time."""
    return tercet.Wait(signal=name, seconds=seconds, default=False)


class Outcome(NamedTuple):
    save: bytes | None
    """`None` once the workflow has ended."""
    due: float | None
    signals: list[str]
    """Those that it waits for."""
    lines: list[str]
    failed: bool = False
    process: int = 0


def begin(path: Path, given: Any) -> bytes:
    """Return the save of a script that is about to call its `Run` with `given`."""
    with tercet.Engine(api, limits=LIMITS) as engine:
        script = engine.load(engine.compile_file(path))
        script.start("Run", given)
        return script.save()


def advance(
    last: Outcome, elapsed: float, signals: dict[str, bool], step: str, outbox: str
) -> Outcome:
    assert last.save is not None
    lines: list[str] = []
    with tercet.Engine(api, limits=LIMITS, output=lines.append) as engine:
        try:
            script = engine.restore(last.save, elapsed, step=step, outbox=outbox)
            for name, value in signals.items():
                script.signal(name, value)
            for failure in engine.step(0).failures:
                raise failure.error
            save = script.save() if script.running else None
        except tercet.Error as error:
            return Outcome(None, None, [], [*lines, error.render()], True, os.getpid())
        return Outcome(save, script.due, script.signals, lines, False, os.getpid())
