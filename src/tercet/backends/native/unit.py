"""What LLVM is given at one go: one version of a function, and the versions that it calls."""

import ctypes
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from tercet.backends.native import layout
from tercet.backends.native.abi import ARGUMENT_BYTES, COMMON, RESULT, Flags, parameters
from tercet.backends.native.calls import argument_array, passed
from tercet.backends.native.cases import DECLARATIONS
from tercet.backends.native.emitter import METADATA
from tercet.backends.native.function import FunctionWriter
from tercet.backends.native.heap import REFERENCE, Heap
from tercet.ir.ops import Charge, Function
from tercet.passes.forecast import EVERYTHING, Forecast, Point
from tercet.passes.liveness import Live
from tercet.runtime.code import Env, Routine, Site
from tercet.runtime.kinds import ANY, FLOAT, INT, NUMBER, Kind, within
from tercet.runtime.task import Task

FROM_PYTHON = "from_python"
FROM_MACHINE_CODE = "from_machine_code"

# Arguments wait on the C stack.
_MAX_ARGUMENTS = 2048
# LLVM takes about a millisecond an op, and more than that in a long function.
_MAX_CALLEE_OPS = 1200
_MAX_PLAIN_CALLEE_OPS = 200
_MAX_LOOPING_CALLEE_OPS = 50
_MAX_UNROLLED_OPS = 40
_HURRIED_OPS = 1500
_MAX_VERSIONS = 3


class Version(NamedTuple):
    """A function entered at `block`, for values of certain kinds.

    At block 0 they are its arguments. At the start of a loop they are its live variables, which
    come in a list that it empties; such a version may give a handover in place of a result.
    """

    function: Function
    block: int
    kinds: tuple[Kind, ...]
    inlined: bool = False
    """Whether it is the copy that a small recursive function has inside itself."""

    @property
    def taken(self) -> tuple[Kind, ...]:
        """The kinds of the arguments of its machine code."""
        return (REFERENCE,) if self.block else self.kinds


class Program(Protocol):
    """What a unit needs to know of the program around it."""

    routines: Sequence[Routine]
    functions: list[Function]
    strings: dict[str, str]
    """One object for each constant string, so that machine code can compare them by address."""

    def live(self, function: Function) -> Live | None:
        """Prepare `function`, and return its liveness, unless it is too large to analyse."""

    def forecast(self, function: Function, *, guessing: bool) -> Forecast | None:
        """Return what to expect of `function`, unless it has not been seen to run."""


class Owner(Protocol):
    """What the code of a unit calls when it cannot go on by itself."""

    def declined(self, task: Task, env: Env, *args: Any) -> Any:
        """Make a call with arguments of kinds that the unit's root does not take."""

    def packer(self, point: Point) -> Callable[..., Any]:
        """Return a function that makes a handover of the values that are live at `point`."""

    def finish(self, task: Task, env: Env, handover: Any) -> Any:
        """Run the rest of a call, and return its result."""


def size_of(function: Function) -> int:
    return sum(len(block.ops) for block in function.blocks)


def can_compile(function: Function, live: Live | None) -> bool:
    widest = max(len(op.args) for block in function.blocks for op in block.ops)
    return live is not None and (
        max(widest, len(function.parameters), *map(len, live)) <= _MAX_ARGUMENTS
    )


def widened(kind: Kind) -> Kind:
    """Return the least kind that holds `kind` and is worth a version of its own."""
    return next(wide for wide in (INT, FLOAT, NUMBER, REFERENCE, ANY) if within(kind, wide))


class Unit:
    def __init__(
        self,
        program: Program,
        owner: Owner,
        support: Mapping[str, int],
        root: Version,
        guessing: bool,
    ) -> None:
        self.program = program
        self.routines = program.routines
        self.owner = owner
        self.support = support
        self.root = root
        self.guessing = guessing
        self.retired = ctypes.c_int64(0)
        self.forecasts: dict[Function, Forecast | None] = {}
        self.hurried = self._size(root.function) > _HURRIED_OPS
        """Whether it is so large that compiling soon matters more than running fast."""
        self.definitions: list[str] = []
        self.kept: list[object] = [self.retired]
        self.symbols = {root: "@v0"}
        self._waiting = [root]
        self._budget = 0 if self.hurried else _MAX_CALLEE_OPS
        self._constants = 0

    def write(self) -> Iterator[None]:
        """Write the unit a block at a time, so that the caller can spread the work out."""
        while self._waiting:
            version = self._waiting.pop(0)
            yield from FunctionWriter(self, version).write(self.symbols[version])
        self._write_entries()

    def text(self) -> str:
        return "\n".join([*self.definitions, DECLARATIONS, METADATA])

    # For the function writers

    def live(self, function: Function) -> Live:
        live = self.program.live(function)
        assert live is not None
        return live

    def reads_closure(self, function: Function) -> bool:
        live = self.program.live(function)
        return live is None or function.parameters[0] in live[0]

    def version(
        self, caller: Version, function: Function, kinds: Sequence[Kind]
    ) -> tuple[str, tuple[Kind, ...]] | None:
        """Return the symbol and kinds of a version for such arguments, if the unit can have one."""
        version = Version(function, 0, tuple(map(widened, kinds)))
        others = [
            v for v in self.symbols if v.function is function and not v.block and not v.inlined
        ]
        if version not in self.symbols and len(others) >= _MAX_VERSIONS:
            version = version._replace(kinds=(ANY,) * len(kinds))
        # LLVM never inlines recursion, though one level of it spares half the calls or more.
        if version == caller and self.guessing and self._size(function) <= _MAX_UNROLLED_OPS:
            version = version._replace(inlined=True)
        if version not in self.symbols:
            if not self._can_include(function):
                fitting = (v for v in others if all(map(within, kinds, v.kinds)))
                return next(((self.symbols[v], v.kinds) for v in fitting), None)
            self._budget -= self._size(function)
            self.symbols[version] = f"@v{len(self.symbols)}"
            self._waiting.append(version)
        return self.symbols[version], version.kinds

    def forecast(self, function: Function) -> Forecast:
        if function not in self.forecasts:
            self.forecasts[function] = self.program.forecast(function, guessing=self.guessing)
        return self.forecasts[function] or EVERYTHING

    def _size(self, function: Function) -> int:
        forecast = self.forecast(function)
        return forecast.size if forecast.guessing else size_of(function)

    def _can_include(self, function: Function) -> bool:
        forecast = self.forecast(function)
        if self.forecasts[function] is None or not can_compile(
            function, self.program.live(function)
        ):
            return False
        size = self._size(function)
        if self.guessing and function is not self.root.function:
            # A call costs little beside a long body, and a copy could go out of date on its own.
            loops = any(isinstance(block.ops[0], Charge) for block in function.blocks[1:])
            if size > (_MAX_LOOPING_CALLEE_OPS if loops else _MAX_PLAIN_CALLEE_OPS):
                return False
        return size <= self._budget and forecast.expects(function.blocks[0].ops[0])

    def shared(self, value: object) -> object:
        return self.program.strings.setdefault(value, value) if type(value) is str else value

    def keep(self, value: object) -> int:
        value = self.shared(value)
        self.kept.append(value)
        return id(value)

    def callee(
        self, function: object, site: Site | None, count: int, kind: Kind, flags: Flags
    ) -> str:
        words = (self.keep(function), self.keep(site), count, kind, int(flags))
        fields = ", ".join(f"i64 {word}" for word in words)
        return self._global(f"constant [{len(words)} x i64] [{fields}]")

    def new_hint(self) -> str:
        return self._global("global i64 0")

    def _global(self, definition: str) -> str:
        self._constants += 1
        self.definitions.append(f"@g{self._constants} = private {definition}")
        return f"ptrtoint (ptr @g{self._constants} to i64)"

    # The ways in

    def _write_entries(self) -> None:
        kinds = self.root.taken
        out = Heap(self.support, self.keep)
        decline = out.label()
        words = []
        for position, kind in enumerate(kinds):
            offset = position * ARGUMENT_BYTES
            tag, payload = (out.load("%argv", offset + at, "") for at in (0, layout.WORD))
            words += passed(out, out.expect(out.unpacked(tag, payload, ANY), kind, decline), kind)
        out.end(f"ret {RESULT} {out.call('@v0', *COMMON, *words, gives=RESULT)}")
        out.place(decline)
        callee = self.callee(self.owner.declined, None, len(kinds), ANY, Flags.SCRIPT)
        out.end(f"ret {RESULT} {out.support('apply', *COMMON, callee, '%argv', gives=RESULT)}")
        header = f"{RESULT} @{FROM_MACHINE_CODE}({parameters(*COMMON, '%argv')}) nounwind"
        self.definitions.append(out.definition(header))

        out = Heap(self.support, self.keep)
        argument_array(out, len(kinds))
        function = out.let(f"ptrtoint ptr @{FROM_MACHINE_CODE} to i64")
        out.end(f"ret i64 {out.support('enter', function, '%args', len(kinds), '%argv')}")
        header = f"i64 @{FROM_PYTHON}({parameters('%self', '%args', '%count')}) nounwind"
        self.definitions.append(out.definition(header))
