"""What LLVM is given at one go: one version of a function, and the versions that it calls."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Protocol

from tercet.ir.ops import Charge, Op
from tercet.machine.codegen import layout
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import REFERENCE
from tercet.machine.codegen.linking import SUPPORT, module_text
from tercet.machine.instructions import Body
from tercet.machine.native.encoding import NativeBody
from tercet.machine.optimiser.profile import Profile
from tercet.runtime.code import Routine
from tercet.runtime.kinds import ANY, FLOAT, INT, NUMBER, Kind, within

# Each live variable takes room on the C stack, and code at every exit.
_MAX_WIDTH = 200
# These count the primitives and calls that have run. LLVM takes up to 2 ms for each.
_MAX_CALLEES_SIZE = 500
_MAX_PLAIN_CALLEE_SIZE = 120
_MAX_LOOPING_CALLEE_SIZE = 30
_MAX_UNROLLED_SIZE = 20
_MAX_VERSIONS = 3
_MAX_COST = 40_000
"""In lines of LLVM's text. It takes a second for so many, and three for the worst."""


class TooCostlyError(Exception):
    """A unit has grown past what LLVM may be given."""


class Version(NamedTuple):
    """A function entered at `block`, for values of certain kinds.

    At block 0 they are its arguments. At the start of a loop they are its live variables.
    """

    index: int  # type: ignore[assignment]  # A tuple has a method of this name.
    block: int
    kinds: tuple[Kind, ...]
    inlined: bool = False
    """Whether it is the copy that a small recursive function has inside itself."""


class UnitContext(Protocol):
    """What a unit needs to know of the program that it is part of."""

    routines: Sequence[Routine]
    bodies: dict[int, NativeBody]
    addresses: Mapping[str, int]
    finish: int
    share: Callable[[Any], Any]

    def poller(self, index: int) -> Callable[..., Any]:
        """Return what the optimised code of a function calls, with its task, to poll."""


def entrances(body: Body) -> dict[Op, int]:
    """Return the block that each first op starts, or nothing if the function cannot be compiled."""
    if body.entrances is None:
        widths = chain([body.function.parameters], (each.args for each in body.instructions))
        fits = body.live is not None and max(map(len, chain(widths, body.live))) <= _MAX_WIDTH
        body.entrances = {b.ops[0]: b.index for b in body.function.blocks} if fits else {}
    return body.entrances


def worth_including(profile: Profile) -> bool:
    """A call costs little beside a long body, and a copy could go out of date on its own."""
    loops = any(isinstance(block.ops[0], Charge) for block in profile.function.blocks[1:])
    most = _MAX_LOOPING_CALLEE_SIZE if loops else _MAX_PLAIN_CALLEE_SIZE
    return profile.size <= most and bool(entrances(profile.body))


def widened(kind: Kind) -> Kind:
    """Return the least kind that holds `kind` and is worth a version of its own."""
    return next(wide for wide in (INT, FLOAT, NUMBER, REFERENCE, ANY) if within(kind, wide))


class Unit:
    """It is also the linker of its code, which refers to everything by address."""

    def __init__(self, program: UnitContext, root: Version, number: int) -> None:
        self.program = program
        self.root = root
        self.number = number
        self.profiles: dict[int, Profile] = {}
        self.definitions: list[str] = []
        self.kept: list[object] = []
        self.symbols = {root: "@v0"}
        self._waiting = [root]
        self.cost = 0
        self._budget = _MAX_CALLEES_SIZE

    def versions(self) -> Iterator[Version]:
        """Yield each version that is still to write, as writing the others brings them up."""
        while self._waiting:
            yield self._waiting.pop(0)

    def add_cost(self, lines: int) -> None:
        self.cost += lines
        if self.cost > _MAX_COST:
            raise TooCostlyError

    def take_text(self) -> str:
        definitions, self.definitions = self.definitions, []
        return module_text(definitions)[0]

    def profile(self, index: int) -> Profile:
        if index not in self.profiles:
            self.profiles[index] = Profile(self.program.bodies[index])
        return self.profiles[index]

    def version(
        self, caller: Version, index: int, kinds: Sequence[Kind]
    ) -> tuple[str, tuple[Kind, ...]] | None:
        """Return the symbol and kinds of a version for such arguments, if the unit can have one."""
        if index not in self.program.bodies:
            return None
        profile, version = self.profile(index), Version(index, 0, tuple(map(widened, kinds)))
        others = [v for v in self.symbols if v.index == index and not v.block and not v.inlined]
        if version not in self.symbols and len(others) >= _MAX_VERSIONS:
            version = version._replace(kinds=(ANY,) * len(kinds))
        # LLVM never inlines recursion, though one level of it spares half the calls or more.
        if version == caller and profile.size <= _MAX_UNROLLED_SIZE:
            version = version._replace(inlined=True)
        if version not in self.symbols:
            wanted = index == self.root.index or worth_including(profile)
            if not wanted or profile.size >= self._budget:
                fitting = (v for v in others if all(map(within, kinds, v.kinds)))
                return next(((self.symbols[v], v.kinds) for v in fitting), None)
            self._budget -= profile.size + 1
            self.symbols[version] = f"@v{len(self.symbols)}"
            self._waiting.append(version)
        return self.symbols[version], version.kinds

    def keep(self, value: object) -> Word:
        self.kept.append(self.program.share(value))
        return id(self.kept[-1])

    def c(self, name: str) -> Word:
        return layout.c_function(name)

    def support(self, name: str) -> Word:
        return self.program.addresses[SUPPORT + name]

    def table(self, words: Sequence[Word]) -> str:
        fields = ", ".join(f"i64 {word}" for word in words)
        return self._global(f"constant [{len(words)} x i64] [{fields}]")

    def new_hint(self) -> str:
        return self._global("global i64 0")

    def _global(self, definition: str) -> str:
        name = f"@g{len(self.definitions)}"
        self.definitions.append(f"{name} = private {definition}")
        return f"ptrtoint (ptr {name} to i64)"
