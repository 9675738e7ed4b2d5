"""The size of a save, and the time and memory of saving and restoring. `bench saving`."""

import pickle
import tracemalloc
from functools import partial
from time import perf_counter
from timeit import repeat

import tercet

WAITING = {
    "scscript": 'Function Run(Who)() { Var Ok = Approval("T-7"); Show.Line(Who, Ok); }',
    "aukimi": 'FUNCTION Run(who)\nok = Approval("T-7")\nConsole(who + Str(ok))\nENDFUNCTION',
    "uo": 'Sub Run(who)\nVar ok = Approval("T-7")\nUO.Print(who & CStr(ok))\nEnd Sub',
}
HOARDING = """Var Rows = [];
Function Fill(Count)() While (Count--)
    Arr.Push(Rows, {Id: Count, Name: "row " + Count, Scores: Arr.New(8, Count * 0.5)});"""


def approval(ticket: str) -> tercet.Wait[bool]:
    return tercet.Wait(signal=ticket, seconds=3 * 86400, default=False)


def round_trip(script: tercet.Script) -> None:
    script.engine.restore(script.save()).close()


def small() -> None:
    api = tercet.Api()
    api.function(approval, name="Approval")
    table = {f"field {number}": f"value {number}" for number in range(46)}
    print(f"A waiting script, against pickling a dictionary of {len(pickle.dumps(table)):,} bytes")
    for language, text in WAITING.items():
        with tercet.Engine(api) as engine:
            script = engine.load(engine.compile(text, language))
            script.start("Run", "Ada")
            engine.step(0)
            ours = min(repeat(partial(round_trip, script), number=500, repeat=7)) / 500
            peer = (
                min(repeat(lambda: pickle.loads(pickle.dumps(table)), number=500, repeat=7)) / 500
            )
            size = len(script.save()) - len(text)
            print(f"  {language:9} {size} bytes more, {ours * 1e6:.0f} µs, {ours / peer:.0f} times")


def large() -> None:
    print("For each MB that a script holds: save, restore, the peak of each, and the bytes")
    for megabytes in (10, 30, 100):
        with tercet.Engine(limits=tercet.Limits(seconds=None)) as engine:
            script = engine.load(engine.compile(HOARDING, "scscript"))
            script.call("Fill", megabytes * 1700)
            held, figures = script.usage.memory / 1e6, []
            data = script.save()
            for work in (script.save, partial(engine.restore, data)):
                began = perf_counter()
                work()
                seconds = perf_counter() - began
                tracemalloc.start()
                work()
                figures.append(f"{seconds / held * 1000:.1f} ms")
                figures.append(f"{tracemalloc.get_traced_memory()[1] / 1e6 / held:.2f} MB")
                tracemalloc.stop()
            print(
                f"  {held:3.0f} MB:",
                *figures[::2],
                *figures[1::2],
                f"{len(data) / 1e6 / held:.2f} MB",
            )


if __name__ == "__main__":
    small()
    large()
