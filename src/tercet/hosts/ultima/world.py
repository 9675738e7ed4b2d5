"""One running world: its clock, its journal, and the changes that scripts are told of."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

import tercet
from tercet.hosts.ultima.client import Client
from tercet.hosts.ultima.gumps import Gumps
from tercet.hosts.ultima.journal import Journal, Line
from tercet.hosts.ultima.plan import GREATEST, MAX_LINE, POOLS, Plan, bounds
from tercet.hosts.ultima.server import Server
from tercet.hosts.ultima.subs import Subs
from tercet.hosts.ultima.things import Thing, Things, Tile
from tercet.hosts.ultima.trace import Trace
from tercet.hosts.ultima.walker import Walker

MAX_PENDING = 10_000
_MAX_WARNINGS = 100
DEFAULT_WORLD = os.path.join(os.path.dirname(__file__), "default.toml")

# A macro that gives this many commands with no time passing is polling, and its further commands
# take time. They are paid for in batches, since a wait costs more than a command.
_FREE_COMMANDS = 200
_COMMANDS_PER_NAP = 10
_NAP_SECONDS = 0.05
_LEAST_REST = 0.0009
_POLL_SECONDS = 0.025
_POLL_STEPS = 500

_POOL_EVENTS = {
    "life": "UO.HitPointsChanged",
    "mana": "UO.ManaChanged",
    "stamina": "UO.StaminaChanged",
}


class World:
    """It runs on the clock of `engine`, and sends its events to all of that engine's scripts."""

    def __init__(
        self,
        engine: tercet.Engine,
        plan: Plan,
        *,
        old: bool,
        trace: Callable[[str], object] | None = None,
    ) -> None:
        self.engine = engine
        self.plan = plan
        self.old = old
        """Whether commands behave as in Injection, where it differs from the modern engine."""
        self.trace = None if trace is None else Trace(trace)
        self.things = Things(plan.kinds)
        self.player = self.things.player
        self.containers = {kind.home for kind in plan.kinds.values()} | {"backpack"}
        self.journal = Journal(plan.journal)
        self.counts: Counter[str] = Counter()
        """How often each command has been given."""
        self.skill_locks: dict[str, int] = {}
        self.last_status = 0, Tile(0, 0, 0)
        """The serial of the creature whose status came last, and where it was then."""
        self.random = Random(engine.seed or 0)
        self._began = engine.now
        self._pending = 0
        self._streak = 0
        self._warnings: set[str] = set()
        self._last_command = self.nap_ends = 0.0
        self.client = Client(self)
        self.walker = Walker(self)
        self.gumps = Gumps(self)
        self.subs = Subs(self)
        self.server = Server(self)

    # Time

    @property
    def now(self) -> float:
        return self.engine.now - self._began

    @property
    def milliseconds(self) -> int:
        return min(int(round(self.now * 1000, 3)), GREATEST)

    def wait_for(self, ready: Callable[[], object], milliseconds: float) -> int:
        """Make the calling script wait until something is `ready`, and give 1, or else 0."""
        end = self.now + milliseconds / 1000
        while not ready():
            if (left := end - self.now) < _LEAST_REST:
                return 0
            tercet.charge(_POLL_STEPS)
            tercet.sleep(min(left, _POLL_SECONDS))
        return 1

    def later(self, seconds: float, happen: Callable[..., object], *args: Any) -> None:
        def arrive() -> None:
            self._pending -= 1
            happen(*args)

        self._pending += 1
        self.engine.call_later(seconds, arrive)

    def has_room(self) -> bool:
        return self._pending < MAX_PENDING

    def check_room(self) -> None:
        """Refuse a macro that asks faster than it is answered, for too long."""
        if not self.has_room():
            raise tercet.ScriptError(
                f"{MAX_PENDING:,} answers of the server are still on their way",
                "Wait for an answer before asking again",
            )

    def admit(self, command: str) -> float:
        """Count a command, and return how long to wait after it, so that no loop takes no time."""
        self.counts[command] += 1
        now = self.engine.now
        self._streak = self._streak + 1 if now - self._last_command < _LEAST_REST else 1
        pays = self._streak > _FREE_COMMANDS
        if pays:
            self._streak -= _COMMANDS_PER_NAP
            self.nap_ends = now + _NAP_SECONDS
        self._last_command = max(now, self.nap_ends)
        return _NAP_SECONDS * pays

    # Changes

    def note(self, text: str) -> None:
        if self.trace is not None:
            self.trace.note(self.now, text)

    def warn(self, text: str) -> None:
        """Tell the user, once, of a mistake that the game would let pass."""
        self.note(text)
        if text not in self._warnings and len(self._warnings) < _MAX_WARNINGS:
            self._warnings.add(text)
            with suppress(OSError):
                sys.stderr.write(f"warning: {text}\n")

    def write(
        self, text: str, source: Thing | None = None, spoken: bool = True, hue: int = 0
    ) -> None:
        """Add a line to the journal. One that its `source` has `spoken` starts with that name."""
        text = text[:MAX_LINE]
        if self.journal.ignores(text):
            return
        serial, name = (source.serial, source.kind.name) if source else (0, "")
        line = Line(text, name, serial, hue, self.milliseconds, spoken=spoken)
        self.journal.append(line)
        self.note(f"journal: {line}")
        self._tell("UO.JournalEntry", text, serial, name, hue)

    def set_stat(self, thing: Thing, stat: str, value: int) -> None:
        """Change a stat, as far as its bounds allow, and whatever follows from that."""
        least, most = bounds(stat)
        value = max(least, min(value, thing.most(stat) if stat in POOLS else most))
        previous = thing.stats.get(stat, 0)
        if stat == "life" and value and thing.stats["dead"]:
            return
        thing.stats[stat] = value
        if value == previous:
            return
        whose = "" if thing is self.player else f" of {thing}"
        self.note(f"{stat}{whose}: {previous} -> {value}")
        if thing is self.player and stat in POOLS:
            self._tell(_POOL_EVENTS[stat], value, previous)
        elif thing is self.player and stat == "online":
            self._tell("UO.ConnectionChanged", bool(value))
        elif thing is self.player and stat in ("x", "y"):
            self.server.shut_bank()
        if stat == "life" and not value:
            self.set_stat(thing, "dead", 1)
        elif stat == "dead":
            self.set_stat(thing, "life", 0 if value else 1)
            self.set_stat(thing, "poisoned", 0)
        for pool in POOLS:
            if thing.stats[pool] > thing.most(pool):
                self.set_stat(thing, pool, thing.most(pool))

    def take_status(self, creature: Thing) -> None:
        """Make a creature `laststatus`, unless it is gone."""
        if creature.amount:
            self.client.names["laststatus"] = creature.serial
            self.last_status = creature.serial, creature.tile()

    def _tell(self, event: str, *args: object) -> None:
        for script in self.engine.scripts:
            script.raise_event(event, *args)

    def close(self) -> None:
        """Finish the trace."""
        if self.trace is not None:
            self.trace.flush()
