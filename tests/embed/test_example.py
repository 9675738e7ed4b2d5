"""The hosts in examples/embedding, with their own scripts and with hostile ones."""

import asyncio
import runpy
import shutil
import sys
from pathlib import Path

import httpx
import pytest

FOLDER = Path(__file__).parents[2] / "examples/embedding"
HOSTILE_MODS = {
    "greedy.scs": "Function OnHit(P)() P.gold = 1 << 40;",
    "vain.scs": 'Function OnHit(P)() Arr.Push(P.titles, "Lord of all that there is to see");',
    "deep.auk": "FUNCTION OnHit(p, d)\nOnHit(p, d)\nENDFUNCTION",
    "loud.bas": 'Sub Main()\nWhile 1\nUO.Print(Chr(27) & "[2J" & Space(900))\nWend\nEnd Sub',
    "swarm.scs": "Function F()() Task.Wait(9); While (1) Task.Start(F);",
    "thief.scs": 'File.Read("../server.py");',
    "clingy.scs": "While (1) { Var N; Arena.OnDefeat(Function(A, B)() Return N;); }",
    "wrong.bas": "Sub OnHit(a, b, c)\nEnd Sub",
    "noise.auk": "\0\1\2" * 99,
}


def play(monkeypatch, capsys, *options):
    monkeypatch.setattr(sys, "argv", ["server.py", "--fast", "--seconds", "10", *options])
    runpy.run_path(str(FOLDER / "server.py"), run_name="__main__")
    return capsys.readouterr().out


def test_the_game_server_outlives_its_rogue_mod(monkeypatch, capsys):
    log = play(monkeypatch, capsys)
    for words in (
        "earns 10 gold",
        "healed by 5",
        "40 ticks",
        "150 blows",
        "time limit",
        "no member",
    ):
        assert words in log
    assert "['the Bold']" in log
    assert "refused" not in log
    assert "swordfish" not in log


def test_hostile_mods_spoil_nothing_for_a_good_one(monkeypatch, capsys, tmp_path):
    shutil.copy(FOLDER / "mods/bounty.scs", tmp_path)
    alone = play(monkeypatch, capsys, "--mods", str(tmp_path)).splitlines()[-3:]
    for name, text in HOSTILE_MODS.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    log = play(monkeypatch, capsys, "--mods", str(tmp_path))
    assert log.splitlines()[-3:] == alone
    for name in HOSTILE_MODS:
        assert f"refused {name}" in log or f"{Path(name).stem} failed" in log
    assert "\x1b" not in log


ORDER = {
    "items": [{"sku": "rye", "count": 3, "price": "4.10"}],
    "day": "2030-01-31",
    "speed": "express",
    "member": True,
}
QUOTE = {"total": "15.57", "coupon": None, "notes": ["About 17.13 dollars"]}


def serve(visit):
    async def main():
        app = runpy.run_path(str(FOLDER / "pricing.py"))["make_app"]()
        async with (
            app.router.lifespan_context(app),
            httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://shop") as client,
        ):
            await visit(client)

    asyncio.run(main())


async def upload(client, name, source, **more):
    return await client.put(f"/shops/{name}/rule", json={"source": source, **more})


def test_shops_are_served_at_once_in_threads_and_in_the_loop():
    async def visit(client):
        await upload(
            client,
            "mill",
            'Function Price(o)\nVar q = Dictionary()\nq["total"] = 99\nReturn q\nEnd Function',
            language="uo",
        )
        answers = await asyncio.gather(
            *(client.post("/shops/bakery/quote", json=ORDER) for _ in range(20)),
            *(client.post("/shops/bakery/quotes", json=[ORDER] * 5) for _ in range(4)),
            client.post("/shops/mill/quote", json=ORDER),
        )
        mill = {"total": "0.99", "coupon": None, "notes": []}
        assert [each.json() for each in answers] == [QUOTE] * 20 + [[QUOTE] * 5] * 4 + [mill]
        bills = [(await client.get(f"/shops/{name}/usage")).json() for name in ("bakery", "mill")]
        assert [bill["host_calls"] for bill in bills] == [40, 0]
        assert bills[0]["steps"] > 40 * bills[1]["steps"] > 0

    serve(visit)


@pytest.mark.parametrize("route", ["quote", "quotes"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("While (1);", "time limit"),
        ('Var S = "x"; While (1) S += S;', "memory limit"),
        ("Price(O);", "limit"),
        ('While (1) Sys.Try(Rate, "USD");', "limit of 10"),
        ("While (1) Task.Start(Price, O);", "100 tasks"),
        ("Return {total: -1};", "greater than or equal to 0"),
        ('Return {total: "9e999999"};', "`total`"),
        ("Return {total: 1, admin: True};", "`admin`"),
        ("Var A = []; A[0] = A; Return {total: 1, notes: A};", "`notes`"),
        ('Return File.Read("pricing.py");', "no folder"),
        ('Sys.Error("\\x1b[2J");', "\\x1b[2J"),
    ],
)
def test_a_hostile_rule_fails_alone(route, body, words):
    async def visit(client):
        assert (await upload(client, "rogue", f"Function Price(O)() {{ {body} }}")).is_success
        bad, good = await asyncio.gather(
            client.post(f"/shops/rogue/{route}", json=ORDER if route == "quote" else [ORDER]),
            client.post("/shops/bakery/quote", json=ORDER),
        )
        assert (bad.status_code, good.json()) == (422, QUOTE)
        assert words in bad.json()["error"].splitlines()[0]

    serve(visit)


def test_a_bad_upload_is_refused_with_its_line_and_keeps_the_old_rule():
    async def visit(client):
        for source, words in [
            ('Sys.Import("../pricing.py");', "bad-import"),
            ("(" * 10_000, "too-deep"),
            ('Rat("USD");', "Did you mean `Rate`?"),
        ]:
            refusal = await upload(client, "bakery", source)
            assert refusal.status_code == 422
            assert words in refusal.json()["error"]
        assert (await client.post("/shops/bakery/quote", json=ORDER)).json() == QUOTE

    serve(visit)
