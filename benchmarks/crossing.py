"""Times the ways that a host goes into a script, and a script into its objects, against lupa."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from lupa.lua54 import LuaRuntime

import tercet
from benchmarks.measure import Target, print_machine, print_table, print_targets

_SCRIPTS, _RULES, _READS = 1000, 300, 100_000
_RULE_ARGUMENTS = (40, "gold")

Work = Callable[[], Any]


class Player:
    def __init__(self) -> None:
        self.level = 7


def _engine() -> tercet.Engine:
    api = tercet.Api()
    api.expose(Player, read=["level"])
    api.function(_rest, name="Rest")
    return tercet.Engine(api)


def _rest() -> tercet.Wait[None]:
    return tercet.Wait(frames=1)


def _load(engine: tercet.Engine, source: str) -> tercet.Script:
    return engine.load(engine.compile(source, "scscript"))


def _resuming(source: str, language: str) -> tuple[Work, Work, int]:
    engine, lua = _engine(), LuaRuntime()
    program = engine.compile(source, language)
    for _ in range(_SCRIPTS):
        engine.load(program)
    live = lua.eval("function() local n = 0; while true do n = n + 1; coroutine.yield() end end")
    threads = [live.coroutine() for _ in range(_SCRIPTS)]
    return engine.step, lambda: [*map(next, threads)], _SCRIPTS


def resuming() -> tuple[Work, Work, int]:
    return _resuming("DO\nINC n\nSync()\nLOOP", "aukimi")


def resuming_in_the_host() -> tuple[Work, Work, int]:
    """Lua yields by itself here too, with no call of Python."""
    return _resuming("Var N; While (++N) Rest();", "scscript")


def _hook(ours: str, theirs: str, first: object) -> tuple[Work, Work, int]:
    script = _load(_engine(), f"Function Chat(Who, Text)() Return {ours};")
    chat = LuaRuntime().eval(f"function(who, text) return {theirs} end")
    return (
        lambda: [script.call("Chat", first, "hail") for _ in range(1000)],
        lambda: [chat(first, "hail") for _ in range(1000)],
        1000,
    )


def hook() -> tuple[Work, Work, int]:
    return _hook("Str.Len(Text)", "#text", Player())


def reading_hook() -> tuple[Work, Work, int]:
    return _hook("Who.level + Str.Len(Text)", "who.level + #text", Player())


def dictionary_hook() -> tuple[Work, Work, int]:
    who = {"name": "Ada", "level": 7, "gold": 250, "speed": 1.5}
    return _hook("Who.level + Str.Len(Text)", "who.level + #text", who)


def attribute() -> tuple[Work, Work, int]:
    ours = "Function Sum(P, N)() { Var T; While (N--) T += P.level; Return T; }"
    theirs = "function(p, n) local t = 0; for i = 1, n do t = t + p.level end; return t end"
    script, total, player = _load(_engine(), ours), LuaRuntime().eval(theirs), Player()
    return lambda: script.call("Sum", player, _READS), lambda: total(player, _READS), _READS


def _rule(number: int) -> tuple[str, str]:
    """Return a rule of 30 lines, in scScript and in Lua."""
    terms = [((number + line) % 90, (number * line) % 7) for line in range(28)]
    ours = "".join(f'If (P > {a} && K == "gold") P = P - {b};\n' for a, b in terms)
    theirs = "".join(f'if p > {a} and k == "gold" then p = p - {b} end\n' for a, b in terms)
    return f"Function Price(P, K)() {{\n{ours}Return P; }}", f"function(p, k)\n{theirs}return p end"


def seldom() -> tuple[Work, Work, int]:
    engine, rules = _engine(), [*map(_rule, range(_RULES))]
    scripts = [_load(engine, ours) for ours, _ in rules]
    functions = [LuaRuntime().eval(theirs) for _, theirs in rules]
    return (
        lambda: [script.call("Price", *_RULE_ARGUMENTS) for script in scripts],
        lambda: [function(*_RULE_ARGUMENTS) for function in functions],
        _RULES,
    )


def once() -> tuple[Work, Work, int]:
    engine, rules = _engine(), [*map(_rule, range(30))]
    return (
        lambda: [_load(engine, ours).call("Price", *_RULE_ARGUMENTS) for ours, _ in rules],
        lambda: [LuaRuntime().eval(theirs)(*_RULE_ARGUMENTS) for _, theirs in rules],
        len(rules),
    )


MEASURES = {
    "Resuming one of 1,000 waiting scripts": (resuming, 3),
    "The same, in a host function that returns a `Wait`": (resuming_in_the_host, 3),
    "`script.call` of a hook, with an object and text": (hook, 1.5),
    "The same, if it reads an attribute": (reading_hook, 1.5),
    "The same, with a dictionary of four keys": (dictionary_hook, 1.5),
    "Reading an exposed attribute": (attribute, 0.5),
    "Calling one of 300 different rules of 30 lines": (seldom, 4),
    "Compiling, loading and calling a rule, against a new Lua state": (once, 50),
}


def _best_seconds(work: Work) -> float:
    """Take the best round of two seconds' worth, in which all machine code has time to arrive."""
    times: list[float] = []
    while sum(times) < 2:
        began = perf_counter()
        work()
        times.append(perf_counter() - began)
    return min(times)


def main() -> None:
    print_machine()
    rows, targets = [], []
    for name, (prepare, most) in MEASURES.items():
        *works, count = prepare()
        ours, theirs = (_best_seconds(work) / count * 1e6 for work in works)
        rows.append([name, f"{ours:.2f}", f"{theirs:.2f}"])
        targets.append(Target(name, ours / theirs, most))
    print_table("Crossing", ("Measure", "Tercet, µs", "lupa, µs"), rows)
    print_targets(targets)


if __name__ == "__main__":
    main()
