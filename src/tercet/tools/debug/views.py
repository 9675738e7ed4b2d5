"""What an editor sees of a stop: threads, frames, scopes and variables, each under a number."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from tercet.interop.objects import ExposedClass
from tercet.languages.prompting import Picture
from tercet.runtime.errors import Unwind
from tercet.runtime.host import HostObject
from tercet.runtime.values import MISSING, Cell, Closure, Record
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.inspection import Call, calls_in
from tercet.scheduler.instance import ScriptInstance
from tercet.source.text import clip
from tercet.tools.debug.evaluating import Evaluator
from tercet.tools.debug.frames import Holder, Scope
from tercet.tools.debug.protocol import Message, Refusal
from tercet.tools.debug.sources import Sources
from tercet.tools.debug.stops import Stop, calls_of, tape_of

_MAX_LISTED = 10_000
_MAX_SHOWN = 500
_STEP = re.compile(r'(?:^|\.)([^\W\d]\w*[$#]?)|(\[\d+\])|\["([\w .-]*)"\]')
_OWNER, _KEY, _VALUE = "tercetowner", "tercetkey", "tercetvalue"


class Thread(NamedTuple):
    fiber: Fiber
    job: int
    """0 for the fiber's own calls, or else which of those that it has set aside."""

    def calls(self) -> list[Call]:
        if not self.job:
            return calls_of(self.fiber)
        return [*calls_in([*self.fiber.instance.driver.suspended(self.fiber)][self.job - 1])]


def threads_of(instance: ScriptInstance) -> Iterator[tuple[tuple[int, int], Thread]]:
    """Yield each task that has begun, with a key that is the same in a replay."""
    for track in tape_of(instance).tracks.values() if instance.tape is not None else ():
        for job in range(1 + len([*instance.driver.suspended(track.fiber)])):
            yield (track.number, job), Thread(track.fiber, job)


class Member(NamedTuple):
    name: str
    value: Any
    path: str
    """What finds it again, if anything does."""
    owner: "Member | None" = None
    key: Any = None


class _Container(NamedTuple):
    frame: int | None
    members: Callable[[], Iterator[Member]]


class View:
    """Its numbers are good until the script goes on."""

    def __init__(self, stop: Stop, sources: Sources, evaluator: Evaluator, first: int) -> None:
        self._stop, self._sources, self._evaluator = stop, sources, evaluator
        self.last = first
        self._frames: dict[int, tuple[Thread, int]] = {}
        self._containers: dict[int, _Container] = {}

    def _number(self) -> int:
        self.last += 1
        return self.last

    def stack(self, thread: Thread | None, start: int, count: int) -> Message:
        frames = [call.frame for call in thread.calls()] if thread else []
        listed = []
        for at, frame in islice(enumerate(frames), start, start + (count or _MAX_LISTED)):
            assert thread is not None
            self._frames[number := self._number()] = thread, at
            listed.append({"id": number, "name": frame.function, **self._sources.place(frame.span)})
        return {"stackFrames": listed, "totalFrames": len(frames)}

    def _scope(self, frame: int | None) -> Scope:
        """It is made anew each time, as running anything may have changed the call."""
        stop = self._stop
        if frame is None:
            calls = calls_of(stop.fiber) if stop.fiber is not None else []
            return Scope(stop.instance, stop.fiber, calls[0] if calls else None)
        if frame not in self._frames:
            raise Refusal("That frame is gone")
        thread, at = self._frames[frame]
        return Scope(thread.fiber.instance, thread.fiber, thread.calls()[at])

    def scopes(self, frame: int) -> list[Message]:
        titles = ["Locals", *["Captures"] * bool(self._scope(frame).captures), "Globals"]
        return [
            {
                "name": title,
                "variablesReference": self._add(frame, partial(self._named, frame, title)),
                "expensive": False,
            }
            | ({"presentationHint": "locals"} if title == "Locals" else {})
            for title in titles
        ]

    def _named(self, frame: int | None, title: str) -> Iterator[Member]:
        scope = self._scope(frame)
        layers = {"Locals": scope.locals, "Captures": scope.captures, "Globals": scope.globals()}
        fold, hidden = scope.instance.language.fold, set[str]()
        for name, holders in layers.items():
            if name == title:
                break
            hidden.update(map(fold, holders))
        for name, holder in holders.items():
            value = scope.value(holder)
            declared = isinstance(value, Closure) and value.routine.name == name
            if value is not MISSING and not (declared and title == "Globals"):
                yield Member(name, value, "" if fold(name) in hidden else name)

    def _add(self, frame: int | None, members: Callable[[], Iterator[Member]]) -> int:
        self._containers[number := self._number()] = _Container(frame, members)
        return number

    def _container(self, reference: int) -> _Container:
        if reference not in self._containers:
            raise Refusal("That variable is gone")
        return self._containers[reference]

    def variables(self, reference: int, start: int, count: int) -> list[Message]:
        frame, members = self._container(reference)
        scope = self._scope(frame)
        return [
            {"name": each.name, **self._described(frame, scope, each)}
            | ({"evaluateName": each.path} if each.path else {})
            for each in islice(members(), start, start + min(count or _MAX_LISTED, _MAX_LISTED))
        ]

    def _described(self, frame: int | None, scope: Scope, member: Member) -> Message:
        language, value = scope.instance.language, member.value
        try:
            text = Picture(scope.task, language).of(value, 0)
            plain = language.members(scope.task, value)
        except Unwind:
            text, plain = f"<{getattr(value, 'type_name', 'value')}>", None
        described: Message = {"value": clip(text, _MAX_SHOWN), "variablesReference": 0}
        attributes = isinstance(plain, HostObject) and not self._stop.past
        if attributes or (isinstance(plain, list | dict) and plain):
            described["variablesReference"] = self._add(frame, partial(_members, scope, member))
            if isinstance(plain, list):
                described["indexedVariables"] = len(plain)
        return described

    def evaluate(self, frame: int | None, text: str, *, console: bool) -> Message:
        scope = self._scope(frame)
        if (found := self._look_up(frame, scope, text)) is None:
            self._stop.changed = True
            value = (self._evaluator.run if console else self._evaluator.value)(scope, text)
            if value is MISSING:
                return {"value": "", "variablesReference": 0}
            found = Member(text, value, "")
        return self._described(frame, scope, found)

    def _look_up(self, frame: int | None, scope: Scope, text: str) -> Member | None:
        """Find a variable or a field without running anything. That reaches private fields too."""
        steps = [*_STEP.finditer(text := text.strip())]
        if not steps or "".join(step[0] for step in steps) != text or not steps[0][1]:
            return None
        titles, fold, found = ("Locals", "Captures", "Globals"), scope.instance.language.fold, None
        members = (each for title in titles for each in self._named(frame, title))
        for step in steps:
            name = step[step.lastindex or 0]
            alike = (each for each in members if fold(each.name) == fold(name) or not step[1])
            same = str.lower if step[1] else str
            if (found := next((it for it in alike if same(it.name) == same(name)), None)) is None:
                return None
            members = (each for each in islice(_members(scope, found), _MAX_LISTED))
        return found

    def assign(self, frame: int | None, path: str, value: str) -> Message:
        self._store(frame, self._look_up(frame, self._scope(frame), path) or path, value, {})
        return self.evaluate(frame, path, console=False)

    def assign_member(self, reference: int, name: str, value: str) -> Message:
        frame, members = self._container(reference)
        if (member := next((each for each in members() if each.name == name), None)) is None:
            raise Refusal(f"There is no `{name}` here")
        self._store(frame, member, value, {})
        stored = next(each for each in members() if each.name == name)
        return self._described(frame, self._scope(frame), stored)

    def _store(
        self, frame: int | None, target: Member | str, value: str, given: dict[str, Any]
    ) -> None:
        """Run an assignment. `value` may name what is `given`."""
        if self._stop.past:
            raise Refusal("The past cannot be changed")
        self._stop.changed = True
        owner = None if isinstance(target, str) else target.owner
        path = target if isinstance(target, str) else target.path
        if owner is not None and isinstance(target, Member):
            given = given | {_OWNER: owner.value, _KEY: target.key}
            field = _is_field(target.key, owner.value)
            path = f"{_OWNER}.{target.key}" if field else f"{_OWNER}[{_KEY}]"
        if not path:
            raise Refusal("A variable of the same name hides this one here")
        scope, cells = self._scope(frame), {name: Cell(it) for name, it in given.items()}
        scope.locals |= {name: Holder(cell, id) for name, cell in cells.items()}
        if owner is not None and isinstance(target, Member) and type(target.key) is int:
            cells[_KEY].value = scope.instance.language.from_host(scope.task, target.key)
        self._evaluator.run(scope, f"{path} = {value}")
        # Storing to a field of a value that never changes has made another.
        if owner is not None and cells[_OWNER].value is not owner.value:
            self._store(frame, owner, _VALUE, {_VALUE: cells[_OWNER].value})


def _members(scope: Scope, owner: Member) -> Iterator[Member]:
    plain = scope.instance.language.members(scope.task, owner.value)
    pairs: Any = enumerate(plain) if isinstance(plain, list) else ()
    if isinstance(plain, dict):
        pairs = plain.items()
    elif isinstance(plain, HostObject) and not tape_of(scope.instance).replaying:
        pairs = _attributes(scope, plain)
    for key, value in pairs:
        name = f"[{key}]" if type(key) is int else str(key)
        step = (
            f".{key}" if _is_field(key, owner.value) else name if type(key) is int else f'["{key}"]'
        )
        path = owner.path + step if owner.path and _STEP.fullmatch(step) else ""
        yield Member(name, value, path, owner, key)


def _is_field(key: Any, owner: Any) -> bool:
    word = type(owner) is dict and type(key) is str and key.isidentifier()
    return word or isinstance(owner, Record | HostObject)


def _attributes(scope: Scope, owner: HostObject) -> Iterator[tuple[str, Any]]:
    assert isinstance(owner.exposed, ExposedClass)
    for name in owner.exposed.labels:
        try:
            present = scope.task.call_host(name, getattr, owner.target, name)
            yield name, scope.instance.marshaller.give(scope.task, present)
        except Unwind as failure:
            yield name, f"<{failure}>"
