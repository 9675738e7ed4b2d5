"""Whatever a signal handler raises, at any moment, reaches the host and costs at most one task.

Python runs handlers where a function starts and where one written in C returns. A profile hook
that raises at each such place in turn stands in for the signal.
"""

import inspect
import signal
import sys
import traceback
from collections.abc import Callable
from itertools import count

import pytest

import tercet
from tercet.scheduler.output import Output
from tests.embed.sketch import Bench


class Shutdown(Exception):
    pass


def is_in_a_host_function(frame):
    stack = [each for each, _ in traceback.walk_stack(frame)]
    names = ("Apply", "sleep", "rest", "doze")
    return frame.f_code.co_name == "call_host" or any(
        each.f_code is Output.write.__code__ or each.f_code.co_name in names for each in stack
    )


def interrupted(work, moment, error):
    """Do `work`, and return whether it lasted until `moment`."""
    moments, raised = count(), []

    def hook(frame, event, arg):
        ours = frame.f_globals.get("__name__", "").startswith("tercet.")
        # A generator that is being closed is reported as called, but runs no handler.
        ours = ours and not frame.f_code.co_flags & inspect.CO_GENERATOR
        if ours and event in ("call", "c_return") and next(moments) == moment:
            if issubclass(error, Exception) and is_in_a_host_function(frame):
                return  # It would count as that function's.
            raised.append(traceback.format_stack(frame, 4))
            raise error

    try:
        sys.setprofile(hook)
        work()
    except error:
        return True
    finally:
        sys.setprofile(None)
    assert not raised, "swallowed at\n" + "".join(raised[0])
    return False


def rest():
    return tercet.Wait(frames=1)


def doze():
    return tercet.Wait(seconds=0.01)


SKETCH = """
    def Rests(); loop; Note(0); Rest(); end; end
    def Naps(); loop; Note(1); Nap(0.01); end; end
    def Dozes(); loop; Note(2); Doze(); end; end
    def Inner(); Note(3); Rest(); end
    def CallsBack(); loop; Apply(&Inner); end; end
    def Ends(); print 1; Rest(); return 2; end
    def One(); return 1; end"""
LOOPS = ["Rests", "Naps", "Dozes", "CallsBack"]
MOMENTS = {
    "a step": lambda script: script.engine.step(),
    "a call": lambda script: script.call("Ends"),
    "a start": lambda script: script.start("Ends"),
    "a run": lambda script: script.engine.run(frames=1),
}


@pytest.mark.parametrize("during", MOMENTS)
def test_an_interruption_at_any_moment_of(during, lang, backend):
    bench, noted = Bench(lang, backend), set()
    bench.api.function(rest, name="Rest")
    bench.api.function(doze, name="Doze")
    bench.api.function(lambda number: noted.add(number), name="Note")

    @bench.api.function
    def Apply(function: Callable[[], None]) -> None:
        function()

    program = bench.compile(SKETCH)
    # Every moment is tried in one language. The others differ only in their drivers.
    for moment in count(0, 1 if lang == "scscript" else 3):
        with tercet.Engine(bench.api, **bench.options) as engine:
            script = engine.load(program)
            tasks = [script.start(name) for name in LOOPS]
            engine.step()
            script.call("Ends")
            error = (KeyboardInterrupt, Shutdown)[moment % 2]
            if not interrupted(lambda script=script: MOMENTS[during](script), moment, error):
                break
            # A call that was given up does not run later. A start may have been made or not.
            assert len(script._instance.fibers) <= len(LOOPS) + (during == "a start"), moment
            engine.step()
            noted.clear()
            engine.step()
            assert len(noted) >= len(LOOPS) - 1, moment
            assert noted == {at for at, task in enumerate(tasks) if not task.done}, moment
            assert script.call("One") == 1
    assert moment > 10


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timers")
def test_a_real_signal_gets_out_of_an_endless_loop(sc):
    def handler(*_):
        raise Shutdown

    sc.limit(seconds=None)
    script = sc.load("def Spin(); loop; end; end; def One(); return 1; end")
    before = signal.signal(signal.SIGALRM, handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(Shutdown):
            script.call("Spin")
    finally:
        signal.signal(signal.SIGALRM, before)
    assert (script.running, script.call("One")) == (False, 1)
