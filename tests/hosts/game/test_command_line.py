"""Games through `tercet run`: screenshots, watching, and what is and is not imported."""

import subprocess
import sys
from pathlib import Path

import pytest

from tercet.cli import playing, watching
from tercet.hosts.game import Director
from tests.harness import command
from tests.hosts.game.samples import blank_png

GAMES = Path(__file__).parents[3] / "examples" / "games"
COUNTER = """GLOBAL n = 0
FUNCTION update()
  INC n : Console("{} " + Str(n))
ENDFUNCTION"""


@pytest.fixture
def edit_at(monkeypatch, save):
    """Have files saved as given frames begin."""
    monkeypatch.setattr(watching, "POLL_SECONDS", 0)
    edits, frame = {}, Director.frame

    def edit_and_play(director):
        save(edits.pop(director.engine.frame, {}))
        frame(director)

    monkeypatch.setattr(Director, "frame", edit_and_play)
    return edits


@pytest.mark.parametrize("game", ["bricks.auk", "meteors/meteors.auk"])
def test_a_screenshot_repeats_exactly(tmp_path, game):
    pytest.importorskip("pygame")

    def shoot(frames):
        options = ["--virtual-time", "--backend", "python", "--frames", frames]
        done = command("run", GAMES / game, *options, "--screenshot", tmp_path / "a.png")
        assert (done.status, done.stderr) == (0, "")
        return (tmp_path / "a.png").read_bytes()

    assert shoot(90) == shoot(90) != shoot(91)


def test_bricks_can_be_played_to_its_end_and_keeps_the_best_score(start, tmp_path):
    session = start("bricks.auk", home=GAMES)
    session.frames()
    session.game.controls.press(37)
    lines = []
    while not lines and session.director.engine.frame < 3000:
        session.game.controls.press(32)
        session.game.controls.release(32)
        lines = session.frames(30)
    best = int.from_bytes((tmp_path / "best.dat").read_bytes(), "little")
    assert best > 0 and lines == [f"Game over with {best} points"]


def test_meteors_answers_the_keys(start):
    session = start("meteors.auk", home=GAMES / "meteors")
    game = session.game
    for key in (13, 32, 39):
        game.controls.press(key)
    session.frames(75)
    assert game.scene.sprites[next(game.cast.named("ship")).id].x == 610
    assert len(list(game.cast.named("shot"))) > 1
    game.controls.press(27)
    session.frames()
    assert session.director.over


def test_frames_and_seconds_are_counted_as_for_any_script(run):
    for options in (["--frames", 3], ["--frames", 0], ["--for", 0.5], ["--for", 0.04]):
        assert run("CreateSprite(0)\n" + COUNTER, *options) == run(COUNTER, *options)


def test_watching_takes_a_good_edit_and_outlives_a_bad_one(run, edit_at):
    edit_at.update({1: {"main.auk": COUNTER.format("Two!")}, 4: {"main.auk": "IF 1"}})
    done = run(COUNTER.format("one"), "--watch", "--frames", 7)
    assert done.status == 0
    assert done.stdout.split()[::2] == ["one"] * 3 + ["Two!"] * 4
    assert done.stdout.endswith(" 7\n")
    assert done.stderr.startswith("note: Reloaded `main.auk`\nmain.auk:1:1: error")
    assert done.stderr.endswith("goes on without this edit of `main.auk`\n")


def test_watching_covers_attached_scripts_and_what_they_include(run, edit_at):
    edit_at[0] = {"lib.auk": COUNTER.format("Two!")}
    main = 'FOR i = 1 TO 2 : AttachScript(CreateEntity("a"), "a.auk") : NEXT'
    files = {"a.auk": '#include "lib.auk"', "lib.auk": COUNTER.format("one")}
    done = run(main, "--watch", "--frames", 3, files=files)
    assert done.stdout.splitlines()[3:] == ["one 2", "Two! 3", "Two! 3"]
    assert done.stderr == "note: Reloaded `a.auk`\n"


def test_a_watched_game_that_fails_starts_again_when_it_is_mended(run, save, monkeypatch):
    edits = iter(["IF 1", *[None] * 3, 'Console("mended")'])
    monkeypatch.setattr(watching, "POLL_SECONDS", 0)
    monkeypatch.setattr(
        playing, "sleep", lambda _: (e := next(edits, None)) and save({"main.auk": e})
    )
    done = run("SetSpriteX(9, 0)", "--watch", virtual=False)
    assert (done.status, done.stdout) == (0, "mended\n")
    assert "There is no sprite 9" in done.stderr and "IF requires ENDIF" in done.stderr


def test_watching_reloads_an_image_and_says_that_its_size_stays(run, edit_at):
    edit_at[2] = {"a.png": blank_png(3, 3)}
    done = run(
        'LoadSprite("a.png")\n' + COUNTER,
        "--watch",
        "--frames",
        5,
        files={"a.png": blank_png(2, 2)},
    )
    assert done.stderr.splitlines() == [
        "note: Reloaded `a.png`",
        "note: This needs a restart (F5): `a.png` keeps its old size",
    ]


def test_a_watched_game_shows_its_error_in_the_window_and_starts_again_at_f5(run, monkeypatch):
    pygame = pytest.importorskip("pygame")
    events = iter([pygame.Event(pygame.KEYDOWN, key=pygame.K_F5), pygame.Event(pygame.QUIT)])
    corners = []

    def look_and_answer(_):
        surface = pygame.display.get_surface()
        corners.append(surface.get_at((1, surface.height - 1))[:3])
        pygame.event.post(next(events))

    monkeypatch.setattr(playing, "sleep", look_and_answer)
    done = run("Console(CreateSprite(0)) : SetSpriteX(9, 0)", "--watch", virtual=False)
    assert done.stdout == "100001\n" * 2 and corners == [(110, 20, 20)] * 2


def test_without_pygame_only_a_window_or_a_screenshot_is_refused(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    text = "Console(CreateSprite(0))"
    assert run(text) == (0, "100001\n", "")
    assert run('Console(GetFileExists("a"))', virtual=False) == (0, "0\n", "")
    for done in (run(text, virtual=False), run(text, "--screenshot", "a.png")):
        assert done.status == 2 and 'pip install ".[game]"' in done.stderr


def test_with_no_display_a_windowed_run_says_what_to_do(run, monkeypatch):
    pytest.importorskip("pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "none-such")
    done = run("CreateSprite(0)", virtual=False)
    assert done.status == 2 and "--virtual-time" in done.stderr


def test_a_program_that_draws_and_ends_at_once_is_told_why_nothing_is_seen(run):
    pytest.importorskip("pygame")
    done = run('Print("hello")', virtual=False)
    assert (done.status, done.stdout) == (0, "") and "DO : Sync() : LOOP" in done.stderr


def test_the_options_are_refused_where_they_cannot_work(run):
    pytest.importorskip("pygame")
    done = run('Console("ran")', "--screenshot", "none/a.png")
    assert (done.status, done.stdout) == (2, "") and "does not exist" in done.stderr
    done = run("", "--watch", "--lang", "scscript")
    assert done.status == 2 and "for games in aukimi" in done.stderr


def test_an_api_joins_the_games_commands_and_wins_over_them(run, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    module = "import tercet\napi = tercet.Api()\napi.function(lambda x: print(x), name='PRINT')"
    done = run("Print(CreateSprite(0))", "--api", "game_api:api", files={"game_api.py": module})
    assert done == (0, "100001\n", "")


def test_the_ir_of_a_game_can_be_printed():
    done = command("ir", GAMES / "bricks.auk")
    assert done.status == 0 and "SetSpritePosition" in done.stdout


@pytest.mark.parametrize(
    ("text", "unwanted"), [("Console(1)", "tercet.hosts.game"), ("CreateSprite(0)", "pygame")]
)
def test_a_run_imports_only_what_it_needs(tmp_path, text, unwanted):
    (tmp_path / "a.auk").write_text(text)
    args = [sys.executable, "-v", "-m", "tercet", "run", "--virtual-time", "a.auk"]
    done = subprocess.run(args, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "import 'tercet.cli.playing'" in done.stderr
    assert f"import '{unwanted}'" not in done.stderr
