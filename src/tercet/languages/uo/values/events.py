"""Events: those that a script declares and raises, and the five that the game sends."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any, ClassVar

from tercet.languages.uo.values.calls import call
from tercet.languages.uo.values.objects import describe
from tercet.languages.uo.values.program import Parameter, Procedure, Shape
from tercet.languages.uo.values.run import Run, run_of
from tercet.languages.uo.values.schedule import Schedule
from tercet.runtime import fast
from tercet.runtime.code import Env
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node
from tercet.runtime.kinds import INT, NONE, OBJECT
from tercet.runtime.primitive import primitive
from tercet.runtime.requests import Continuation, Outcome, then
from tercet.runtime.task import Task
from tercet.runtime.values import Value
from tercet.runtime.weak import WeakValues

MAX_HANDLERS = 4096
MAX_NESTED_RAISES = 16
MAX_QUEUED = 256
_MAX_PER_PASS = 16
_SECONDS_BETWEEN_PASSES = 0.025
_NO_HANDLERS: list[Procedure] = []
_event_keys = count()


class Event:
    __slots__ = ("__weakref__", "from_game", "key", "name", "parameters")

    def __init__(
        self, name: str, parameters: Sequence[Parameter], *, from_game: bool = False
    ) -> None:
        self.name = name
        self.key = next(_event_keys)
        """Stands for it in a run's table of handlers, where a fast path can look up a number."""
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


_declared: WeakValues[Event] = WeakValues()


def declared(name: str, parameters: tuple[Parameter, ...]) -> Event:
    """Equal declarations are one event, so that a restored subscription finds its program's."""
    event = _declared.get((name, parameters)) or Event(name, parameters)
    _declared[name, parameters] = _declared[event.key] = event
    return event


def with_key(key: int) -> Event | None:
    return _declared.get(key)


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


def _subscriptions(
    task: Task, event: Event, handler: Any
) -> tuple[dict[Any, list[Procedure]], Any]:
    """Return the table that holds the handlers of `event`, and its key there."""
    if type(handler) is not Procedure or not event.accepts(handler):
        found = f"`{handler.name}`" if type(handler) is Procedure else describe(handler)
        raise Fault(
            f"`{event.name}` cannot be handled by {found}",
            f"Give it `AddressOf` a Sub such as `{event.handler_header}`.",
        )
    if event.from_game:
        return run_of(task).scheduled().service(Inbox).handlers, event
    return run_of(task).handlers, event.key


@primitive("uo.add_handler", returns=NONE, steps=10)
def add_handler(task: Task, event: Event, handler: Any) -> None:
    table, key = _subscriptions(task, event, handler)
    handlers = table.get(key, [])
    if len(handlers) >= MAX_HANDLERS:
        raise Fault(
            f"`{event.name}` has {MAX_HANDLERS} handlers already",
            "Each `AddHandler` adds one, even the same again, until `RemoveHandler`.",
        )
    task.allocate_elements(len(handlers) + 1)
    # A raise that is under way goes on through the old list.
    table[key] = [*table.get(key, ()), handler]
    if event.from_game:
        run_of(task).scheduled().changed()


@primitive("uo.remove_handler", returns=NONE, steps=10)
def remove_handler(task: Task, event: Event, handler: Any) -> None:
    table, key = _subscriptions(task, event, handler)
    handlers = table.get(key, [])
    task.pay(len(handlers))
    for position in reversed(range(len(handlers))):
        if handlers[position].key == handler.key:
            handlers = table[key] = handlers[:position] + handlers[position + 1 :]
            break
    if event.from_game and not handlers:
        run_of(task).scheduled().service(Inbox).drop(event)


@primitive("uo.begin_raise", returns=OBJECT)
def begin_raise(task: Task, event: Event) -> list[Procedure]:
    """Give the handlers to call, in a list that never changes. `end_raise` must follow."""
    run = run_of(task)
    if run.raises >= MAX_NESTED_RAISES:
        raise Fault(
            f"Events are being raised more than {MAX_NESTED_RAISES} deep",
            f"Does a handler of `{event.name}` raise it again?",
        )
    run.raises += 1
    return run.handlers.get(event.key, _NO_HANDLERS)


def _fast_raises() -> tuple[Node, Node]:
    run = fast.expect(fast.task_state(), Run)
    return run, fast.expect(fast.field(run, "raises"), INT)


def _fast_begin(event: Node, *, handled: bool) -> Node:
    run, raises = _fast_raises()
    fast.require(raises < MAX_NESTED_RAISES)
    table = fast.expect(fast.field(run, "handlers"), dict)
    key = fast.expect(fast.field(event, "key"), INT)
    if handled:
        handlers = fast.expect(fast.lookup(table, key), list)
    else:
        fast.require(~fast.has_key(table, key))
        handlers = fast.constant(_NO_HANDLERS)
    fast.set_field(run, "raises", raises + 1)
    return handlers


for _handled in (True, False):
    begin_raise.case(Event)(partial(_fast_begin, handled=_handled))


@primitive("uo.end_raise", returns=NONE)
def end_raise(task: Task) -> None:
    run_of(task).raises -= 1


@end_raise.case()
def _() -> None:
    run, raises = _fast_raises()
    fast.set_field(run, "raises", raises - 1)


@primitive("uo.handler_at", returns=OBJECT | NONE)
def handler_at(handlers: list[Procedure], position: int) -> Procedure | None:
    return handlers[position] if position < len(handlers) else None


handler_at.case(list, INT)(lambda handlers, at: fast.expect(fast.item(handlers, at), Procedure))
handler_at.case(list, INT)(lambda handlers, at: fast.require(at >= fast.length(handlers)))
