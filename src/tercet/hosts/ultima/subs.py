"""The subs of a macro that run side by side."""

from typing import TYPE_CHECKING

import tercet
from tercet.hosts.ultima.client import check_room

if TYPE_CHECKING:
    from tercet.hosts.ultima.world import World

MAX_SUBS = 64


class Subs:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._subs: dict[tercet.Task, str] = {}

    def start(self, name: str) -> None:
        # Or else a chain of subs, each started by the last, would outrun every nap.
        if (left := self._world.nap_ends - self._world.engine.now) > 0:
            tercet.sleep(left)
        self._subs = {task: sub for task, sub in self._subs.items() if not task.done}
        check_room(self._subs, MAX_SUBS, f"{MAX_SUBS} running subs")
        try:
            self.adopt(name, tercet.current_script().start(name))
        except tercet.ScriptError as error:
            raise tercet.ScriptError(error.message, error.hint) from None

    def adopt(self, name: str, task: tercet.Task) -> None:
        """Let `terminate` find a sub that the host has started."""
        self._subs[task] = name.casefold()

    def terminate(self, name: str) -> None:
        """With no name, stop the sub that was started last."""
        running, name = [task for task in self._subs if not task.done], name.casefold()
        if name == "all":
            self._world.client.answers.clear()
            self._world.gumps.forget()
        named = [task for task in running if name.rpartition("::")[2] in (self._subs[task], "all")]
        for task in named if name else running[-1:]:
            task.cancel()
        # A sub that has ended itself finds out when its limits are looked at.
        tercet.charge(0)
