"""A run: one call by the host, with its own globals and all that must end when it does."""

from typing import TYPE_CHECKING, Any

from tercet.languages.uo.values.schedule import Schedule
from tercet.runtime.code import Env
from tercet.runtime.compiled import compiled
from tercet.runtime.requests import Outcome, then
from tercet.runtime.task import Task
from tercet.runtime.values import Cell, Value

if TYPE_CHECKING:
    from tercet.languages.uo.values.resources import Resource

# Unless the clock is real, a loop that does nothing but look at the time would wait for ever.
_LOOKS_PER_NAP = 1000
_NAP_SECONDS = 0.01


class Generator(Value):
    """The state of `Rnd`, from which its last value follows."""

    __slots__ = ("state",)

    def __init__(self, state: int) -> None:
        self.state = state

    @classmethod
    def seeded(cls, seed: int) -> "Generator":
        """Scatter the bits of `seed` as SplitMix64 does, so that near seeds start far apart."""
        state = (seed + 0x9E3779B97F4A7C15) % 2**64
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
        return cls((state ^ state >> 31) - 2**63)


class ScriptState(Value):
    """What outlives a run. It is `Instance.state`."""

    __slots__ = ("at_prompt", "generator", "runs", "shared", "writers")

    def __init__(self) -> None:
        self.at_prompt = False
        self.runs: dict[Run, None] = {}
        self.shared: Env | None = None
        """The globals of the runs that handle the host's events, once there has been one."""
        self.writers: tuple[Any, ...] = ()
        """The files that were last opened for writing, oldest first."""
        self.generator: Generator | None = None


class Run(Value):
    """It is `Task.state`. Most runs need no schedule and no resources, so those come when asked."""

    __slots__ = (
        "env", "handlers", "initialising", "looks", "raises", "resources", "schedule", "task",
        "tie",
    )  # fmt: skip

    @compiled
    def __init__(self, task: Task, env: Env, handlers: dict[Any, list[Any]] | None = None) -> None:
        self.handlers = {} if handlers is None else handlers
        """The subscribers of each event that the script declares."""
        self.task = task
        self.env = env
        """The globals of the entry procedure. Each Async task has its own."""
        self.initialising = False
        self.raises = 0
        self.looks = 0
        self.schedule: Schedule | None = None
        self.resources: dict[Resource, None] | None = None
        self.tie: Cell | None = None

    def token(self) -> Cell:
        """Return a cell that holds this run until it ends."""
        if self.tie is None:
            self.tie = Cell(self)
        return self.tie

    @compiled
    def scheduled(self) -> Schedule:
        if self.schedule is None:
            self.schedule = Schedule(self.task, self.env)
        return self.schedule

    @compiled
    def now(self) -> float:
        return self.task.instance.now() if self.schedule is None else self.schedule.now()

    @compiled
    def wait(self, seconds: float) -> Outcome:
        """Let time pass, serving timers, game events and Async tasks meanwhile."""
        if seconds:
            self.looks = 0
        if self.schedule is None:
            return self.task.instance.sleep(self.task, seconds)
        return self.schedule.wait(seconds)

    def look(self) -> Outcome:
        """Note that the script has asked what only time can change. Return a nap, or `None`."""
        self.looks += 1
        instance = self.task.instance
        if self.looks >= _LOOKS_PER_NAP and not instance.clock.real:
            self.looks = 0
            nap = instance.sleep(self.task, self.now() + _NAP_SECONDS - instance.now())
            return nap if self.schedule is None else then(nap, self.schedule.serve)
        return None

    @compiled
    def close(self) -> None:
        if self.tie is not None:
            self.tie.value = None
        if self.schedule is not None:
            self.schedule.close()
        while self.resources:
            self.resources.popitem()[0].abandon(self.task)


@compiled
def run_of(task: Task) -> Run:
    run: Run = task.state
    return run


@compiled
def fork(task: Task, env: Env) -> Env:
    """Return globals that share the fields of modules with `env`, and copy its other variables."""
    while env.successor is not None:
        env = env.successor
    shared, cells, at = env.code.info.shared, [*env.cells], 0
    task.allocate_elements(3 * len(cells))
    while at < len(cells):
        if at not in shared:
            cell: Cell = cells[at]
            cells[at] = Cell(cell.value)
        at += 1
    return Env(env.code, cells)
