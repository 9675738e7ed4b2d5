"""The subs of a macro that run side by side, and what each has to itself."""

import os
from contextvars import ContextVar
from typing import TYPE_CHECKING

import tercet
from tercet.hosts.ultima.client import Cursor, Results, check_room
from tercet.hosts.ultima.journal import Selection

if TYPE_CHECKING:
    from tercet.hosts.ultima.gumps import Gump
    from tercet.hosts.ultima.world import World

MAX_SUBS = 64


class Sub:
    """One run of a sub, with all that it calls."""

    def __init__(self) -> None:
        self.task: tercet.Task | None = None
        self.name = self.file = ""
        self.title = ""
        """Its name, unless a script has given it another to show."""
        self.results = Results()
        self.selection = Selection()
        self.gump: Gump | None = None
        self.ignored_gumps: set[tuple[str, int]] = set()
        """Each is `id` or `serial`, and that number."""
        self.silent = False
        self.pairs: dict[str, tuple[str, str | int | float]] = {}
        """The names and values of `UO.GListSet`, by the name in any case."""
        self.cursor: Cursor | None = None
        """The last that it has raised in the client."""


# A task keeps the context in which it was started, so this tells a command which sub gave it.
_CALLER: ContextVar[Sub] = ContextVar("caller")


class Subs:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._subs: list[Sub] = []
        self._first = Sub()
        """Stands for every task that the host has started."""

    @property
    def own(self) -> Sub:
        """The sub that gives this command. In Injection, all have the state of one."""
        return self._first if self._world.old else _CALLER.get(self._first)

    def running(self) -> list[Sub]:
        """Return them in the order in which they were started."""
        for sub in [sub for sub in self._subs if sub.task is None or sub.task.done]:
            self._subs.remove(sub)
            # The answers that it has left queued keep it from being freed.
            if sub is not self._first:
                sub.pairs, sub.results = {}, Results()
        return list(self._subs)

    def count_pairs(self) -> int:
        return sum(len(sub.pairs) for sub in {self._first, *self.running()})

    def start(self, name: str) -> None:
        # Or else a chain of subs, each started by the last, would outrun every nap.
        if (left := self._world.nap_ends - self._world.engine.now) > 0:
            tercet.sleep(left)
        check_room(self.running(), MAX_SUBS, f"{MAX_SUBS} running subs")
        sub = Sub()
        token = _CALLER.set(sub)
        try:
            self._add(sub, name, tercet.current_script().start(name))
        except tercet.ScriptError as error:
            raise tercet.ScriptError(error.message, error.hint) from None
        finally:
            _CALLER.reset(token)

    def adopt(self, name: str, task: tercet.Task) -> None:
        """Let `terminate` find a sub that the host has started."""
        self._add(self._first if self._first.task is None else Sub(), name, task)

    def _add(self, sub: Sub, name: str, task: tercet.Task) -> None:
        sub.task, sub.name, sub.file = task, name.casefold(), os.path.basename(task.script.name)
        spellings = (each for each in task.script.functions if each.casefold() == sub.name)
        sub.title = next(spellings, name)
        self._subs.append(sub)

    def means(self, key: str, name: str, file: str) -> bool:
        """Return whether `key`, which is a name or `FILE::NAME`, means that sub of that file."""
        path, _, wanted = key.casefold().rpartition("::")
        last = path.replace("\\", "/").rpartition("/")[2]
        in_file = self._world.old or last in ("", os.path.basename(file).casefold())
        return in_file and wanted == name.casefold()

    def terminate(self, key: str) -> None:
        """With no name, stop the sub that was started last."""
        world, running = self._world, self.running()
        if key.casefold() == "all":
            world.client.answers.clear()
            world.gumps.forget(lambda _: True)
            self.stop(running)
        elif key:
            if not world.old:
                world.gumps.forget(lambda sub: self.means(key, sub.name, sub.file))
            self.stop([sub for sub in running if self.means(key, sub.name, sub.file)])
        else:
            self.stop(running[-1:])

    def stop(self, subs: list[Sub]) -> None:
        world = self._world
        if not world.old:
            world.gumps.forget(subs.__contains__)
            others = [each for each in world.client.answers if each[1] not in subs]
            world.client.answers.clear()
            world.client.answers += others
            if any(sub.cursor is world.client.cursor for sub in subs):
                world.client.cursor = None
        for sub in subs:
            assert sub.task is not None
            sub.task.cancel()
        # A sub that has ended itself finds out when its limits are looked at.
        tercet.charge(0)
