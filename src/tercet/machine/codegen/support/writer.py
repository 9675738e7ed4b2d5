"""Collects the shared routines as they are written."""

from collections.abc import Iterator
from contextlib import contextmanager

from tercet.machine.codegen.abi import parameters
from tercet.machine.codegen.heap import Heap
from tercet.machine.codegen.linking import Symbols


class Routines:
    def __init__(self) -> None:
        self.definitions: list[str] = []
        self.names: list[str] = []

    @contextmanager
    def define(self, name: str, *names: str, gives: str = "i64") -> Iterator[Heap]:
        out = Heap(Symbols())
        yield out
        if out.open:
            out.end("ret void" if gives == "void" else "unreachable")
        self.names.append(name)
        header = f"{gives} {Symbols().support(name)}({parameters(*names)}) nounwind"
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
