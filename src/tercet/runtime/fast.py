"""The neutral operations in which a primitive's fast paths are written.

A case's body runs once, on `Node`s that stand for the arguments, and what it does is recorded:

    @add.case(INT, INT)
    def _(left: Node, right: Node) -> Node:
        return wrap(left + right, 32)

A case has two phases. First it reads and tests: a `require` that does not hold abandons the case.
An operation that is not defined everywhere (an index, a key, a divisor) requires what it needs, so
no case can crash. Then it may have effects, which store or allocate; after the first of them it
may not read or test any more. Every tier charges for the memory that effects allocate.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from tercet.runtime import scans
from tercet.runtime.kinds import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    OBJECT,
    STR,
    UNSET,
    VALUE,
    Kind,
    kind_of,
    within,
)
from tercet.runtime.values import MISSING, Cell, Record

Pattern: TypeAlias = Kind | type
"""A kind, or the exact class of an object."""
Term: TypeAlias = "Node | int | float | str | None"
Body: TypeAlias = Callable[..., Term]

SMALL = scans.SMALL
FEW_KEYS = 1000
"""However so many keys collide, a dict of them is quickly rebuilt."""


class Node:
    """One recorded operation, and the value that it gives.

    `+ - *` take two ints or two floats. On ints they are exact, so a result that may not fit 64
    bits must go straight into `wrap`. `& | ~` take ints or conditions. Comparisons take two ints,
    two floats or two strings; equality is spelt `eq` and `ne`.
    """

    __slots__ = ("args", "cls", "detail", "kind", "op")

    def __init__(
        self, op: str, args: tuple["Node", ...], kind: Kind, detail: Any, cls: type | None
    ) -> None:
        self.op = op
        self.args = args
        self.kind = kind
        self.detail = detail
        self.cls = cls

    def __bool__(self) -> bool:
        raise TypeError("a case cannot branch: use require() or select()")

    def __add__(self, other: Term) -> "Node":
        return _alike("add", NUMBER, self, other)

    def __sub__(self, other: Term) -> "Node":
        return _alike("sub", NUMBER, self, other)

    def __mul__(self, other: Term) -> "Node":
        return _alike("mul", NUMBER, self, other)

    def __truediv__(self, other: Term) -> "Node":
        require(_node(other).ne(0.0))
        return _alike("div", FLOAT, self, other)

    def __neg__(self) -> "Node":
        return _alike("neg", NUMBER, self)

    def __and__(self, other: Term) -> "Node":
        return _alike("and", INT | BOOL, self, other)

    def __or__(self, other: Term) -> "Node":
        return _alike("or", INT | BOOL, self, other)

    def __xor__(self, other: Term) -> "Node":
        return _alike("xor", INT | BOOL, self, other)

    def __invert__(self) -> "Node":
        return _alike("not", INT | BOOL, self)

    def __lshift__(self, count: Term) -> "Node":
        _require_below(count, 64)
        return _alike("shl", INT, self, count)

    def __rshift__(self, count: Term) -> "Node":
        """Shift right, keeping the sign."""
        _require_below(count, 64)
        return _alike("shr", INT, self, count)

    def __lt__(self, other: Term) -> "Node":
        return _alike("lt", NUMBER | STR, self, other, gives=BOOL)

    def __le__(self, other: Term) -> "Node":
        return _alike("le", NUMBER | STR, self, other, gives=BOOL)

    def __gt__(self, other: Term) -> "Node":
        return _node(other) < self

    def __ge__(self, other: Term) -> "Node":
        return _node(other) <= self

    def eq(self, other: Term) -> "Node":
        return _alike("eq", NUMBER | STR, self, other, gives=BOOL)

    def ne(self, other: Term) -> "Node":
        return ~self.eq(other)


class Case:
    """One fast path, as it was recorded."""

    __slots__ = ("effects", "patterns", "rationed", "result", "template", "tests", "total")

    def __init__(
        self, patterns: tuple[Pattern, ...], tests: list[Node], effects: list[Node], result: Node
    ) -> None:
        self.patterns = patterns
        self.tests = tests
        """The first phase, in order. Each `require` node can abandon the case."""
        self.effects = effects
        self.result = result
        self.total = all(isinstance(pattern, int) for pattern in patterns) and not any(
            node.op in ("require", "lookup") for node in tests
        )
        """Whether it applies to all arguments of the kinds in its patterns."""
        self.rationed = any(node.op == "within_allowance" for node in tests)
        """Whether it is bound to leave some calls to the function, which then checks the memory."""
        self.template: Any = None
        """Where the machine keeps what it has made of it."""

    def fits(self, values: Sequence[object]) -> bool:
        """Whether `values` match its patterns."""
        return all(
            kind_of(value) & pattern if isinstance(pattern, int) else type(value) is pattern
            for value, pattern in zip(values, self.patterns, strict=True)
        )


class _Recording(threading.local):
    tests: list[Node]
    effects: list[Node]


_recording = _Recording()


def pattern_kind(pattern: Pattern) -> Kind:
    return pattern if isinstance(pattern, int) else OBJECT


def trace(body: Body, patterns: tuple[Pattern, ...]) -> Case:
    _recording.tests, _recording.effects = [], []
    arguments = [
        Node("argument", (), pattern_kind(p), position, None if isinstance(p, int) else p)
        for position, p in enumerate(patterns)
    ]
    return Case(patterns, _recording.tests, _recording.effects, _node(body(*arguments)))


def constant(value: object) -> Node:
    kind = kind_of(value)
    return Node("constant", (), kind, value, type(value) if kind == OBJECT else None)


def _node(term: Term) -> Node:
    return term if isinstance(term, Node) else constant(term)


def _pure(op: str, kind: Kind, *args: Term, detail: Any = None, cls: type | None = None) -> Node:
    node = Node(op, tuple(map(_node, args)), kind, detail, cls)
    (_recording.effects or _recording.tests).append(node)
    return node


def _read(op: str, kind: Kind, *args: Term, detail: Any = None) -> Node:
    if _recording.effects:
        raise TypeError(f"`{op}` reads or tests, so it cannot follow an effect")
    return _pure(op, kind, *args, detail=detail)


def _effect(op: str, kind: Kind, *args: Term, detail: Any = None, cls: type | None = None) -> Node:
    node = Node(op, tuple(map(_node, args)), kind, detail, cls)
    _recording.effects.append(node)
    return node


def _of(kind: Kind, term: Term) -> Node:
    node = _node(term)
    if not within(node.kind, kind):
        raise TypeError(f"`{node.op}` may be of the wrong kind here: narrow it with expect()")
    return node


def _instance(node: Node, *classes: type) -> Node:
    if node.cls is None or not issubclass(node.cls, classes):
        raise TypeError(f"`{node.op}` may be of the wrong class here: narrow it with expect()")
    return node


def _alike(op: str, allowed: Kind, *args: Term, gives: Kind | None = None) -> Node:
    nodes = [_of(allowed, arg) for arg in args]
    for kind in (INT, FLOAT, STR, BOOL):
        if all(within(node.kind, kind) for node in nodes):
            return _pure(op, gives or kind, *nodes)
    raise TypeError(f"the operands of `{op}` must be of one kind: see to_float()")


# Tests


def require(condition: Node) -> None:
    """Abandon the case unless `condition` holds."""
    if condition.op == "and":
        for part in condition.args:
            require(part)
    elif not _holds_already(condition):
        _read("require", NONE, _of(BOOL, condition))


def _holds_already(condition: Node) -> bool:
    """Whether it is a test of constants that holds, as when a divisor is a literal."""
    negated = condition.op == "not"
    test = condition.args[0] if negated else condition
    if test.op not in ("lt", "le", "eq") or any(arg.op != "constant" for arg in test.args):
        return False
    left, right = (arg.detail for arg in test.args)
    return bool({"lt": left < right, "le": left <= right, "eq": left == right}[test.op] != negated)


def _require_below(index: Term, bound: Term) -> None:
    node = _of(INT, index)
    if node.op == "constant" and node.detail >= 0:
        require(node < bound)
    else:
        require(_pure("below", BOOL, node, bound))


def matches(value: Node, pattern: Pattern) -> Node:
    return _pure("matches", BOOL, value, detail=pattern)


def expect(value: Node, pattern: Pattern) -> Node:
    """Require that `value` matches `pattern`, and give it as known to."""
    require(matches(value, pattern))
    cls = None if isinstance(pattern, int) else pattern
    return _pure("narrow", value.kind & pattern_kind(pattern), value, cls=cls)


def same(left: Node, right: Term) -> Node:
    """Whether two values are one object. One of them must be known to be no number or string."""
    if left.kind & (NUMBER | STR):
        _of(ANY & ~(NUMBER | STR), right)
    return _pure("same", BOOL, left, right)


def select(condition: Node, chosen: Term, otherwise: Term) -> Node:
    """Choose between two ints, two floats or two conditions."""
    first, second = _node(chosen), _node(otherwise)
    for kind in (INT, FLOAT, BOOL):
        if within(first.kind | second.kind, kind):
            return _pure("select", kind, _of(BOOL, condition), first, second)
    raise TypeError("select() takes two ints, two floats or two conditions")


# Numbers


def wrap(value: Node, bits: int, *, signed: bool = True) -> Node:
    """Keep the low `bits` of an int. All 64 can only be kept signed."""
    return _pure("wrap", INT, _of(INT, value), detail=(bits, signed or bits == 64))


def quotient(left: Node, right: Term) -> Node:
    """Divide ints, cutting toward zero. Requires a divisor above 0."""
    require(_node(right) > 0)
    return _alike("quotient", INT, left, right)


def remainder(left: Node, right: Term) -> Node:
    """Give the rest of `quotient`, which has the sign of `left`."""
    require(_node(right) > 0)
    return _alike("remainder", INT, left, right)


def to_float(number: Node) -> Node:
    return number if number.kind == FLOAT else _pure("to_float", FLOAT, _of(NUMBER, number))


def truncate(number: Node) -> Node:
    """Cut a float toward zero, as an int. Requires a size below 2**62."""
    require(absolute(number) < 2.0**62)
    return _pure("truncate", INT, number)


def whole(number: Node) -> Node:
    """Give a float as an int. Requires that it has no fraction."""
    result = truncate(number)
    require(to_float(result).eq(number))
    return result


def absolute(number: Node) -> Node:
    return _alike("abs", FLOAT, number)


def floor(number: Node) -> Node:
    """Round a float down, as a float. Requires a finite one."""
    require(absolute(number) < float("inf"))
    return _alike("floor", FLOAT, number)


def libm(name: str, *numbers: Node) -> Node:
    """Apply the function of this name in `math` to floats. Requires that it cannot raise."""
    first, last = _of(FLOAT, numbers[0]), _of(FLOAT, numbers[-1])
    match name:
        case "sqrt":
            require(first >= 0.0)
        case "log":
            require(first > 0.0)
        case "exp":
            require(first < 700.0)
        case "asin" | "acos":
            require(absolute(first) <= 1.0)
        case "sin" | "cos" | "tan" | "atan":
            require(absolute(first) < float("inf"))
        case "fmod" | "atan2":
            require(absolute(first) < float("inf"))
            require((absolute(last) > 0.0) & (absolute(last) < float("inf")))
        case "pow":
            require((absolute(first) < 1e15) & (absolute(first) > 1e-15) & (absolute(last) < 20.0))
            require((first > 0.0) | floor(last).eq(last))
        case _:
            raise TypeError(f"no fast path for `{name}`")
    return _pure("libm", FLOAT, *numbers, detail=name)


# Objects with slots


def field(owner: Node, slot: str) -> Node:
    return _read("field", VALUE | UNSET, _instance(owner, object), detail=slot)


def set_field(owner: Node, slot: str, value: Term) -> None:
    _effect("set_field", NONE, _instance(owner, object), value, detail=slot)


def new(cls: type, **slots: Term) -> Node:
    """Make a `Value` with every slot given. `__init__` does not run."""
    return _effect("new", OBJECT, *slots.values(), detail=tuple(slots), cls=cls)


def clone(record: Node) -> Node:
    """Make a `Record` whose slots hold what those of `record` do."""
    return _effect("clone", OBJECT, _instance(record, Record), cls=record.cls)


def clone_tree(root: Node, record: type, array: type) -> Node:
    """Copy a tree that `scans.tree_size` has found small. The case must `allocate` for it."""
    return _effect("clone_tree", OBJECT, _of(OBJECT, root), constant(record), constant(array))


# Lists, and subclasses of list


def length(sized: Node) -> Node:
    """Count a string, a list or a dict."""
    return _read("length", INT, sized if sized.kind == STR else _instance(sized, list, dict))


def item(items: Node, index: Term) -> Node:
    _require_below(index, length(_instance(items, list)))
    return _read("item", VALUE | UNSET, items, index)


def slot_of(items: Node, index: Term) -> Callable[[Term], None]:
    """Require that a list has `index`, and return the effect that stores there."""
    _require_below(index, length(_instance(items, list)))

    def store(value: Term) -> None:
        if any(node.op in ("pop", "delete_slice", "resize") for node in _recording.effects):
            raise TypeError("the list may have become too short")
        _effect("set_item", NONE, items, index, value)

    return store


def set_item(items: Node, index: Term, value: Term) -> None:
    slot_of(items, index)(value)


def append(items: Node, value: Term) -> None:
    _effect("append", NONE, _instance(items, list), value)


def pop(items: Node) -> Node:
    """Remove and give the last element. Requires one."""
    require(length(_instance(items, list)) > 0)
    return _effect("pop", VALUE | UNSET, items)


def delete_slice(items: Node, start: Term, end: Term) -> None:
    """Remove elements. Requires that the two positions are in order and in range."""
    size = length(_instance(items, list))
    require((_node(start) >= 0) & (_node(start) <= end) & (size >= end))
    _effect("delete_slice", NONE, items, start, end)


def resize(items: Node, size: Term, filler: Term = None) -> None:
    """Cut a list, or pad it, to `size`. The case must have made sure that the change is quick."""
    _effect("resize", NONE, _instance(items, list), _of(INT, size), filler)


def claim(cell: Node) -> Node:
    """Do as `Task.claim` does. The case must have made sure that `cell` holds a short list."""
    return _effect("claim", OBJECT, _instance(cell, Cell), cls=list)


def empty_cells(cells: Node) -> None:
    """Store `MISSING` in each `Cell` of a list. The case must have made sure that it is `SMALL`."""
    _effect("empty_cells", NONE, _instance(cells, list), constant(MISSING))


def new_list(*items: Term) -> Node:
    return _effect("new_list", OBJECT, *items, cls=list)


# Dicts, with keys that are numbers or strings


def lookup(table: Node, key: Term) -> Node:
    """Give the value of `key`. Requires that it is there."""
    return _read("lookup", VALUE | UNSET, _instance(table, dict), _of(NUMBER | STR, key))


def has_key(table: Node, key: Term) -> Node:
    return _read("has_key", BOOL, _instance(table, dict), _of(NUMBER | STR, key))


def set_key(table: Node, key: Term, value: Term) -> None:
    _effect("set_key", NONE, _instance(table, dict), _of(NUMBER | STR, key), value)


def delete_key(table: Node, key: Node) -> None:
    """Remove a key, which the case must have found."""
    _effect("delete_key", NONE, _instance(table, dict), _of(NUMBER | STR, key))


def new_dict(keys: Sequence[str | int], values: Sequence[Term]) -> Node:
    """Make a dict from constant keys, all different."""
    return _effect("new_dict", OBJECT, *values, detail=tuple(keys), cls=dict)


# Strings


def code_at(text: Node, index: Term) -> Node:
    _require_below(index, length(_of(STR, text)))
    return _read("code_at", INT, text, index)


def is_ascii(text: Node) -> Node:
    return _pure("is_ascii", BOOL, _of(STR, text))


def character(code: Node) -> Node:
    _require_below(code, 0x110000)
    return _effect("character", STR, code)


def substring(text: Node, start: Term, end: Term) -> Node:
    """Give `text[start:end]`. Requires that both are in range and the part is `SMALL`."""
    require((_node(start) >= 0) & (_node(start) <= end) & (length(_of(STR, text)) >= end))
    require(_node(end) - start <= SMALL)
    return _effect("substring", STR, text, start, end)


def concat(left: Node, right: Node) -> Node:
    """Join two strings, of which one may be an int, for its digits. Requires a `SMALL` result."""
    sizes = [constant(20) if part.kind == INT else length(_of(STR, part)) for part in (left, right)]
    require(sizes[0] + sizes[1] <= SMALL)
    parts = [decimal(part) if part.kind == INT else part for part in (left, right)]
    return _effect("concat", STR, *parts)


def decimal(number: Node) -> Node:
    """Give the decimal digits of an int."""
    return _effect("decimal", STR, _of(INT, number))


# The rest


def builtin(function: Callable[..., object], *args: Term, returns: Kind) -> Node:
    """Call a function written in C, such as `str.find`, without a Python frame.

    The case must have made sure that it is quick, cannot fail and allocates little.
    """
    return _effect("builtin", returns, *args, detail=function)


def scan(search: Callable[..., int] | str, *args: Term) -> Node:
    """Apply a function of `runtime.scans`, to arguments that are as it demands, and `SMALL`."""
    return _read("scan", INT, *args, detail=getattr(search, "__name__", search))


def attribute(target: Node, name: Node) -> Node:
    """Give an attribute of a host's object, if no code has to run for it. Else give `MISSING`.

    Its class must have no `__getattribute__` of its own.
    """
    return _read("attribute", ANY, target, _of(STR, name))


def task_state() -> Node:
    """Give `Task.state`."""
    return _read("task_state", VALUE)


def allocate(size: Term) -> None:
    """Count bytes that other effects do not. Many must wait for `within_allowance`."""
    _effect("allocate", NONE, _of(INT, size))


def within_allowance() -> Node:
    """Whether the task has allocated too little, since its memory was last checked, to matter."""
    return _read("within_allowance", BOOL)


def charge(steps: Term) -> None:
    """Pay as `Task.pay` does."""
    _effect("charge", NONE, _of(INT, steps))
