"""A primitive's fast path as machine code."""

from collections.abc import Sequence
from typing import Protocol

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import StackField
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import COUNTED, Heap, Native, integer, narrowed, real, reference
from tercet.machine.codegen.support import dicts
from tercet.machine.codegen.support.texts import is_ascii
from tercet.machine.codegen.support.writer import succeeded
from tercet.machine.templates import PLACEHOLDER
from tercet.runtime.fast import Case, Node
from tercet.runtime.kinds import BOOL, FLOAT, INT, OBJECT, STR, Kind, within
from tercet.runtime.task import ALLOWANCE, ELEMENT_BYTES, ENTRY_BYTES, OBJECT_BYTES, Task

_INT_OPS = {
    "add": "add", "sub": "sub", "mul": "mul", "and": "and", "or": "or", "xor": "xor", "shl": "shl",
    "shr": "ashr", "quotient": "sdiv", "remainder": "srem",
}  # fmt: skip
_FLOAT_OPS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv"}
_PREDICATES = {"lt": ("slt", "olt"), "le": ("sle", "ole"), "eq": ("eq", "oeq")}
_INTRINSICS = {"abs": "fabs", "floor": "floor", "sqrt": "sqrt"}
_FREEING = frozenset({
    "set_field", "set_item", "set_key", "delete_slice", "delete_key", "resize", "empty_cells",
    "builtin",
})  # fmt: skip


class CaseContext(Protocol):
    """What a case needs of the function that it is written into."""

    out: Heap
    failed: str
    """Where to go when memory has run out."""

    keeps_arguments: bool
    """Whether the arguments are sure to outlive the case."""

    def before_freeing(self) -> None: ...

    def pay(self, steps: Word) -> None: ...

    def call_builtin(self, function: object, args: Sequence[Native], kind: Kind) -> Native: ...

    def hint(self, key: Native) -> Word | None:
        """Give the address of a word in which to remember where `key` was, if that may pay."""

    def offset(self, cls: type, slot: str) -> Word: ...

    def constant(self, node: Node) -> Native: ...

    def blank_dict(self, node: Node) -> Word: ...


def gives_boxed(node: Node, boxed_arguments: Sequence[bool]) -> bool:
    """Whether a case's result is a reference just as the heap had it."""
    if node.op == "narrow":
        return gives_boxed(node.args[0], boxed_arguments)
    if node.op == "argument":
        position: int = node.detail
        return boxed_arguments[position]
    return node.op in ("field", "item", "lookup")


class CaseWriter:
    def __init__(
        self, around: CaseContext, case: Case, otherwise: str, likely: bool | None
    ) -> None:
        self.around = around
        self.out = around.out
        self.case = case
        self.otherwise = otherwise
        self.likely = likely
        self.arguments: list[Native] = []
        self.values: dict[Node, Native] = {}
        self.conditions: dict[Node, str] = {}
        self.places: dict[tuple[Node, Node], str] = {}
        """Where each key that was looked up is in its dict."""
        self.held: list[Native] = []
        """New references, all to be dropped at the end."""

    def test(self, arguments: Sequence[Native]) -> None:
        """Go on if the case applies, and else to `otherwise`."""
        out, case = self.out, self.case
        self.arguments = [
            out.expect(argument, pattern, self.otherwise, self.likely)
            for argument, pattern in zip(arguments, case.patterns, strict=True)
        ]
        for node in case.tests:
            if node.op == "require":
                self._require(node.args[0])
            elif node.op == "lookup":
                place = self._find(*node.args, present=True)
                self.values[node] = reference(out.load(place, 0, "reference"), node.kind)
            elif node.op == "has_key":
                place = self._find(*node.args, present=False)
                self.conditions[node] = out.compare("ne", place, dicts.ABSENT)
        for node in case.effects:
            if node.op == "set_key":
                self._find(*node.args[:2], present=False)

    def perform(self) -> Native:
        case = self.case
        if case.effects:
            self._hold_across_effects()
        for node in case.effects:
            value = self._effect(node)
            if value is not None:
                self.values[node] = value._replace(fresh=False)
                self.held += [value] if value.fresh else []
        return self._result()

    def _result(self) -> Native:
        out = self.out
        result = self.value(self.case.result)
        if self.held and result.kind & COUNTED:
            kept = next((held for held in self.held if held.word == result.word), None)
            if kept is None:
                self._retain(result)
            else:
                self.held.remove(kept)
            result = result._replace(fresh=True)
        for held in self.held:
            with out.when(out.is_reference(held)):
                out.decref(held.word, self.around.before_freeing)
        return result

    def _retain(self, value: Native) -> None:
        with self.out.when(self.out.is_reference(value)):
            self.out.incref(value.word)

    def _hold_across_effects(self) -> None:
        """Read all that the effects need, and keep alive what is needed after one that frees."""
        effects = self.case.effects
        first = next((at for at, node in enumerate(effects) if node.op in _FREEING), len(effects))
        late = {arg for node in effects[first + 1 :] for arg in node.args}
        if first < len(effects):
            late.add(self.case.result)
        needed = [*(arg for node in effects for arg in node.args), self.case.result]
        for node in dict.fromkeys(needed):
            if node not in effects:
                value = self.values[node] = self.out.unboxed(self.value(node))
                kept = node.op == "argument" and self.around.keeps_arguments
                if node in late and value.kind & COUNTED and node.op != "constant" and not kept:
                    self._retain(value)
                    self.held.append(value)

    def _require(self, node: Node) -> None:
        if node.op == "matches":
            tested = node.args[0]
            value = self.out.expect(self.value(tested), node.detail, self.otherwise, self.likely)
            self.values[tested] = value
        else:
            self.out.require(self.condition(node), self.otherwise, self.likely)

    # Values

    def value(self, node: Node) -> Native:
        if node not in self.values:
            self.values[node] = self._value(node)
        return self.values[node]

    def _number(self, node: Node) -> Native:
        value = self.values[node] = self.out.unboxed(narrowed(self.value(node), node.kind))
        return value

    def word(self, node: Node) -> Word:
        return self._number(node).word if node.kind == INT else self.value(node).word

    def _value(self, node: Node) -> Native:
        out, args = self.out, node.args
        match node.op:
            case "argument":
                position: int = node.detail
                return self.arguments[position]
            case "constant":
                return self.around.constant(node)
            case "narrow":
                return narrowed(self.value(args[0]), node.kind)
            case "field":
                assert args[0].cls is not None
                offset = self.around.offset(args[0].cls, node.detail)
                return reference(out.load(self.word(args[0]), offset, "reference"), node.kind)
            case "task_state":
                task = out.load("%stack", StackField.TASK, "stack")
                return reference(out.slot(task, Task, "state"), node.kind)
            case "attribute":
                return reference(out.support("attribute", *map(self.word, args)), node.kind)
            case "scan":
                return integer(out.support(node.detail, *(self._packed(arg)[1] for arg in args)))
            case "item":
                place = out.element(self.word(args[0]), self.word(args[1]))
                return reference(out.load(place, 0, "reference"), node.kind)
        if within(node.kind, BOOL):
            return out.boolean(self.condition(node))
        return integer(self._int(node)) if node.kind == INT else real(self._float(node))

    def _int(self, node: Node) -> Word:
        out, op, args = self.out, node.op, node.args
        match op:
            case "truncate":
                return out.let(f"fptosi double {self._number(args[0]).real} to i64")
            case "select":
                return out.select(self.condition(args[0]), self.word(args[1]), self.word(args[2]))
        words = [self.word(arg) for arg in args]
        match op:
            case "neg":
                return out.op("sub", 0, words[0])
            case "not":
                return out.op("xor", words[0], -1)
            case "wrap":
                bits, signed = node.detail
                spare = 64 - bits
                return out.op("ashr" if signed else "lshr", out.op("shl", words[0], spare), spare)
            case "length":
                return out.size_of(words[0])
            case "code_at":
                return self._code_at(*words)
        return out.op(_INT_OPS[op], *words)

    def _code_at(self, text: Word, index: Word) -> str:
        out = self.out
        code, wide, done = out.local(), out.label(), out.label()
        out.require(is_ascii(out, text), wide)
        out.set(
            code, out.load_unsigned(text, out.op("add", index, layout.STR_ASCII_DATA), "", "i8")
        )
        out.jump(done)
        out.place(wide)
        character = out.c("PyUnicode_ReadChar", text, index, gives="i32")
        out.set(code, out.let(f"zext i32 {character} to i64"))
        out.place(done)
        return out.get(code)

    def _float(self, node: Node) -> str:
        out, op, args = self.out, node.op, node.args
        if op == "to_float":
            return out.to_float(self._number(args[0]))
        if op == "select":
            chosen, otherwise = (self._number(arg).real for arg in args[1:])
            return str(out.select(self.condition(args[0]), chosen, otherwise, "double"))
        reals = [self._number(arg).real for arg in args]
        if op in _FLOAT_OPS:
            return out.let(f"{_FLOAT_OPS[op]} double {reals[0]}, {reals[1]}")
        if op == "neg":
            return out.let(f"fneg double {reals[0]}")
        name = node.detail if op == "libm" else op
        typed = [f"double {value}" for value in reals]
        if name in _INTRINSICS:
            return out.call(f"@llvm.{_INTRINSICS[name]}.f64", *typed, gives="double")
        # Not by its own name, so that LLVM cannot put in its own idea of the last digit.
        pure = "nounwind willreturn memory(none)"
        return out.c(name, *typed, gives="double", attributes=pure)

    # Conditions

    def condition(self, node: Node) -> str:
        if node not in self.conditions:
            self.conditions[node] = self._condition(node)
        return self.conditions[node]

    def _condition(self, node: Node) -> str:
        out, op, args = self.out, node.op, node.args
        match op:
            case "lt" | "le" | "eq":
                return self._compare(op, *args)
            case "below":
                return out.compare("ult", *map(self.word, args))
            case "not":
                return out.negate(self.condition(args[0]))
            case "and" | "or" | "xor":
                return out.let(f"{op} i1 {self.condition(args[0])}, {self.condition(args[1])}")
            case "select":
                test, chosen, otherwise = map(self.condition, args)
                return str(out.select(test, chosen, otherwise, "i1"))
            case "matches":
                return out.matches(self.value(args[0]), node.detail)
            case "same":
                return out.same(*map(self.value, args))
            case "is_ascii":
                return is_ascii(out, self.word(args[0]))
            case "within_allowance":
                task = out.load("%stack", StackField.TASK, "stack")
                told = out.int_value(out.slot(task, Task, "allocated"))
                untold = out.load("%stack", StackField.ALLOCATED, "stack")
                return out.compare("sle", out.op("add", told, untold), ALLOWANCE)
        return out.equal(self.value(node).word, out.keep(True))

    def _compare(self, op: str, left: Node, right: Node) -> str:
        out = self.out
        for_ints, for_floats = _PREDICATES[op]
        if left.kind == INT:
            return out.compare(for_ints, self.word(left), self.word(right))
        if left.kind == FLOAT:
            reals = self._number(left).real, self._number(right).real
            return out.let(f"fcmp {for_floats} double {reals[0]}, {reals[1]}")
        texts = self.word(left), self.word(right)
        if op != "eq":
            order = out.c("PyUnicode_Compare", *texts, gives="i32")
            return out.let(f"icmp {for_ints} i32 {order}, 0")
        equal = out.local()
        out.set(equal, 1)
        with out.when(out.compare("ne", *texts)):
            out.set(equal, out.support("text_equal", *texts))
        return out.compare("ne", out.get(equal), 0)

    # Dicts

    def _packed(self, node: Node) -> tuple[Word, Word]:
        value = self.out.unboxed(self.value(node))
        return value.tag, self.out.payload(value)

    def _entry(self, table: Node, key: Node) -> str:
        """Give what the `entry` routine would. A string is tried where it last was."""
        out = self.out
        owner, value = self.word(table), self.value(key)
        hint = self.around.hint(value) if value.kind == STR else None
        if hint is None:
            return out.support("entry", owner, *self._packed(key), reads="table")
        place, missed, done = out.local(), out.label(), out.label()
        keys, index = dicts.keys_of(out, owner), out.load(hint, 0, "table")
        filled = out.compare("ult", index, out.load(keys, layout.KEYS_ENTRY_COUNT, "table"))
        out.require(
            out.both(out.equal(dicts.keys_kind(out, keys), layout.STR_KEYS), filled), missed
        )
        offset = out.op("mul", index, dicts.STR_ENTRY_BYTES)
        entry = out.op("add", dicts.entries_of(out, keys), offset)
        out.require(out.equal(out.load(entry, 0, "reference"), value.word), missed)
        out.set(place, out.op("add", entry, layout.WORD))
        out.jump(done)
        out.place(missed)
        constant = int(isinstance(value.word, int))
        out.set(place, out.support("entry_with_hint", owner, value.word, hint, constant, cold=True))
        out.place(done)
        return out.get(place)

    def _find(self, table: Node, key: Node, *, present: bool) -> str:
        """Give the place of a key, or abandon the case if the search is long."""
        out = self.out
        if (table, key) not in self.places:
            self.places[table, key] = self._entry(table, key)
        place = self.places[table, key]
        found = out.compare("ugt" if present else "ne", place, dicts.CROWDED)
        out.require(found, self.otherwise)
        return place

    def _set_key(self, node: Node) -> None:
        out, around = self.out, self.around
        table, key, stored = node.args
        value, done = self.value(stored), out.label()
        earlier = self.case.effects[: self.case.effects.index(node)]
        # Only CPython may put an object in, as it may have to start tracking the dict for cycles.
        if value.kind & ~OBJECT:
            moved = any(each.op in _FREEING for each in earlier)
            place = self._entry(table, key) if moved else self.places[table, key]
            plain = out.matches(value, value.kind & ~OBJECT)
            with out.when(out.both(out.compare("ugt", place, dicts.CROWDED), plain)):
                atom = narrowed(value, ~OBJECT)
                out.replace(place, atom, around.failed, around.before_freeing)
                out.jump(done)
        around.before_freeing()
        args = (self.word(table), *self._packed(key), out.box(value, around.failed))
        self._checked(out.support("set_key", "%stack", *args))
        out.place(done)

    def _new_dict(self, node: Node) -> str:
        out = self.out
        table = self._checked(out.c("PyDict_Copy", self.around.blank_dict(node)))
        out.allocated(OBJECT_BYTES + ENTRY_BYTES * len(node.args))
        texts = all(type(key) is str for key in node.detail)
        size = dicts.STR_ENTRY_BYTES if texts else dicts.GENERAL_ENTRY_BYTES
        if node.args:
            entries = dicts.entries_of(out, dicts.keys_of(out, table))
            for position, arg in enumerate(node.args, start=1):
                value = out.box(self.value(arg), self.around.failed)
                out.store(value, entries, position * size - layout.WORD, "reference")
            out.increase(-len(node.args), out.keep(PLACEHOLDER), layout.REFCOUNT, "count")
        return table

    # Effects

    def _checked(self, address: str) -> str:
        self.out.require(self.out.compare("ne", address, 0), self.around.failed)
        return address

    def _effect(self, node: Node) -> Native | None:
        out, around, args = self.out, self.around, node.args
        match node.op:
            case "set_field":
                assert args[0].cls is not None
                offset = around.offset(args[0].cls, node.detail)
                place = out.op("add", self.word(args[0]), offset)
                out.replace(place, self.value(args[1]), around.failed, around.before_freeing)
            case "set_item":
                place = out.element(self.word(args[0]), self.word(args[1]))
                out.replace(place, self.value(args[2]), around.failed, around.before_freeing)
            case "set_key":
                self._set_key(node)
            case "append":
                self._checked(out.support("append", self.word(args[0]), *self._packed(args[1])))
                out.allocated(ELEMENT_BYTES)
            case "charge":
                around.pay(self.word(args[0]))
            case "allocate":
                out.allocated(self.word(args[0]))
            case "delete_slice":
                around.before_freeing()
                status = out.c("PyList_SetSlice", *map(self.word, args), 0, gives="i32")
                self._checked(succeeded(out, status))
            case "delete_key":
                around.before_freeing()
                self._checked(out.support("delete_key", self.word(args[0]), *self._packed(args[1])))
            case "resize":
                around.before_freeing()
                self._checked(
                    out.support("resize", *map(self.word, args[:2]), *self._packed(args[2]))
                )
            case "empty_cells":
                around.before_freeing()
                out.support("fill_cells", *map(self.word, args), gives="void")
            case "claim":
                # Each variable that views the list must be counted among its holders.
                around.before_freeing()
                items = self._checked(out.support("claim", "%stack", self.word(args[0])))
                return reference(items, OBJECT, fresh=True)
            case "clone_tree":
                twin = self._checked(out.support("clone_tree", *map(self.word, args)))
                return reference(twin, OBJECT, fresh=True)
            case "pop":
                return self._pop(self.word(args[0]), node.kind)
            case "builtin":
                return around.call_builtin(node.detail, [*map(self.value, args)], node.kind)
            case "clone":
                twin = self._checked(out.support("clone", self.word(args[0])))
                size = out.load(out.type_of(twin), layout.TYPE_BASIC_SIZE, "fixed")
                out.allocated(out.op("mul", size, ELEMENT_BYTES // layout.WORD))
                return reference(twin, OBJECT, fresh=True)
            case "new" | "new_list" | "new_dict":
                return reference(self._new(node), OBJECT, fresh=True)
            case "character" | "substring" | "concat" | "decimal":
                text = self._checked(out.support(node.op, *map(self.word, args)))
                out.allocated(out.op("add", out.op("shl", out.size_of(text), 2), OBJECT_BYTES))
                return reference(text, STR, fresh=True)
        return None

    def _pop(self, items: Word, kind: Kind) -> Native:
        out = self.out
        last = out.op("sub", out.size_of(items), 1)
        out.store(last, items, layout.SIZE, "size")
        address = out.load(out.element(items, last), 0, "reference")
        value = out.unboxed(reference(address, kind))
        with out.when(out.negate(out.is_reference(value))):
            out.decref(address)
        return value._replace(fresh=True)

    def _new(self, node: Node) -> str:
        if node.op == "new_dict":
            return self._new_dict(node)
        values = [*map(self.value, node.args)]
        if node.op == "new":
            assert node.cls is not None
            offsets = [self.around.offset(node.cls, name) for name in node.detail]
            slots = [*zip(offsets, values, strict=True)]
            return new_object(self.out, node.cls, slots, self.around.failed)
        out = self.out
        items = self._checked(out.c("PyList_New", len(values)))
        out.allocated(OBJECT_BYTES + ELEMENT_BYTES * len(values))
        for position, value in enumerate(values):
            out.store(
                out.box(value, self.around.failed), out.element(items, position), 0, "reference"
            )
        return items


def new_object(out: Heap, cls: type, slots: Sequence[tuple[Word, Native]], failed: str) -> str:
    """Make an object, given the offset and the value of each of its slots."""
    address = out.support("new", out.keep(cls))
    out.require(out.compare("ne", address, 0), failed)
    out.allocated(OBJECT_BYTES + ELEMENT_BYTES * len(slots))
    for offset, value in slots:
        out.store(out.box(value, failed), address, offset, "reference")
    return address
