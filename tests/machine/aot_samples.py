"""Each construct that `machine.aot` compiles. `test_aot` calls them both ways."""

from typing import Any

from tercet.runtime.compiled import compiled

LIMIT = 1 << 40
NAMES = ("a", "b")


class Box:
    __slots__ = ("count", "flag", "held", "late", "weight")
    late: int

    @compiled
    def __init__(self, count: int, held: Any = None, *, weight: float = 1.5) -> None:
        self.count = count
        self.held = held
        self.weight = weight
        self.flag = False

    @compiled
    def grow(self, by: int = 1) -> int:
        self.count += by
        self.weight = self.weight * 2 - by
        return self.count

    @compiled
    def name(self) -> Any:
        return "box"


class Crate(Box):
    __slots__ = ()

    def name(self):
        return "crate"


@compiled
def numbers(a: int, b: float) -> Any:
    box = Box(a, weight=b)
    alias = box.count
    box.grow()
    box.grow(LIMIT)
    box.grow(-LIMIT)
    small = min(a, 3) if a > 0 else max(a, -3)
    return box.count, alias, box.weight, small, a & 5, a >> 1, a // 2, a % 7, b / 2, round(b), -b


@compiled
def logic(a: Any, b: Any) -> Any:
    both, either = a and b, a or b
    return both, either, not a, a is b, a == b, a in NAMES, (1 if a and not b else "no")


@compiled
def containers(first: Any, second: Any) -> Any:
    items, table = [first, second], {}
    items.append(items[-2])
    items[0], items[1] = items[1], items[0]
    for item in items:
        if item is None:
            continue
        if item == "stop":
            break
        table[item] = len(table)
    copy = [*items]
    del copy[0]
    left, right = (copy.pop(0), copy.pop())
    return left, right, table.get(first), table.get(7), len(items), copy, table


@compiled
def element(items: list[Any], index: int) -> Any:
    return items[index]


@compiled
def methods(box: Box, anything: Any) -> Any:
    box.held, box.held = anything, box.held
    return box.name(), anything.name(), isinstance(anything, Crate), type(box), box.held


@compiled
def spread(function: Any, *args: Any) -> Any:
    return function(0, *args), (1, *args), sorted(args, reverse=True)


@compiled
def handling(log: list[Any], action: Any) -> Any:
    while True:
        try:
            log.append("try")
            return action()
        except KeyError as error:
            log.append(error.args)
            if len(log) > 3:
                raise
        finally:
            log.append("finally")


@compiled
def freeing(box: Box, action: Any) -> Any:
    return (box.held, action(box), box.held)


@compiled
def unset(box: Box) -> int:
    return box.late
