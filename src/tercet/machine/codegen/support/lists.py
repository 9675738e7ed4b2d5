"""Changes to lists, as `runtime.fast` describes them. Each gives 0 if memory has run out."""

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import REFERENCE_TAG
from tercet.machine.codegen.support.writer import Routines, return_if
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES
from tercet.runtime.values import Cell


def write(routines: Routines) -> None:
    # Dropping an element can run the host's code, so these loops read the length at each turn.
    with routines.define("resize", "%list", "%size", "%tag", "%payload") as out:
        cutting, padding = out.label(), out.label()
        out.place(cutting)
        last = out.op("sub", out.size_of("%list"), 1)
        with out.when(out.compare("sge", last, "%size")):
            out.store(last, "%list", layout.SIZE, "size")
            out.decref(out.load(out.element("%list", last), 0, "reference"))
            out.jump(cutting)
        return_if(out, out.equal(out.size_of("%list"), "%size"), 1)
        filler = out.support("box", "%tag", "%payload")
        return_if(out, out.equal(filler, 0), 0, likely=False)
        out.place(padding)
        added = out.support("append", "%list", REFERENCE_TAG, filler)
        full = out.compare("sge", out.size_of("%list"), "%size")
        out.require(out.either(full, out.equal(added, 0)), padding, None)
        out.decref(filler)
        out.end(f"ret i64 {added}")

    content = layout.slot_offset(Cell, "value")

    with routines.define("fill_cells", "%list", "%value", gives="void") as out:
        counter, again = out.local(first=0), out.label()
        out.place(again)
        position = out.get(counter)
        with out.when(out.compare("slt", position, out.size_of("%list"))):
            out.set(counter, out.op("add", position, 1))
            cell = out.load(out.element("%list", position), 0, "reference")
            old = out.load(cell, content, "reference")
            out.incref("%value")
            out.store("%value", cell, content, "reference")
            out.decref(old)
            out.jump(again)

    with routines.define("claim", "%stack", "%cell") as out:
        items = out.load("%cell", content, "reference")
        out.incref(out.keep(None))
        out.store(out.keep(None), "%cell", content, "reference")
        return_if(out, out.equal(out.load(items, layout.REFCOUNT, "count"), 1), items)
        size = out.size_of(items)
        out.allocated(out.op("add", out.op("mul", size, ELEMENT_BYTES), OBJECT_BYTES))
        twin = out.c("PyList_GetSlice", items, 0, size)
        out.decref(items)
        out.end(f"ret i64 {twin}")
