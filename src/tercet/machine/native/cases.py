"""The handler for a fast path's template."""

from collections.abc import Sequence

from tercet.machine.codegen.abi import (
    OWNED,
    REFERENCE_TAG,
    RESULT,
    SLOT_BYTES,
    SPARE_ARGUMENTS,
    Callee,
)
from tercet.machine.codegen.cases import CaseWriter
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import COUNTED, Heap, Native, integer, real, reference
from tercet.machine.native.format import WORD, RecordField, handler_key, instruction_bytes
from tercet.machine.native.writer import HandlerModule, HandlerWriter, place_of
from tercet.machine.templates import Slot, template_of
from tercet.runtime.fast import Case, Node, pattern_kind
from tercet.runtime.kinds import BOOL, FLOAT, INT, NUMBER, STR, Kind, within
from tercet.runtime.task import BUILTIN_BYTES


def can_branch(case: Case) -> bool:
    return within(case.result.kind, BOOL)


def write_case(handlers: HandlerModule, case: Case, *, branches: bool, pays: bool) -> None:
    """If it `branches`, it does the work of the branch that follows it too."""
    with handlers.define(handler_key(case, branches=branches, pays=pays)) as out:
        _CaseHandler(out, case).write(branches, pays)


class _CaseHandler:
    keeps_arguments = True

    def __init__(self, out: HandlerWriter, case: Case) -> None:
        self.handler = out
        self.out: Heap = out
        self.case = case
        self.template = template_of(case)
        self.record = out.word(1)
        self.failed = out.label()
        well_known = out.keep
        out.keep = lambda value: self._parameter(value) or well_known(value)

    def _parameter(self, value: object) -> str | None:
        index = self.template.position(value)
        if index is None:
            return None
        return self.out.load(self.record, RecordField.PARAMETERS + index * WORD, "fixed")

    def write(self, branches: bool, pays: bool) -> None:
        out, case, missed = self.handler, self.case, self.handler.label()
        count = len(case.patterns)
        places = [place_of(out, out.word(2 + at)) for at in range(count)]
        writer = CaseWriter(self, case, missed, likely=True)
        writer.test([*map(out.value_at, places)])
        if pays:
            self.pay(out.load(self.record, RecordField.STEPS, "code"))
        result, end = writer.perform(), out.after(instruction_bytes(count))
        if branches:
            holds = writer.condition(case.result)
            self._consume(places)
            with out.when(holds):
                out.go(out.word(3, end))
            out.go(out.word(4, end))
        else:
            self._give(result, places, end)
        out.fuel = "%fuel"
        out.place(missed)
        out.tail("@miss")
        out.place(self.failed)
        out.tail("@failed")

    def _give(self, result: Native, places: Sequence[str], end: str) -> None:
        out = self.handler
        value = out.unboxed(result)
        tag = value.tag
        if value.kind & COUNTED and self.case.result.op != "constant":
            is_reference = out.is_reference(value)
            if not result.fresh:
                with out.when(is_reference):
                    out.incref(value.word)
            elif result.boxed:
                with out.when(out.negate(is_reference)):
                    out.decref(result.word)
            tag = out.select(is_reference, REFERENCE_TAG | OWNED, tag)
        payload = out.payload(value)
        self._consume(places)
        if isinstance(value.tag, str):
            out.note_tag(tag, end)
        out.fill("%fp", out.word(-1, end), tag, payload)
        out.go(end)

    def _consume(self, places: Sequence[str]) -> None:
        out = self.out
        for at, pattern in enumerate(self.case.patterns):
            if pattern_kind(pattern) & ~(NUMBER | BOOL):
                with out.when(
                    out.has_tag(out.load(self.record, RecordField.CONSUMED, "fixed"), 1 << at)
                ):
                    out.release(places[at], 0)

    # What a case needs of its surroundings

    def before_freeing(self) -> None:
        """Slots own all that they hold, so there is nothing to keep alive."""

    def pay(self, steps: Word) -> None:
        self.handler.fuel = self.out.op("sub", self.handler.fuel, steps)

    def call_builtin(self, function: object, args: Sequence[Native], kind: Kind) -> Native:
        out = self.out
        words = len(Callee) + SPARE_ARGUMENTS + 2 * len(args)
        callee = out.let(f"ptrtoint ptr {out.local(f'[{words} x i64]')} to i64")
        argv = out.op("add", callee, (len(Callee) + SPARE_ARGUMENTS) * WORD)
        for offset, word in zip(Callee, (out.keep(function), len(args), kind, 0), strict=True):
            out.store(word, callee, int(offset), "")
        for at, value in enumerate(args):
            out.fill(argv, at * SLOT_BYTES, value.tag, out.payload(value))
        tag, payload, _ = out.parts(out.support("call", "%stack", 0, 0, callee, argv, gives=RESULT))
        out.require(out.compare("ne", tag, 0), self.failed)
        out.allocated(BUILTIN_BYTES)
        return out.unpacked(tag, payload, kind)._replace(fresh=bool(kind & COUNTED))

    def hint(self, key: Native) -> Word | None:
        return self.out.op("add", self.record, RecordField.HINT) if key.kind == STR else None

    def offset(self, cls: type, slot: str) -> Word:
        return self.out.keep(Slot(cls, slot))

    def constant(self, node: Node) -> Native:
        if node.kind & COUNTED:
            return reference(self.out.keep(node.detail), node.kind)
        if (word := self._parameter(node)) is None:
            return self.out.constant(node.detail)
        assert node.kind in (INT, FLOAT)
        return (
            integer(word)
            if node.kind == INT
            else real(self.out.let(f"bitcast i64 {word} to double"))
        )

    def blank_dict(self, node: Node) -> Word:
        return self.out.keep(node)
