"""Weighing and copying small trees of records and lists, as `runtime.scans` does."""

from tercet.machine.codegen import layout
from tercet.machine.codegen.heap import Heap
from tercet.machine.codegen.support.writer import Routines, counting, return_if
from tercet.runtime.scans import SMALL


def write(routines: Routines) -> None:
    _write_size(routines)
    _write_clone(routines)


def _classify(out: Heap) -> tuple[str, str, str]:
    """Give the class of `%value`, whether it is a list, and whether it is a record."""
    cls = out.type_of("%value")
    is_list = out.either(out.equal(cls, out.keep(list)), out.equal(cls, "%array"))
    return cls, is_list, out.equal(out.load(cls, layout.TYPE_BASE, "fixed"), "%record")


def _children(out: Heap, node: str, is_list: str) -> tuple[str, str]:
    """Give the address of a node's first child, and how many it has."""
    first, count = out.local(), out.local()
    size = out.load(out.type_of(node), layout.TYPE_BASIC_SIZE, "fixed")
    out.set(first, out.op("add", node, object.__basicsize__))
    out.set(count, out.op("lshr", out.op("sub", size, object.__basicsize__), 3))
    with out.when(is_list):
        out.set(first, out.element(node, 0))
        out.set(count, out.size_of(node))
    return out.get(first), out.get(count)


def _write_size(routines: Routines) -> None:
    classes = ("%record", "%array", "%leaf")
    with routines.define("tree_size", "%value", *classes) as out:
        out.end(f"ret i64 {out.support('add_tree_size', 0, '%value', *classes)}")

    # Each level adds at least 5 before it goes down, so the recursion is shallow.
    with routines.define("add_tree_size", "%size", "%value", *classes) as out:
        cls, is_list, is_record = _classify(out)
        with out.when(out.negate(out.either(is_list, is_record))):
            shared = out.either(out.equal(cls, "%leaf"), out.equal("%value", out.keep(None)))
            for scalar in (float, str):
                shared = out.either(shared, out.equal(cls, out.keep(scalar)))
            out.end(f"ret i64 {out.select(shared, '%size', SMALL + 1)}")
        first, count = _children(out, "%value", is_list)
        own = out.op("add", out.select(is_list, out.op("shl", count, 1), count), 4)
        size = out.local()
        out.set(size, out.op("add", "%size", own))
        with counting(out, 0, count) as position:
            return_if(out, out.compare("sgt", out.get(size), SMALL), SMALL + 1)
            child = out.load(first, out.op("shl", position, 3), "reference")
            out.set(size, out.support("add_tree_size", out.get(size), child, *classes))
        out.end(f"ret i64 {out.get(size)}")


def _write_clone(routines: Routines) -> None:
    # A collection could run a finaliser of the host's, which could change the tree meanwhile.
    with routines.define("clone_tree", "%value", "%record", "%array") as out:
        collecting = out.c("PyGC_Disable", gives="i32")
        twin = out.support("clone_node", "%value", "%record", "%array")
        with out.when(out.let(f"icmp ne i32 {collecting}, 0")):
            out.c("PyGC_Enable", gives="i32")
        out.end(f"ret i64 {twin}")

    with routines.define("clone_node", "%value", "%record", "%array") as out:
        cls, is_list, is_record = _classify(out)
        with out.when(out.negate(out.either(is_list, is_record))):
            out.incref("%value")
            out.end("ret i64 %value")
        twin, failed = out.support("new", cls), out.label()
        return_if(out, out.equal(twin, 0), 0, likely=False)
        first, count = _children(out, "%value", is_list)
        with out.when(is_list):
            size = out.load(cls, layout.TYPE_BASIC_SIZE, "fixed")
            with counting(out, list.__basicsize__, size, layout.WORD) as offset:
                held = out.load("%value", offset, "reference")
                out.incref(held)
                out.store(held, twin, offset, "reference")
            return_if(out, out.equal(count, 0), twin)
            buffer = out.c("PyMem_Calloc", count, layout.WORD)
            with out.when(out.equal(buffer, 0), likely=False):
                out.c("PyErr_NoMemory")
                out.jump(failed)
            out.store(buffer, twin, layout.LIST_ITEMS, "buffer")
            out.store(count, twin, layout.SIZE, "size")
            out.store(count, twin, layout.LIST_CAPACITY, "size")
        target, _ = _children(out, twin, is_list)
        with counting(out, 0, out.op("shl", count, 3), layout.WORD) as offset:
            child = out.load(first, offset, "reference")
            made = out.support("clone_node", child, "%record", "%array")
            out.require(out.compare("ne", made, 0), failed)
            out.store(made, target, offset, "reference")
        out.end(f"ret i64 {twin}")
        out.place(failed)
        out.decref(twin)
        out.end("ret i64 0")
