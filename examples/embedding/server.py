"""A game server that runs the mods in a folder, whoever wrote them and in whichever language.

    python dev.py python examples/embedding/server.py [--seconds 5] [--fast] [--mods FOLDER]

Three players fight in an arena. Edit a mod while it runs, and the change takes effect at once.
"""

import argparse
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from annotated_types import Interval, MaxLen

import tercet

TICK = 1 / 20
FULL_HEALTH = 30


@dataclass
class Player:
    name: str
    hp: int = FULL_HEALTH
    gold: Annotated[int, Interval(ge=0, le=1_000_000)] = 0
    titles: Annotated[list[Annotated[str, MaxLen(20)]], MaxLen(3)] = field(default_factory=list)
    password: str = "swordfish"

    def heal(self, amount: int) -> int:
        """Give back up to `amount` health, and return how much that was."""
        healed = max(min(amount, FULL_HEALTH - self.hp), 0)
        self.hp += healed
        return healed


class Server:
    def __init__(self, mods: Path) -> None:
        self.mods = mods
        self.players = [Player("Ada"), Player("Bo"), Player("Cyd")]
        self.dice = random.Random(1)
        self.defeat_handlers: dict[tercet.Script, list[tercet.Callback]] = {}
        self.scripts: dict[Path, tercet.Script] = {}
        self.saved_at: dict[Path, int] = {}
        self.engine = tercet.Engine(
            self.make_api(),
            limits=tercet.Limits(seconds=0.25, memory=16 << 20, tasks=20, output=10_000),
            output=self.log_for_mod,
        )

    def make_api(self) -> tercet.Api:
        api = tercet.Api()
        # Mods can reach these and nothing else: no `password`, and no writing to `hp`.
        api.expose(Player, read=["name", "hp"], write=["gold", "titles"], call=["heal"])

        @api.function(name="Arena.Players")
        def players() -> list[Player]:
            return self.players

        @api.function(name="Arena.Rest")
        def rest(seconds: float) -> tercet.Wait[None]:
            """Wait, while the game and the other mods go on."""
            return tercet.Wait(seconds=seconds)

        @api.function(name="Arena.OnDefeat")
        def on_defeat(handler: Callable[[Player, Player], None]) -> None:
            """Have `handler(winner, loser)` called after each fight."""
            handlers = self.defeat_handlers.setdefault(tercet.current_script(), [])
            if len(handlers) >= 10:
                raise tercet.ScriptError("This mod has too many handlers already")
            if handler not in handlers:
                handlers.append(handler)

        @api.event
        def OnHit(target: Player, damage: int) -> None:
            """Someone has been struck."""

        return api

    def log(self, text: str) -> None:
        print(f"[{self.engine.now:5.2f}] {text}")

    def log_for_mod(self, line: str) -> None:
        """An `output` of one's own gets the raw text, which could hold a terminal's escapes."""
        shown = line if line.isprintable() else repr(line)
        self.log(f"{Path(tercet.current_script().name).stem}: {shown}")

    def load_changed_mods(self) -> None:
        for path in sorted(self.mods.iterdir()):
            saved_at = path.stat().st_mtime_ns
            if self.saved_at.get(path) == saved_at:
                continue
            self.saved_at[path] = saved_at
            try:
                program = self.engine.compile_file(path)
                if path in self.scripts:
                    for sentence in self.scripts[path].reload(program).ignored:
                        self.log(sentence)
                else:
                    self.scripts[path] = self.engine.load(program)
                    self.scripts[path].start_main()
                self.log(f"loaded {path.name}")
            except tercet.Error as error:
                self.log(f"refused {path.name}:\n{error.render()}")

    def fight(self) -> None:
        winner, loser = self.dice.sample(self.players, 2)
        damage = self.dice.randint(0, 4)
        loser.hp -= damage
        for script in self.scripts.values():
            script.raise_event("OnHit", loser, damage)
        if loser.hp <= 0:
            self.log(f"{winner.name} defeats {loser.name}")
            loser.hp = FULL_HEALTH
            for script in self.scripts.values():
                for handler in self.defeat_handlers.get(script, []):
                    # Queued rather than called, so that a slow handler cannot hold up the tick.
                    handler.start(winner, loser)

    def tick(self) -> None:
        self.load_changed_mods()
        self.fight()
        for failure in self.engine.step(TICK, budget_ms=4).failures:
            self.log(f"{Path(failure.script.name).stem} failed: {failure.error}")


def main() -> None:
    parser = argparse.ArgumentParser(description="A game server with mods.")
    parser.add_argument("--seconds", type=float, default=5, help="how long the game lasts")
    parser.add_argument("--fast", action="store_true", help="do not wait between ticks")
    parser.add_argument("--mods", type=Path, default=Path(__file__).with_name("mods"))
    options = parser.parse_args()
    server = Server(options.mods)
    with server.engine:
        for _ in range(round(options.seconds / TICK)):
            server.tick()
            time.sleep(0 if options.fast else TICK)
        for path, script in server.scripts.items():
            used = script.usage
            print(f"{path.stem} used {used.seconds * 1000:.0f} ms and {used.memory >> 10} KiB")
    for player in server.players:
        print(f"{player.name} has {player.gold} gold and the titles {player.titles}")


if __name__ == "__main__":
    main()
