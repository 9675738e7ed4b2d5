"""A stable merge sort that asks a script's function for each comparison. It waits as plain data."""

from typing import Any

from tercet.languages.scscript.values.calls import call
from tercet.languages.scscript.values.operators import truth
from tercet.runtime.compiled import compiled
from tercet.runtime.requests import Outcome, then
from tercet.runtime.task import Task
from tercet.runtime.values import Value

_STEPS_PER_ELEMENT = 8


class Merging(Value):
    """Runs of `width` in `source` are merged in pairs into `merged`, until one run is left."""

    __slots__ = ("before", "end", "left", "merged", "middle", "right", "source", "width")

    def __init__(self, values: list[Any], before: Any) -> None:
        self.source = values
        self.before = before
        self.merged: list[Any] = []
        self.width = 1
        self.left = self.middle = self.right = self.end = 0


@compiled
def merge_on(task: Task, state: Merging) -> Outcome:
    """Go on to the next comparison, or give the sorted list."""
    size = len(state.source)
    while state.left == state.middle or state.right == state.end:
        task.charge(_STEPS_PER_ELEMENT)
        if state.left < state.middle:
            _move(state, False)
        elif state.right < state.end:
            _move(state, True)
        elif state.width >= size:
            return state.source
        elif state.end == size:
            task.allocate_elements(size)
            state.source, state.merged, state.width = state.merged, [], 2 * state.width
            state.left = state.middle = state.right = state.end = 0
        else:
            state.left = state.end
            state.middle = state.right = min(state.left + state.width, size)
            state.end = min(state.middle + state.width, size)
    pair = (state.source[state.right], state.source[state.left])
    return then(call(task, task.instance.env, state.before, pair), _answered, state)


@compiled
def _move(state: Merging, from_right: bool) -> None:
    state.merged.append(state.source[state.right if from_right else state.left])
    if from_right:
        state.right += 1
    else:
        state.left += 1


@compiled
def _answered(task: Task, right_first: Any, state: Merging) -> Outcome:
    task.charge(_STEPS_PER_ELEMENT)
    _move(state, truth.function(right_first))
    return merge_on(task, state)
