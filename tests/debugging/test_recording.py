import asyncio
import random
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import pytest
from annotated_types import Gt

import tercet
from tercet.embed.saving.envelope import HEADER
from tests.debugging.replaying import described, recorded_and_replayed, replayed
from tests.saving.moving import TIERS


@pytest.mark.parametrize("first", range(0, 24, 6))
def test_generated_programs_replay_exactly(first, tmp_path):
    for seed in range(first, first + 6):
        live, again = recorded_and_replayed(seed, tmp_path / "tape", TIERS[:2])
        assert live == again, seed


@dataclass
class Order:
    count: int
    note: str = "ΐ😀"


class Player:
    def __init__(self):
        self.hp, self.bag = 10, [1]

    def heal(self, amount: Annotated[int, Gt(0)]) -> int:
        self.hp += amount
        return self.hp


def host():
    api, kept = tercet.Api(), []
    api.expose(Player, write=["hp", "bag"], call=["heal"])
    api.declare("me", Player)
    api.function(lambda: random.random(), name="roll")

    @api.function
    def order(given: Order) -> Order:
        tercet.charge(700)
        return Order(given.count + random.randrange(100))

    @api.function
    def secret() -> None:
        raise KeyError("hunter2")

    @api.function
    def keep(handlers: list[Callable[[int], int]]) -> int:
        kept.extend(handlers)
        tercet.sleep(0.1)
        return handlers[-1](random.randrange(100))

    @api.function
    def told() -> tercet.Wait[str]:
        return tercet.Wait(signal="go", seconds=9, default="late")

    @api.function
    async def fetch() -> list[int]:
        await asyncio.sleep(0)
        return [random.randrange(100)]

    return api, kept


HOSTED = {
    "scscript": """Var Count = 0;
        Function Twice(N)() { Count += N; Show.Line("twice ", Count); Return 2 * N; }
        Function Run()() {
            me.hp = 3; me.bag[0] = 7;
            Show.Line(roll(), order({count: 2}), me.heal(2), me.bag, Math.Rand(999), keep([Twice]));
            Show.Line(told(), fetch(), Task.Time(), File.Read("a.txt"), Count);
            me.heal(0);
        }
        Function Leak()() secret();""",
    "aukimi": """GLOBAL count = 0
        FUNCTION Twice(n) : count = count + n : Console(count) : ENDFUNCTION 2 * n
        FUNCTION update(dt) : count = count + dt : ENDFUNCTION
        FUNCTION Run()
          me.hp = 3 : Console([roll(), me.heal(2), me.bag, Random(), keep(["Twice"])])
          Console([told(), fetch(), Timer(), count])
          me.heal(0)
        ENDFUNCTION
        FUNCTION Leak() : secret() : ENDFUNCTION""",
    "uo": """Var count = 0
        Function Twice(n)
          UO.Print(n)
          Return 2 * n
        End Function
        Sub Run()
          Dim handlers[0]
          handlers[0] = AddressOf Twice
          me.hp = 3
          UO.Print(CStr(roll()) & CStr(me.heal(2)) & CStr(Rnd()) & CStr(keep(handlers)))
          UO.Print(told() & CStr(Timer()))
          Var got = fetch()
          UO.Print(got[0])
          me.heal(0)
        End Sub
        Sub Leak()
          secret()
        End Sub""",
}


@pytest.mark.parametrize("late", [0, 9])
@pytest.mark.parametrize("language", HOSTED)
def test_all_that_a_host_does_is_replayed_without_it(language, late, backend, tmp_path):
    lines, errors = record_hosted(language, late, backend, tmp_path)
    assert b"hunter2" not in (tmp_path / "tape").read_bytes()
    assert len(lines) >= 5 and "above 0" in str(errors[0])
    for traps in (False, True):
        output, again = replayed(tmp_path / "tape", traps=traps)
        assert output.splitlines() == lines
        assert described(again[:1]) == described(errors[:1])
        assert again[1].message == "The host's `secret` failed with KeyError"


def record_hosted(language, late, backend, tmp_path):
    """It has also made the corpus, with `late` at 9."""
    (api, kept), lines, errors = host(), [], []
    (tmp_path / "a.txt").write_text("first")
    options = {"output": lines.append, "on_failure": lambda it: errors.append(it.error)}
    with tercet.Engine(api, backend=backend, files=tmp_path, **options) as engine:
        script = engine.load(engine.compile(HOSTED[language], language), me=Player())
        script.start("Run")
        for _ in range(late):
            engine.step(0.03)
        lines.clear()
        with script.record(tmp_path / "tape"):
            for frame in range(30):
                engine.step(0.03)
                if frame == 12:
                    assert kept, errors
                    kept[0](5), script.call("Twice", 1), script.call("Twice", 2)
                    script.globals["Count"] = script.globals["Count"] + 100
                    script.reload(engine.compile(HOSTED[language].replace("2 *", "3 *"), language))
                    script.raise_event("Twice", 4), script.signal("go", "now")
            script.start("Leak"), engine.step(0)
    (tmp_path / "a.txt").unlink()
    return lines, errors


@pytest.mark.parametrize(
    "limits", [{"seconds": 0.05}, {"steps": 50_000}, {"memory": 1 << 20}, {"host_calls": 70}]
)
def test_a_limit_strikes_again_and_the_script_goes_on_alike(limits, backend, tmp_path):
    source = """Var Kept = [], Turns = 0;
        Function Spin()() While (1) { Turns++; Arr.Push(Kept, "x" + roll()); Turns++; }
        Function Tell()() { Kept = []; Show.Line(Turns); }"""
    lines, api = [], host()[0]
    limits = tercet.Limits(**limits)
    with tercet.Engine(api, limits=limits, backend=backend, output=lines.append) as engine:
        script = engine.load(engine.compile(source, "scscript"), me=Player())
        with script.record(tmp_path / "tape"):
            with pytest.raises(tercet.LimitError) as caught:
                script.call("Spin")
            script.globals["Kept"] = []
            script.call("Tell")
    output, errors = replayed(tmp_path / "tape")
    assert (output.splitlines(), described(errors)) == (lines, described([caught.value]))


def test_a_long_run_keeps_its_end_within_the_size(tmp_path):
    source = "Function Run()() { For (Var I = 0; I < 30000; I++) Show.Line(I, roll()); [][0]; }"
    lines = []
    with tercet.Engine(host()[0], output=lines.append) as engine:
        script = engine.load(engine.compile(source, "scscript"), me=Player())
        with (
            pytest.raises(tercet.ScriptError) as caught,
            script.record(tmp_path / "a", size=40_000),
        ):
            script.call("Run")
    assert (tmp_path / "a").stat().st_size < 44_000
    output, errors = replayed(tmp_path / "a", gaps=True)
    assert output.splitlines()[-1] == lines[-1] and {*output.splitlines()} < {*lines}
    assert described(errors) == described([caught.value])


@pytest.mark.parametrize("limit", ["tasks", "depth"])
def test_a_replay_has_the_same_room(limit, tmp_path):
    source = """Function Nap()() Task.Wait(1); Function depth()() Return depth();
        Function tasks()() While (1) Task.Start(Nap); Function Tell()() Show.Line("on");"""
    with tercet.Engine(limits=tercet.Limits(tasks=1500, depth=50), output=id) as engine:
        script = engine.load(engine.compile(source, "scscript"))
        with script.record(tmp_path / "tape"):
            with pytest.raises(tercet.LimitError) as caught:
                script.call(limit)
            script.call("Tell")
    output, errors = replayed(tmp_path / "tape")
    assert (output, described(errors)) == ("on\n", described([caught.value]))


def test_a_script_has_one_recording_at_a_time(tmp_path):
    with tercet.Engine() as engine:
        script = engine.load(engine.compile("", "scscript"))
        with script.record(tmp_path / "a"), pytest.raises(tercet.UsageError, match="already"):
            script.record(tmp_path / "b")
        with pytest.raises(tercet.UsageError, match="folder that exists"):
            script.record(tmp_path / "none" / "a")


def altered(data, dice):
    body = bytearray(data[HEADER.size :])
    for _ in range(dice.randint(1, 3)):
        at = len(body) - 1 - int(len(body) * dice.random() ** 3)
        body[at] = dice.choice([dice.randrange(256), dice.randrange(12), body[at - 1]])
    return HEADER.pack(*HEADER.unpack_from(data)[:2], zlib.crc32(body)) + body


@pytest.mark.parametrize("language", HOSTED)
def test_the_first_format_replays_and_altered_bytes_do_no_harm(language, tmp_path, request):
    stored = request.path.with_name("corpus") / f"{language}.tercet"
    assert replayed(stored)[0] == stored.with_suffix(".txt").read_text("utf-8")
    data, dice, refused = stored.read_bytes(), random.Random(1), 0
    for bad in (b"", data[:9], data[:-1], b"TercetSave" + data[10:]):
        (tmp_path / "bad").write_bytes(bad)
        with pytest.raises(tercet.SaveError):
            replayed(tmp_path / "bad")
    for _ in range(60):
        (tmp_path / "bad").write_bytes(altered(data, dice))
        try:
            replayed(tmp_path / "bad", gaps=True, limits=tercet.Limits(seconds=0.1))
        except tercet.SaveError:
            refused += 1
    assert refused > 10


def test_a_replay_knows_the_aliases_of_parameters(tmp_path):
    api = tercet.Api()
    api.function(lambda a, b: a - b, name="Less", aliases={"first": "a"})
    with tercet.Engine(api, output=[].append) as engine:
        script = engine.load(
            engine.compile("Sub Go()\nUO.Print(Less(b:=1, first:=5))\nEnd Sub", "uo")
        )
        with script.record(tmp_path / "tape"):
            script.call("Go")
    assert replayed(tmp_path / "tape") == ("4\n", [])
