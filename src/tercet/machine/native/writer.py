"""What all handlers are written with."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from tercet.machine.codegen.abi import ERROR, MISS, OWNED, PAYLOAD, StackField, parameters
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import Heap, Native
from tercet.machine.codegen.linking import Symbols
from tercet.machine.codegen.support.calls import LOOP_CONVENTION
from tercet.machine.native.format import WORD, RecordField
from tercet.runtime.kinds import ANY

_STATE = ("%pc", "%fp", "%stack", "%fuel", "%room")


def place_of(out: Heap, operand: Word) -> str:
    """Give the address of a slot or a constant, without a branch."""
    return out.op("add", operand, out.op("and", "%fp", out.op("ashr", operand, 63)))


class HandlerWriter(Heap):
    """A handler gets the loop's whole state in registers, and ends by jumping to the next."""

    def __init__(self) -> None:
        super().__init__(Symbols())
        self.fuel: Word = "%fuel"

    def word(self, index: int, instruction: Word = "%pc") -> str:
        return self.load(instruction, index * WORD, "code")

    def value_at(self, place: Word) -> Native:
        return self.unpacked(self.load(place, 0, "slot"), self.load(place, PAYLOAD, "slot"), ANY)

    def pass_on(self, operand: Word, frame: Word, offset: Word) -> None:
        """Fill a slot from an operand, whose lowest bit says whether to empty it."""
        place = place_of(self, self.op("and", operand, -2))
        tag, payload = self.load(place, 0, "slot"), self.load(place, PAYLOAD, "slot")
        with self.when(self.has_tag(tag, OWNED)):
            shared, done = self.label(), self.label()
            self.require(self.has_tag(operand, 1), shared, None)
            self.store(0, place, 0, "slot")
            self.jump(done)
            self.place(shared)
            self.incref(payload)
            self.place(done)
        self.fill(frame, offset, tag, payload)

    def note_tag(self, tag: Word, end: Word) -> None:
        """Add to the `seen` of the instruction that ends at `end`."""
        self.store(self.op("or", self.word(-2, end), tag), end, -2 * WORD, "code")

    def tail(self, handler: Word, pc: Word = "%pc", fp: Word = "%fp", room: Word = "%room") -> None:
        args = ", ".join(f"i64 {arg}" for arg in (pc, fp, "%stack", self.fuel, room))
        self.end(f"ret i64 {self.let(f'musttail call {LOOP_CONVENTION} i64 {handler}({args})')}")

    def go(self, pc: Word, fp: Word = "%fp", room: Word = "%room") -> None:
        self.tail(self.load(pc, 0, "code", "ptr"), pc, fp, room)

    def after(self, size: Word) -> str:
        return self.op("add", "%pc", size)

    def stop(self, status: Word, pc: Word = "%pc") -> None:
        """Return to Python."""
        state = {
            StackField.PC: pc,
            StackField.FP: "%fp",
            StackField.FUEL: self.fuel,
            StackField.ROOM: "%room",
        }
        for offset, word in {**state, StackField.STATUS: status}.items():
            self.store(word, "%stack", offset, "stack")
        self.end(f"ret i64 {status}")

    def home(self) -> str:
        return self.load(self.word(1), RecordField.HOME, "code")


class HandlerModule:
    """The handlers of one module, by their keys."""

    def __init__(self) -> None:
        self.keys: list[str] = []
        self.definitions: list[str] = []
        with self._define("@miss", "noinline") as out:
            following = out.load(out.word(1), RecordField.MISS, "code")
            with out.when(out.equal(following, 0), likely=False):
                out.stop(MISS, out.home())
            out.go(following)
        with self.define_cold("@failed") as out:
            out.stop(ERROR, out.home())

    @contextmanager
    def define(self, key: str) -> Iterator[HandlerWriter]:
        with self._define(f"@h{len(self.keys)}", "") as out:
            yield out
        self.keys.append(key)

    def define_cold(self, symbol: str) -> AbstractContextManager[HandlerWriter]:
        """Define a handler that no instruction holds, for others to jump to."""
        return self._define(symbol, "noinline cold")

    def symbol(self, key: str) -> str:
        return f"@h{self.keys.index(key)}"

    @contextmanager
    def _define(self, symbol: str, attributes: str) -> Iterator[HandlerWriter]:
        out = HandlerWriter()
        yield out
        header = f"internal {LOOP_CONVENTION} i64 {symbol}({parameters(*_STATE)})"
        self.definitions.append(out.definition(f"{header} nounwind {attributes}"))
