import runpy
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_game_server_outlives_its_rogue_mod(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["server.py", "--fast", "--seconds", "10"])
    runpy.run_path(str(ROOT / "examples/embedding/server.py"), run_name="__main__")
    log = capsys.readouterr().out
    for words in ("earns 10 gold", "is healed by 5", "40 ticks", "time limit", "no member"):
        assert words in log
    assert "refused" not in log
    assert "swordfish" not in log
