"""Control that crosses blocks: `Finally` on every way out, and `On Error`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tercet.ir.builder import Builder
from tercet.ir.ops import Block, Constant, Variable
from tercet.runtime import basics
from tercet.runtime.kinds import NONE, UNSET
from tercet.runtime.values import MISSING

_RERAISE = 0


class Cleanup:
    """One `Finally`. It is emitted once, and `pending` says where to go on afterwards."""

    def __init__(self, pending: Variable) -> None:
        self.entry = Block()
        self.pending = pending
        self.exits: dict[tuple[Block, int], int] = {}


class Flow:
    def __init__(self, builder: Builder) -> None:
        self._b = builder
        self._regions: list[Cleanup | None] = []
        """One for each `Try`, `With` and `Using` block around the code being written."""
        self.resumption: Resumption | None = None
        self._guards = 0

    @property
    def depth(self) -> int:
        return len(self._regions)

    @property
    def has_cleanups(self) -> bool:
        return any(self._regions)

    @contextmanager
    def region(self, cleanup: Cleanup | None = None, *, guards: bool = True) -> Iterator[None]:
        """To `On Error`, a block that `guards` is part of one statement."""
        self._regions.append(cleanup)
        self._guards += guards
        yield
        self._guards -= guards
        self._regions.pop()

    def go(self, target: Block, depth: int) -> None:
        """Jump to a block that lies `depth` regions deep, through each cleanup on the way."""
        cleanup = next(filter(None, reversed(self._regions[depth:])), None)
        if cleanup is None:
            self._b.jump(target)
        else:
            self._enter(cleanup, target, depth)

    def _enter(self, cleanup: Cleanup, target: Block, depth: int) -> None:
        if self._b.open:
            number = cleanup.exits.setdefault((target, depth), len(cleanup.exits) + 1)
            self._b.move(cleanup.pending, Constant(number))
            self._b.jump(cleanup.entry)

    def finally_(
        self, body: Callable[[Cleanup], None], clean_up: Callable[[Cleanup], object]
    ) -> None:
        b = self._b
        outer, failed, done = b.handler, Block(), Block()
        cleanup = Cleanup(b.variable())
        b.handler = failed
        body(cleanup)
        self._enter(cleanup, done, self.depth)
        b.handler = outer
        error = b.catch(failed, passes_on=True)
        b.move(cleanup.pending, Constant(_RERAISE))
        b.place(cleanup.entry)
        with self.region():
            clean_up(cleanup)
        onward = [Block() for _ in range(len(cleanup.exits) + 1)]
        b.dispatch(cleanup.pending, onward)
        b.place(onward[_RERAISE])
        b.reraise(error)
        for (target, depth), number in cleanup.exits.items():
            b.place(onward[number])
            self.go(target, depth)
        b.place(done)

    def failing(self, cleanup: Cleanup) -> Variable:
        """Give the condition that an error is what has led to `cleanup`."""
        return self._b.apply(basics.int_less, cleanup.pending, Constant(_RERAISE + 1))

    @property
    def resumable(self) -> bool:
        return self.resumption is not None and not self._guards

    def point(self, behind: Block) -> None:
        """Start a statement, as `On Error` sees it. `Resume Next` leads from it to `behind`."""
        if self.resumption is not None and not self._guards:
            self.resumption.point(behind)

    def repeat(self, top: Block) -> None:
        """Jump back in a loop. An error that a timer raises there does not end the loop."""
        if self._b.open:
            self.point(top)
            self._b.jump(top)


class Resumption:
    """`On Error` for one procedure: a single handler, and a number for each statement."""

    def __init__(self, builder: Builder) -> None:
        self._b = b = builder
        self._mode = b.variable()
        """`MISSING` when off, `None` to resume next, or else the number of a label."""
        self._current, self._failed, self._chosen = b.variable(), b.variable(), b.variable()
        self._starts: list[Block] = []
        self._behinds: list[Block] = []
        self._labels: dict[Block, int] = {}
        self._handler, self._retry, self._skip = Block(), Block(), Block()
        self._outer = b.handler
        b.move(self._current, Constant(0))
        b.handler = self._handler

    def point(self, behind: Block) -> None:
        start = Block()
        self._b.place(start)
        self._b.move(self._current, Constant(len(self._starts)))
        self._starts.append(start)
        self._behinds.append(behind)

    def set_mode(self, label: Block | None, *, resumes: bool) -> None:
        if label is None:
            self._b.move(self._mode, Constant(None if resumes else MISSING))
        else:
            self._b.move(self._mode, Constant(self._labels.setdefault(label, len(self._labels))))

    def resume(self, *, behind: bool) -> Block:
        """Use up the record of the failed statement, and return where to go."""
        b = self._b
        hint = "Put `Return` before the handler's label, so that only an error leads there."
        b.move(
            self._chosen, b.require_set(self._failed, "`Resume` has no error to resume from", hint)
        )
        b.move(self._failed, Constant(MISSING))
        return self._skip if behind else self._retry

    def finish(self) -> None:
        """Emit the handler, once the body has been left."""
        b = self._b
        b.handler = self._outer
        off, on, onward, labelled = Block(), Block(), Block(), Block()
        error = b.catch(self._handler)
        b.test(self._mode, UNSET, off, on)
        b.place(off)
        b.reraise(error)
        b.place(on)
        b.test(self._mode, NONE, onward, labelled if self._labels else onward)
        if self._labels:
            b.place(labelled)
            b.move(self._failed, self._current)
            b.dispatch(self._mode, list(self._labels))
        b.place(onward)
        b.move(self._chosen, self._current)
        b.place(self._skip)
        b.dispatch(self._chosen, self._behinds)
        b.place(self._retry)
        b.dispatch(self._chosen, self._starts)
