"""Events: those that a script declares and raises, and the five that the game sends."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

from tercet.languages.uo.values.calls import call
from tercet.languages.uo.values.objects import describe
from tercet.languages.uo.values.program import Parameter, Procedure, Shape
from tercet.languages.uo.values.run import Run, run_of
from tercet.languages.uo.values.schedule import Schedule
from tercet.runtime.code import Env
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import NONE
from tercet.runtime.primitive import primitive
from tercet.runtime.requests import Continuation, Deferred, Outcome, then
from tercet.runtime.task import ELEMENT_BYTES, Task
from tercet.runtime.values import Value

MAX_HANDLERS = 4096
MAX_NESTED_RAISES = 16
MAX_QUEUED = 256
_MAX_PER_PASS = 16
_SECONDS_BETWEEN_PASSES = 0.025


class Event:
    __slots__ = ("from_game", "name", "parameters")

    def __init__(
        self, name: str, parameters: Sequence[Parameter], *, from_game: bool = False
    ) -> None:
        self.name = name
        self.parameters = tuple(parameters)
        self.from_game = from_game

    def accepts(self, handler: Procedure) -> bool:
        """Whether `handler` is a Sub with the same types and ways of passing, and no extras."""
        theirs, mine = ([each[1:] for each in owner.parameters] for owner in (handler, self))
        return not handler.is_function and theirs == mine

    @property
    def handler_header(self) -> str:
        """Return the first line of a Sub that could handle it."""
        spelt = (
            f"{'ByRef' if p.by_ref else 'ByVal'} {p.name}"
            + ("" if p.type == "variant" else f" As {p.type[0].upper()}{p.type[1:]}")
            for p in self.parameters
        )
        return f"Sub On{self.name.rpartition('.')[2]}({', '.join(spelt)})"

    def __repr__(self) -> str:
        return f"Event {self.name}"


def _game_event(name: str, /, **types: str) -> tuple[str, Event]:
    parameters = [Parameter(*pair) for pair in types.items()]
    return name.lower(), Event(name, parameters, from_game=True)


GAME_EVENTS = dict(
    [
        _game_event(
            "UO.JournalEntry", text="string", serial="integer", name="string", hue="integer"
        ),
        _game_event("UO.HitPointsChanged", current="integer", previous="integer"),
        _game_event("UO.ManaChanged", current="integer", previous="integer"),
        _game_event("UO.StaminaChanged", current="integer", previous="integer"),
        _game_event("UO.ConnectionChanged", online="boolean"),
    ]
)


class Inbox(Value):
    """The subscriptions of one run to the game's events, and the messages that wait for them."""

    __slots__ = ("handlers", "next_pass", "queues", "schedule")
    rank: ClassVar[int] = 1

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.handlers: dict[Event, list[Procedure]] = {}
        self.queues: dict[Event, list[tuple[Any, ...]]] = {}
        self.next_pass = -math.inf

    def post(self, event: Event, args: Sequence[Any]) -> None:
        if event in self.handlers:
            queue = self.queues.setdefault(event, [])
            # The one message past the limit marks the overflow.
            if len(queue) <= MAX_QUEUED:
                queue.append(tuple(args))
            self.schedule.changed()

    def drop(self, event: Event) -> None:
        self.handlers.pop(event, None)
        self.queues.pop(event, None)

    def due(self) -> float | None:
        return self.next_pass if self.queues else math.inf if self.handlers else None

    def serve(self, task: Task) -> Outcome:
        self.next_pass = self.schedule.now() + _SECONDS_BETWEEN_PASSES
        return self._serve_next(task, None, list(self.queues))

    def _serve_next(self, task: Task, _: None, events: list[Event]) -> Outcome:
        if not events:
            return None
        event = events.pop(0)
        delivery = then(None, self._deliver, event, _MAX_PER_PASS)
        return then(
            Continuation(delivery, (event,), on_fault=self._failed), self._serve_next, events
        )

    def _failed(self, task: Task, fault: Fault, event: Event) -> None:
        self.drop(event)
        raise fault

    def _deliver(self, task: Task, _: None, event: Event, most: int) -> Outcome:
        queue = self.queues.get(event)
        if queue is None or not most:
            return None
        if len(queue) > MAX_QUEUED:
            raise Fault(
                f"More than {MAX_QUEUED} messages of `{event.name}` were waiting, "
                "so its handlers were removed",
                "Keep handlers short, and use `AddHandler` again after this error.",
            )
        args = queue.pop(0)
        if not queue:
            del self.queues[event]
        handlers = self.handlers[event][::-1]
        notified = _notify(task, None, self.schedule.interrupted(), handlers, args)
        return then(notified, self._deliver, event, most - 1)

    def close(self) -> None:
        self.handlers, self.queues = {}, {}


def _notify(
    task: Task, _: Any, env: Env, handlers: list[Procedure], args: Sequence[Any]
) -> Outcome:
    """Call each of `handlers`, which it uses up from the end."""
    if not handlers:
        return None
    task.charge(20)
    called = call(task, env, handlers.pop(), Shape(len(args)), *args)
    return Continuation(called, (env, handlers, args), _notify)


def _subscriptions(task: Task, event: Event, handler: Any) -> dict[Event, list[Procedure]]:
    if type(handler) is not Procedure or not event.accepts(handler):
        found = f"`{handler.name}`" if type(handler) is Procedure else describe(handler)
        raise Fault(
            f"`{event.name}` cannot be handled by {found}",
            f"Give it `AddressOf` a Sub such as `{event.handler_header}`.",
        )
    if event.from_game:
        return run_of(task).scheduled().service(Inbox).handlers
    return run_of(task).handlers


@primitive("uo.add_handler", returns=NONE, steps=10)
def add_handler(task: Task, event: Event, handler: Any) -> None:
    handlers = _subscriptions(task, event, handler).setdefault(event, [])
    if len(handlers) >= MAX_HANDLERS:
        raise Fault(
            f"`{event.name}` has {MAX_HANDLERS} handlers already",
            "Each `AddHandler` adds one, even the same again, until `RemoveHandler`.",
        )
    task.allocate(ELEMENT_BYTES)
    handlers.append(handler)
    if event.from_game:
        run_of(task).scheduled().changed()


@primitive("uo.remove_handler", returns=NONE, steps=10)
def remove_handler(task: Task, event: Event, handler: Any) -> None:
    handlers = _subscriptions(task, event, handler).get(event, [])
    task.pay(len(handlers))
    for position in reversed(range(len(handlers))):
        if handlers[position].key == handler.key:
            del handlers[position]
            break
    if event.from_game and not handlers:
        run_of(task).scheduled().service(Inbox).drop(event)


@primitive("uo.raise_event", returns=NONE)
def raise_event(task: Task, env: Env, event: Event, *args: Any) -> Outcome:
    """Call the handlers. The argument for each `ByRef` parameter is a `Cell`, which they share."""
    run = run_of(task)
    if run.raises >= MAX_NESTED_RAISES:
        raise Fault(
            f"Events are being raised more than {MAX_NESTED_RAISES} deep",
            f"Does a handler of `{event.name}` raise it again?",
        )
    handlers = run.handlers.get(event, [])[::-1]
    run.raises += 1
    notified = Deferred(_notify, None, env, handlers, args)
    return Continuation(notified, (run, run.raises - 1), cleanup=_restore_raises)


def _restore_raises(task: Task, run: Run, raises: int) -> None:
    run.raises = raises
