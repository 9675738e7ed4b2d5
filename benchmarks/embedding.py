"""What embedding costs: memory, leaks, the length of a step, and calls in both directions.

    python dev.py bench embedding [NAME...] [--scale 0.1]

Each figure is a ratio, taken in a process of its own. Memory is read from /proc, so Linux only.
"""

import argparse
import gc
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import tercet

LANGUAGES = ("uo", "aukimi", "scscript")
SOURCES = {
    "uo": """
        Function Rest(n)
            Pause()
            Return n
        End Function
        Sub Patrol()
            While 1
                Rest(1)
            Wend
        End Sub
        Sub Spin()
            Dim n = 0
            While 1
                n = n + 1
            Wend
        End Sub
        Function Calls(count)
            Dim total = 0
            For i = 1 To count
                total = Add(total, VERSION)
            Next
            Return total
        End Function""",
    "aukimi": """
        FUNCTION Rest(n)
            Pause()
        ENDFUNCTION n
        FUNCTION Patrol()
            WHILE 1
                Rest(1)
            ENDWHILE
        ENDFUNCTION
        FUNCTION Spin()
            WHILE 1
                n = n + 1
            ENDWHILE
        ENDFUNCTION
        FUNCTION Calls(count)
            FOR i = 1 TO count
                total = Add(total, VERSION)
            NEXT
        ENDFUNCTION total""",
    "scscript": """
        Function Rest(N)() { Pause(); Return N; }
        Function Patrol()() { While (1) Rest(1); }
        Function Spin()() { Var N = 0; While (1) N++; }
        Function Calls(Count)() {
            Var Total = 0;
            For (Var I = 0; I < Count; I++) Total = Add(Total, VERSION);
            Return Total;
        }""",
}
LUA = """
    function rest(n) coroutine.yield() return n end
    function patrol() while true do rest(1) end end
    function calls(count)
        local total = 0
        for i = 1, count do total = add(total, 1) end
        return total
    end"""


def add(left: int, right: int) -> int:
    return left + right


def start(lang):
    api = tercet.Api()
    api.function(add, name="Add")
    api.function(lambda: tercet.Wait(frames=1), name="Pause")
    engine = tercet.Engine(api, limits=tercet.Limits(seconds=3600))
    return engine, program_of(engine, lang, 1)


def program_of(engine, lang, version):
    return engine.compile(SOURCES[lang].replace("VERSION", str(version)), lang)


def lua():
    from lupa.lua54 import LuaRuntime

    runtime = LuaRuntime()
    runtime.globals().add = add
    runtime.execute(LUA)
    return runtime


def resident_bytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def bytes_each(make, count):
    kept = [make() for _ in range(100)]
    before = resident_bytes()
    kept += [make() for _ in range(count)]
    return (resident_bytes() - before) / count, kept


def growth(round_, count):
    for number in range(count // 2):
        round_(number)
    before = resident_bytes()
    for number in range(count):
        round_(number)
    return resident_bytes() / before - 1


def best_seconds(*rivals):
    """Time each in turn, several times over, so that a busy moment spoils none of them alone."""
    best = [float("inf")] * len(rivals)
    for _ in range(9):
        for position, rival in enumerate(rivals):
            began = time.perf_counter()
            rival()
            best[position] = min(best[position], time.perf_counter() - began)
    return best


def heat(script, seconds=1.0):
    """Call the host from a loop until that has been optimised."""
    end = time.perf_counter() + seconds
    while time.perf_counter() < end and all(row.tier != "optimised" for row in script.profile()):
        script.call("Calls", 20_000)


def waiting(lang, scale):
    """Memory of a script waiting mid-call, among 100,000, against a Lua state"""
    engine, program = start(lang)

    def ours():
        script = engine.load(program)
        script.start("Patrol")
        return script

    def theirs():
        patrol = lua().globals().patrol.coroutine()
        next(patrol)
        return patrol

    count = int(100_000 * scale)
    heat(ours())
    engine.step()
    before = resident_bytes()
    scripts = [ours() for _ in range(count)]
    engine.step()
    engine.step()
    size = (resident_bytes() - before) / count
    assert all(script.running for script in scripts)
    peer, _ = bytes_each(theirs, count // 10)
    return size / peer, f"{size / 1000:.1f} KB against {peer / 1000:.1f} KB; target 4 KB"


def loading(lang, scale):
    """Growth of the process over 10,000 rounds of load and close"""
    engine, program = start(lang)

    def round_(_):
        with engine.load(program) as script:
            script.start("Patrol")
            engine.step()

    return growth(round_, int(10_000 * scale)), "target 0.05"


def reloading(lang, scale):
    """Growth of the process over 1,000 reloads of hot code"""
    engine, program = start(lang)
    script = engine.load(program)
    script.start("Patrol")

    def round_(number):
        script.reload(program_of(engine, lang, number))
        engine.step()
        heat(script)

    return growth(round_, int(1000 * scale)), "target 0.05"


def stepping(lang, scale):
    """99th percentile of step(budget_ms=4) with 100 endless loops, against the budget"""
    engine, program = start(lang)
    for _ in range(100):
        engine.load(program).start("Spin")

    def step():
        assert engine.step(budget_ms=4).busy

    def spin():
        """Keep to the budget exactly, to show what the machine's own pauses add."""
        end = time.perf_counter() + 0.004
        while time.perf_counter() < end:
            pass

    times = {step: [], spin: []}
    for _ in range(int(3000 * scale)):
        for action, taken in times.items():
            began = time.perf_counter()
            action()
            taken.append((time.perf_counter() - began) * 1000)
    ours, floor = (sorted(taken)[int(len(taken) * 0.99)] for taken in times.values())
    return ours / 4, f"{ours:.2f} ms, and {floor:.2f} ms for a bare 4 ms wait; target 1.5"


def host_call(lang, scale):
    """A script calling a typed host function, against lupa"""
    engine, program = start(lang)
    script, calls, count = engine.load(program), lua().globals().calls, int(500_000 * scale)
    heat(script, 10)
    assert script.call("Calls", count) == calls(count) == count
    ours, peer = best_seconds(lambda: script.call("Calls", count), lambda: calls(count))
    return ours / peer, f"{ours / count * 1e9:.0f} ns against {peer / count * 1e9:.0f}; target 0.4"


MEASURES = {
    measure.__name__: measure for measure in (waiting, loading, reloading, stepping, host_call)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(MEASURES))
    parser.add_argument("--lang", choices=LANGUAGES, action="append", help="default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="shrink every count")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.names) - set(MEASURES):
        parser.error(f"no measure named {', '.join(unknown)}")
    if options.here:
        print(json.dumps(MEASURES[options.names[0]](options.lang[0], options.scale)))
        return
    for name in options.names or MEASURES:
        print(MEASURES[name].__doc__)
        for lang in options.lang or LANGUAGES:
            arguments = [name, "--here", "--lang", lang, "--scale", str(options.scale)]
            answer = subprocess.check_output([sys.executable, __file__, *arguments])
            ratio, detail = json.loads(answer)
            print(f"  {lang:<9} {ratio:6.3f}  ({detail})", flush=True)


if __name__ == "__main__":
    main()
