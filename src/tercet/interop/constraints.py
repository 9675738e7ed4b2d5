"""What `Annotated` adds to a type: enforced, or else refused when it is registered."""

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any

import annotated_types as known

from tercet.errors import UsageError
from tercet.interop.marshal import Marshaller, describe
from tercet.interop.shapes import MismatchError, Shape, build
from tercet.runtime.task import Task

_BOUNDS: dict[type, tuple[str, str, Callable[[Any, Any], Any]]] = {
    known.Gt: ("gt", "above", operator.gt),
    known.Ge: ("ge", "at least", operator.ge),
    known.Lt: ("lt", "below", operator.lt),
    known.Le: ("le", "at most", operator.le),
    known.MultipleOf: ("multiple_of", "a multiple of", lambda value, of: value % of == 0),
    known.MinLen: ("min_length", "of length at least", lambda value, least: len(value) >= least),
    known.MaxLen: ("max_length", "of length at most", lambda value, most: len(value) <= most),
}


class Constrained(Shape):
    def __init__(self, inner: Shape, words: str, validate: Callable[[Any], Any]) -> None:
        """`validate` gives the value to use, or raises."""
        self.inner = inner
        self.wanted = f"{inner.wanted}, {words}"
        self._validate = validate

    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        taken = marshaller.checked(task, self.inner.take(task, marshaller, value))
        return build(task, describe(taken), self._validate, taken)

    def holds(self, value: Any) -> bool:
        if not self.inner.holds(value):
            return False
        try:
            self._validate(value)
        except (ValueError, TypeError, MismatchError):
            return False
        return True


def constrained(shape: Shape, annotation: Any, notes: Iterable[Any], owner: str) -> Shape:
    notes = [*_unpacked(notes)]
    if any(type(note).__module__.startswith("pydantic") for note in notes):
        import pydantic

        config = pydantic.ConfigDict(arbitrary_types_allowed=True)
        adapter: Any = pydantic.TypeAdapter(list[Annotated[annotation, *notes]], config=config)
        return Constrained(shape, "as its Field allows", lambda v: adapter.validate_python([v])[0])
    for note in notes:
        if type(note) in _BOUNDS:
            name, words, test = _BOUNDS[type(note)]
            bound = getattr(note, name)
            shape = Constrained(shape, f"{words} {bound}", _validator(test, bound))
        elif isinstance(note, known.Predicate):
            words = f"that passes `{getattr(note.func, '__name__', 'its test')}`"
            shape = Constrained(shape, words, _validator(note.func))
        elif not isinstance(note, str | known.DocInfo | known.Unit):
            raise UsageError(
                f"`{owner}` is annotated with {note!r}, which Tercet cannot enforce. Use the"
                " constraints of annotated-types or of pydantic, or check it in the function"
            )
    return shape


def _unpacked(notes: Iterable[Any]) -> Iterator[Any]:
    for note in notes:
        yield from _unpacked(note) if isinstance(note, known.GroupedMetadata) else (note,)


def _validator(test: Callable[..., Any], *bound: Any) -> Callable[[Any], Any]:
    def validate(value: Any) -> Any:
        if value is not None and not test(value, *bound):
            raise MismatchError(describe(value))
        return value

    return validate
