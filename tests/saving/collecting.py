"""Adds to the corpus each save that holds something new: `python -m tests.saving.collecting`.

No save in it is ever changed or removed.
"""

import asyncio
import json
import random
from pathlib import Path

import tercet
from tercet.embed.saving import envelope
from tercet.embed.saving.script import _catalogue
from tercet.languages import language_named
from tercet.machine.places import Places
from tests.harness import read_cases
from tests.saving import world
from tests.saving.moving import TIERS, Journey

FOLDER = Path(__file__).with_name("corpus")
EXPECTED = FOLDER / "expected.json"
SOURCES = Path(__file__).with_name("sources")


def names_in(language):
    catalogue = _catalogue(language_named(language))
    return {*catalogue.forms, *catalogue.steps, *catalogue.frames}


def contents(data):
    """Return the forms and steps that restoring it reads, and the sorts of place."""
    language, found = next(envelope.opened(data)), set()
    catalogue, named = _catalogue(language_named(language)), Places.named

    class Noting(dict):
        def __getitem__(self, name):
            found.add(name)
            return super().__getitem__(name)

        def get(self, name):
            return super().get(name) and self[name]

    def note_place(places, name):
        found.add("at " + name.split(" #")[0].split(" ")[-1].split("[")[0])
        return named(places, name)

    tables = {name: getattr(catalogue, name) for name in ("forms", "steps", "frames")}
    vars(catalogue).update({name: Noting(table) for name, table in tables.items()})
    Places.named = note_place
    try:
        with tercet.Engine(world.api) as engine:
            engine.restore(data)
    finally:
        vars(catalogue).update(tables)
        Places.named = named
    return {(language, name) for name in found}


def hosted(path):
    """Yield saves from all along one of `sources`, with calls, events and a reload under way."""
    engine = tercet.Engine(world.api)
    text = path.read_text(encoding="utf-8")
    for seed in range(4):
        world.player.cache_clear()
        journey = Journey(engine.compile(text, name=path.name), world.api, me=world.player("Ada"))
        yield journey.script.save()
        for part in range(40):
            journey.finish(
                random.Random(seed), moves=len(journey.saves) + 150, gap=4**seed * 20, frames=4,
                tiers=TIERS[:1],
            )  # fmt: skip
            script = journey.script
            if part == 1:
                script.start("Later", world.Player("Cyd"), {"a": (1, 2)})
                script.raise_event("OnHit", 2)
                script.raise_event("OnHit", 3)
                for callback in script.callbacks.values():
                    callback.start()
            elif part == 2 and script.program.language == "uo":
                script.raise_event("UO.JournalEntry", "hail", 1, "Bo", 2)
            elif part == 3 and seed == 2:
                script.reload(journey.engine.compile(text + "\n", name=path.name))
            journey.saves.append(script.save())
        yield from journey.saves


async def awaiting(language, text):
    with tercet.Engine(world.api, clock="virtual", output=len) as engine:
        script, saves = engine.load(engine.compile(text, language)), []
        calls = [asyncio.ensure_future(script.call_async("Go")) for _ in range(2)]
        for _ in range(30):
            await asyncio.sleep(0)
            saves.append(script.save())
        await asyncio.gather(*calls)
    return saves


AWAITING = {
    "scscript": 'Var A = Get("a"); Function Go()() Show.Line(A, Sys.Try(Post, "b"), Get("c"));',
    "aukimi": 'GLOBAL a = Get("a")\nFUNCTION Go()\nConsole(a + Post("b"))\nENDFUNCTION',
    "uo": 'Sub Go()\nUO.Print(Get("a") & Post("b"))\nEnd Sub',
}


def short_programs():
    spin = "FOR i = 1 TO 30 : n = i : NEXT\nConsole(n)"
    for role, clock in [
        ("start()", "virtual"),
        ("update(dt)", "real"),
        ("lateUpdate(dt)", "virtual"),
    ]:
        text = f"FUNCTION {role}\n{spin}\nEND\nENDFUNCTION\nFUNCTION fixedUpdate(dt)\nENDFUNCTION"
        yield Journey(tercet.Engine().compile(text, "aukimi"), clock=clock)
    for wait in ("x = Now()", "x = Timer()", "Wait(0)"):
        text = f"Sub Main()\nFor i = 1 To 1001\n{wait}\nNext\nUO.Print(i)\nEnd Sub"
        yield Journey(tercet.Engine().compile(text, "uo"))


def candidates():
    for journey in short_programs():
        uo = journey.script.program.language == "uo"
        journey.finish(random.Random(1), moves=2000, gap=10**6 if uo else 20, frames=1100)
        yield from journey.saves
    with tercet.Engine() as engine:
        script = engine.load(engine.compile("Sub Main()\nWait(9)\nUO.Print(1)\nEnd Sub", "uo"))
        script.start_main()
        engine.step(0)
        yield script.save()
    for path in sorted(SOURCES.iterdir()):
        yield from hosted(path)
    for language, text in AWAITING.items():
        yield from asyncio.run(awaiting(language, text))
    for path in sorted(Path(__file__).parents[1].glob("cases/*/*.cases")):
        for case in read_cases(path):
            if case.status < 3 and not case.args and len(case.files[case.main]) < 2000:
                try:
                    program = tercet.Engine().compile(
                        case.files[case.main], name=case.main, modules=case.files
                    )
                except tercet.LoadError:
                    continue
                journey = Journey(program)
                journey.finish(random.Random(1), moves=30, gap=30, tiers=TIERS[:1])
                yield from journey.saves if journey.script.steps < 50_000 else ()


def main():
    expected = json.loads(EXPECTED.read_text(encoding="utf-8")) if EXPECTED.exists() else {}
    covered = {each for name in expected for each in contents((FOLDER / name).read_bytes())}
    offered = {data: contents(data) for data in candidates()}
    while new := offered[data := max(offered, key=lambda it: len(offered[it] - covered))] - covered:
        name = f"{envelope.VERSION}-{min(new)[0]}-{len(expected) + 1:03}.save"
        expected[name] = world.play_out(data)
        (FOLDER / name).write_bytes(data)
        covered |= new
    EXPECTED.write_text(json.dumps(expected, indent=1) + "\n", encoding="utf-8")
    for language in AWAITING:
        print(
            language, "lacks", sorted(names_in(language) - {n for k, n in covered if k == language})
        )


if __name__ == "__main__":
    main()
