"""Collects the shared routines as they are written."""

from collections.abc import Iterator
from contextlib import contextmanager

from tercet.backends.native.abi import parameters
from tercet.backends.native.heap import Heap

PREFIX = "tercet_"


class _Names(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return f"@{PREFIX}{name}"


class Routines:
    def __init__(self) -> None:
        self.definitions: list[str] = []
        self.names: list[str] = []
        self.kept: list[object] = []

    def keep(self, value: object) -> int:
        self.kept.append(value)
        return id(value)

    @contextmanager
    def define(self, name: str, *names: str, gives: str = "i64") -> Iterator[Heap]:
        out = Heap(_Names(), self.keep)
        yield out
        if out.open:
            out.end("ret void" if gives == "void" else "unreachable")
        self.names.append(name)
        header = f"{gives} @{PREFIX}{name}({parameters(*names)}) nounwind"
        self.definitions.append(out.definition(header))


@contextmanager
def counting(out: Heap, start: str | int, stop: str | int, step: int = 1) -> Iterator[str]:
    """Write a loop, and give its counter."""
    counter, again, done = out.local(), out.label(), out.label()
    out.set(counter, start)
    out.place(again)
    value = out.get(counter)
    out.require(out.compare("slt", value, stop), done, None)
    yield value
    out.set(counter, out.op("add", value, step))
    out.jump(again)
    out.place(done)


def return_if(out: Heap, condition: str, result: str | int, likely: bool | None = None) -> None:
    with out.when(condition, likely):
        out.end(f"ret i64 {result}")


def succeeded(out: Heap, status: str) -> str:
    """Turn the C API's 0 for success and -1 for failure into 1 and 0."""
    return out.op("add", out.let(f"sext i32 {status} to i64"), 1)
